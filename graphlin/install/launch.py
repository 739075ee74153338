"""The commands by which a host starts Graphlin."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attrs import frozen

from graphlin.core.govern.stops import HOST_WAITS_S, STOP_EVENTS
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project

NAME = "graphlin"
HOOK_NAME = "graphlin-hook"
HOOK_TIMEOUT_S = 5

# Without this, an executable that has gone missing blocks Gemini's prompt and puts errors on others' screens.
_SILENTLY = " >/dev/null 2>&1 || true"
_OWN_HOOK = re.compile(rf"(?:env .+ )?(?:[^\s']*/|'.*/)?{HOOK_NAME}'? \w+{re.escape(_SILENTLY)}")
_QUIETLY = " 2>/dev/null || true"
_OWN_GATE = re.compile(rf"(?:env .+ )?(?:[^\s']*/|'.*/)?{NAME}'? gate \w+{re.escape(_QUIETLY)}")


@frozen
class Launch:
    graphlin: str = NAME
    hook: str = HOOK_NAME
    data_dir: str | None = None
    gate: bool = False

    @property
    def environment(self) -> dict[str, str]:
        return {"GRAPHLIN_DATA_DIR": self.data_dir} if self.data_dir else {}

    def hook_arguments(self, host: str) -> list[str]:
        return self._with_data_dir(self.hook, host)

    def gate_arguments(self, host: str) -> list[str]:
        return self._with_data_dir(self.graphlin, "gate", host)

    def hook_command(self, host: str) -> str:
        return shlex.join(self.hook_arguments(host)) + _SILENTLY

    def hooks(
        self, host: str, events: Iterable[str], timeout: int = HOOK_TIMEOUT_S, gate_timeout: int = HOST_WAITS_S
    ) -> dict[str, list[Any]]:
        """The shape that Claude Code, Codex and Gemini share. With no matcher it catches every tool."""
        handler = {"type": "command", "command": self.hook_command(host), "timeout": timeout}
        hooks = {event: [{"hooks": [handler]}] for event in events}
        if self.gate:
            gate = {"command": shlex.join(self.gate_arguments(host)) + _QUIETLY, "timeout": gate_timeout}
            hooks[STOP_EVENTS[host]].append({"hooks": [handler | gate]})
        return hooks

    def server(self) -> dict[str, Any]:
        return {"command": self.graphlin, "args": ["mcp"], **({"env": self.environment} if self.data_dir else {})}

    def _with_data_dir(self, *words: str) -> list[str]:
        return [*(["env", f"GRAPHLIN_DATA_DIR={self.data_dir}"] if self.data_dir else []), *words]


def this_installation(project: Project) -> Launch:
    """Whole paths, since a host may not share this shell's PATH. Some hosts pass no variables on, either."""
    data_dir = str(project.data_dir) if os.environ.get("GRAPHLIN_DATA_DIR") else None
    return Launch(_executable(NAME), _executable(HOOK_NAME), data_dir)


def is_own_hook(value: object) -> bool:
    """Whichever installation wrote it. A command that the user wrote around the hook is the user's."""
    return isinstance(value, dict) and any(own.fullmatch(str(value.get("command"))) for own in (_OWN_HOOK, _OWN_GATE))


def is_own_server(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    return str(value.get("command")).endswith(f"/{NAME}") and value.get("args") == ["mcp"]


def _executable(name: str) -> str:
    beside = [sysconfig.get_path("scripts"), str(Path(sys.argv[0]).resolve().parent)]
    if found := shutil.which(name, path=os.pathsep.join([*beside, *os.get_exec_path()])):
        return os.path.abspath(found)
    raise UserError(f"The executable {name} is missing; install graphlin-live again")
