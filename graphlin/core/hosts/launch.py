"""The commands by which a host starts Graphlin, and how to recognise them in its settings."""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import frozen

from graphlin import __version__

NAME = "graphlin"
MANIFEST = {
    "name": NAME,
    "version": __version__,
    "description": "A live, evidence-backed architecture map of the repository that the agent works in",
}
HOOK_NAME = "graphlin-hook"
HOOK_TIMEOUT_S = 5
TOOL_TIMEOUT_S = 600
"""How long a host should wait for an MCP tool, since the first call waits for the whole first scan."""
GATE_TIMEOUT_S = 60
GATE_ANSWERS_WITHIN_S = 45

KeyPath = tuple[str | int, ...]
"""The keys and list positions that lead to a value in a settings file."""

# Without this, an executable that has gone missing blocks one host's prompt and puts errors on others' screens.
_SILENTLY = " >/dev/null 2>&1 || true"
_OWN_HOOK = re.compile(rf"(?:env .+ )?(?:[^\s']*/|'.*/)?{HOOK_NAME}'? \w+{re.escape(_SILENTLY)}")
_QUIETLY = " 2>/dev/null || true"
_OWN_GATE = re.compile(rf"(?:env .+ )?(?:[^\s']*/|'.*/)?{NAME}'? gate \w+{re.escape(_QUIETLY)}")


@frozen
class Launch:
    """Builds the commands, written into a host's settings, that run Graphlin's hook and its MCP server."""

    graphlin: str = NAME
    hook: str = HOOK_NAME
    data_dir: str | None = None
    gate: bool = False

    def hook_arguments(self, host: str) -> list[str]:
        return self._with_data_dir(self.hook, host)

    def gate_arguments(self, host: str) -> list[str]:
        return self._with_data_dir(self.graphlin, "gate", host)

    def hook_command(self, host: str) -> str:
        return shlex.join(self.hook_arguments(host)) + _SILENTLY

    def hooks(
        self, host: str, events: Iterable[str], stop: str, timeout_s: int = HOOK_TIMEOUT_S, in_ms: bool = False
    ) -> dict[str, list[Any]]:
        """Build a host's `hooks` setting: one to report each event and, if asked, one that may refuse a `stop`."""
        second = 1000 if in_ms else 1
        handler = {"type": "command", "command": self.hook_command(host), "timeout": timeout_s * second}
        hooks = {event: [{"hooks": [handler]}] for event in events}
        if self.gate:
            gate = {"command": shlex.join(self.gate_arguments(host)) + _QUIETLY, "timeout": GATE_TIMEOUT_S * second}
            hooks[stop].append({"hooks": [handler | gate]})
        return hooks

    def server(self, **variables: str) -> dict[str, Any]:
        """Build the entry for a host's settings that starts Graphlin's MCP server: its command, arguments and `env`."""
        variables |= {"GRAPHLIN_DATA_DIR": self.data_dir} if self.data_dir else {}
        return {"command": self.graphlin, "args": ["mcp"], **({"env": variables} if variables else {})}

    def _with_data_dir(self, *words: str) -> list[str]:
        return [*(["env", f"GRAPHLIN_DATA_DIR={self.data_dir}"] if self.data_dir else []), *words]


def own_hooks(value: object, path: KeyPath = ()) -> Iterator[KeyPath]:
    """Find where Graphlin's hooks are in a host's settings. A user's command that only wraps one does not count."""
    if isinstance(value, dict) and any(own.fullmatch(str(value.get("command"))) for own in (_OWN_HOOK, _OWN_GATE)):
        yield path
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from own_hooks(inner, (*path, key))


def is_own_server(value: object) -> bool:
    return isinstance(value, dict) and str(value.get("command")).endswith(f"/{NAME}") and value.get("args") == ["mcp"]
