"""An agent that follows a script. It edits real files, and reports through the real hook as Claude Code would."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from graphlin.model.errors import UserError

_HOOK = "graphlin-hook"


class ScriptedAgent:
    def __init__(self, root: Path, pause: Callable[[float], None], subagent: str | None = None) -> None:
        self._root = root
        self._pause = pause
        self._identity = {"session_id": "demo", "cwd": str(root)}
        self._identity |= {"agent_id": subagent, "agent_type": subagent} if subagent else {}
        hook = shutil.which(_HOOK, path=Path(sys.executable).parent) or shutil.which(_HOOK)
        if hook is None:
            raise UserError(f"{_HOOK} is not beside graphlin or on PATH; install Graphlin again")
        self._hook = hook

    @contextmanager
    def turn(self) -> Iterator[None]:
        self._send("UserPromptSubmit")
        yield
        self._send("Stop")

    @contextmanager
    def subagent(self, name: str) -> Iterator["ScriptedAgent"]:
        helper = ScriptedAgent(self._root, self._pause, name)
        helper._send("SubagentStart")
        yield helper
        helper._send("SubagentStop")

    def read(self, path: str, seconds: float = 0.9) -> None:
        with self._call("Read", seconds, file_path=str(self._root / path)):
            pass

    def write(self, path: str, text: str, seconds: float = 0.8) -> None:
        file = self._root / path
        with self._call("Edit" if file.exists() else "Write", seconds, file_path=str(file)):
            file.parent.mkdir(exist_ok=True)
            file.write_text(text)

    def remove(self, path: str) -> None:
        with self._call("Bash", 0.8, command=f"rm {path}"):
            (self._root / path).unlink()

    @contextmanager
    def _call(self, tool: str, seconds: float, **arguments: str) -> Iterator[None]:
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid4().hex}
        self._send("PreToolUse", **call)
        self._pause(seconds)
        yield
        self._send("PostToolUse", **call, tool_response={})
        self._pause(seconds / 3)

    def _send(self, event: str, **fields: object) -> None:
        payload = json.dumps({**self._identity, "hook_event_name": event, **fields})
        subprocess.run([self._hook, "claude"], input=payload, text=True, cwd=self._root, check=False)
