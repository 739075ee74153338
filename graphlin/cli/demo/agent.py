"""An agent that follows a script. It edits real files, and reports through the real hook as Claude Code would."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from graphlin.cli.demo.story import DemoStep
from graphlin.model.errors import UserError

_HOOK = "graphlin-hook"


class ScriptedAgent:
    def __init__(self, root: Path, pause: Callable[[float], None]) -> None:
        self._root = root
        self._pause = pause
        hook = shutil.which(_HOOK, path=Path(sys.executable).parent) or shutil.which(_HOOK)
        if hook is None:
            raise UserError(f"{_HOOK} is not beside graphlin or on PATH; install Graphlin again")
        self._hook = hook

    def play(self, step: DemoStep) -> None:
        file = self._root / step.path
        match step.action:
            case "start" | "stop":
                self.report(f"Subagent{step.action.capitalize()}", step.subagent)
            case "read":
                with self._call("Read", step, file_path=str(file)):
                    pass
            case "write":
                with self._call("Edit" if file.exists() else "Write", step, file_path=str(file)):
                    file.parent.mkdir(exist_ok=True)
                    file.write_text(step.text)
            case "remove":
                with self._call("Bash", step, command=f"rm {step.path}"):
                    file.unlink()

    def report(self, event: str, subagent: str | None = None, **fields: object) -> None:
        fields |= {"agent_id": subagent, "agent_type": subagent} if subagent else {}
        payload = json.dumps({"session_id": "demo", "cwd": str(self._root), "hook_event_name": event, **fields})
        subprocess.run([self._hook, "claude"], input=payload, text=True, cwd=self._root, check=False)

    @contextmanager
    def _call(self, tool: str, step: DemoStep, **arguments: str) -> Iterator[None]:
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid4().hex}
        self.report("PreToolUse", step.subagent, **call)
        self._pause(step.seconds)
        yield
        self.report("PostToolUse", step.subagent, **call, tool_response={})
        self._pause(step.seconds / 3)
