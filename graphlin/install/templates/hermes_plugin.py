"""Graphlin's plugin for Hermes. It hands events to `graphlin-hook`, and never answers one."""

import json
import os
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_TIMEOUT_S = 2
# Prompts, replies and the conversation stay in Hermes.
_FORWARDED = ("tool_call_id", "turn_id", "status", "interrupted", "child_session_id")


def register(ctx: Any) -> None:
    hook = json.loads((_HERE / "hook.json").read_bytes())
    for event in hook["events"]:
        ctx.register_hook(event, partial(_forward, hook["command"], event))
    for file in sorted(_HERE.glob("skills/*/SKILL.md")):
        ctx.register_skill(file.parent.name, file)
        ctx.register_command(file.parent.name, partial(_follow, ctx, file), "Graphlin")


def _forward(command: list[str], event: str, /, **fields: Any) -> None:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        extra = {key: fields.get(key) for key in _FORWARDED}
        payload = {
            "hook_event_name": event,
            "session_id": fields.get("session_id") or fields.get("parent_session_id"),
            # With --worktree, Hermes stays in the main checkout while its tools work here.
            "cwd": (folder := _working_folder()),
            "tool_name": fields.get("tool_name"),
            "tool_input": fields.get("args"),
            "extra": extra | ({"result": fields.get("result")} if fields.get("tool_name") == "terminal" else {}),
        }
        content = json.dumps(payload, default=str).encode()
        subprocess.run(command, input=content, cwd=folder, capture_output=True, timeout=_TIMEOUT_S)


def _working_folder() -> str:
    chosen = os.environ.get("TERMINAL_CWD", "")
    return os.path.abspath(chosen) if os.path.isdir(chosen) else os.getcwd()


def _follow(ctx: Any, skill: Path, request: str) -> str | None:
    instructions = skill.read_text(encoding="utf-8").split("---\n", 2)[-1]
    return None if ctx.inject_message(f"{instructions}\n{request}") else "This command needs the Hermes CLI."
