"""Graphlin's plugin for the Hermes agent. It passes Hermes's events to `graphlin-hook`, and to the gate if enabled."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_TIMEOUT_S = 2
_GATE_TIMEOUT_S = 60
# Prompts, replies and the conversation stay in Hermes.
_FORWARDED = ("tool_call_id", "turn_id", "status", "interrupted", "child_session_id")


def register(ctx: Any) -> None:
    hook = json.loads((_HERE / "hook.json").read_bytes())
    for event in hook["events"]:
        ctx.register_hook(event, partial(_forward, hook["command"], event))
    if "gate" in hook:
        ctx.register_hook("pre_verify", partial(_ask_gate, hook["gate"]))
    for file in sorted(_HERE.glob("skills/*/SKILL.md")):
        ctx.register_skill(file.parent.name, file)
        ctx.register_command(file.parent.name, partial(_follow, ctx, file), "Graphlin")


def _forward(command: list[str], event: str, /, **fields: Any) -> None:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        start, folder = _folders(fields.get("task_id"))
        extra = {key: fields.get(key) for key in _FORWARDED}
        payload = {
            "hook_event_name": event,
            "session_id": fields.get("session_id") or fields.get("parent_session_id"),
            "cwd": str(folder),
            "tool_name": fields.get("tool_name"),
            "tool_input": fields.get("args"),
            "extra": extra | ({"result": fields.get("result")} if fields.get("tool_name") == "terminal" else {}),
        }
        content = json.dumps(payload, default=str).encode()
        subprocess.run(command, input=content, cwd=start, capture_output=True, timeout=_TIMEOUT_S)


def _ask_gate(command: list[str], /, session_id: str = "", attempt: int = 0, **fields: Any) -> Any:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        start, folder = _folders(session_id)
        places = [str(folder / path) for path in (".", *fields.get("changed_paths", ()))]
        extra = {"attempt": attempt, "places": places}
        content = json.dumps({"hook_event_name": "pre_verify", "session_id": session_id, "extra": extra}).encode()
        done = subprocess.run(command, input=content, cwd=start, capture_output=True, timeout=_GATE_TIMEOUT_S)
        return json.loads(done.stdout)
    return None


def _folders(task: str | None) -> tuple[Path, Path]:
    """Find where Hermes's tools started and where they are now, which need not be Hermes's own folder."""
    chosen = os.environ.get("TERMINAL_CWD", "")
    start = Path(chosen).absolute() if os.path.isdir(chosen) else Path.cwd()
    recorded = getattr(sys.modules.get("tools.terminal_tool"), "get_session_cwd", lambda task: None)(task)
    return start, Path(recorded) if recorded and os.path.isdir(recorded) else start


def _follow(ctx: Any, skill: Path, request: str) -> str | None:
    instructions = skill.read_text(encoding="utf-8").split("---\n", 2)[-1]
    return None if ctx.inject_message(f"{instructions}\n{request}") else "This command needs the Hermes CLI."
