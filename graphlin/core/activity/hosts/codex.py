"""Codex CLI. It reads and searches through the shell, and reports no exit code for it."""

import re

from graphlin.core.activity.events import AgentEnded, AgentStarted, Event, TurnEnded, TurnStarted, Unknown
from graphlin.core.activity.payload import Payload, ToolTable, Use, patch_use, tool_use, turn_key
from graphlin.model.activity import Category, Outcome

HOOKS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Interrupt",
    "Stop",
    "SessionEnd",
)
_NO_ACTIVITY = frozenset({"PermissionRequest", "PreCompact", "PostCompact"})
_TOOLS: ToolTable = {"Bash": (Category.SHELL, "command"), "view_image": (Category.READ, "path")}
_PATCH_BY_SHELL = re.compile(r"\s*+(?:cd [^\n&]{1,1024}+&& )?apply_patch\s*+<<")
_EXIT_CODE = re.compile(r"Exit code: (-?[0-9]{1,9})\n")
_COMPLAINT = re.compile(
    r"^(?:(?:/[\w/]{1,40}/)?(?:cat|nl|head|tail|sed|wc|rg|e?grep|find|bash|sh|zsh|bwrap)): |^\[(?:bat|fd) error\]",
    re.MULTILINE,
)


def events(payload: Payload) -> list[Event]:
    actor = payload.actor()
    match payload.event_name:
        case "SessionStart" | "SubagentStart":
            return [AgentStarted(actor)]
        case "SessionEnd" | "SubagentStop":
            return [AgentEnded(actor)]
        case "UserPromptSubmit":
            return [TurnStarted(actor, turn_key(payload.fields.text("turn_id")))]
        case "Stop":
            return [TurnEnded(actor)]
        case "Interrupt":
            return [TurnEnded(actor, Outcome.INTERRUPTED)]
        case "PreToolUse" | "PostToolUse":
            return _call(payload)
        case name:
            return [] if name in _NO_ACTIVITY else [Unknown()]


def _call(payload: Payload) -> list[Event]:
    fields = payload.fields
    tool, command = fields.text("tool_name"), fields["tool_input"].text("command")
    starts = payload.event_name == "PreToolUse"
    if tool == "Bash" and starts and _PATCH_BY_SHELL.match(command):
        return []  # Codex reports the same patch again, as a call of its own.
    use = patch_use(command) if tool == "apply_patch" else tool_use(_TOOLS, tool, fields["tool_input"])
    outcome = Outcome.PENDING if starts else _outcome(payload, use)
    return [payload.call(fields, use, outcome, fields.text("tool_use_id"), fields.text("turn_id"))]


def _outcome(payload: Payload, use: Use) -> Outcome:
    reply = payload.fields.text("tool_response")
    if use.category is Category.SHELL:
        return Outcome.UNRESOLVED
    if use.category is Category.EDIT:
        failed = bool((code := _EXIT_CODE.match(reply)) and int(code[1]))
    elif use.category is Category.OTHER:
        failed = payload.fields["tool_response"]["isError"].value is True
    else:
        failed = _COMPLAINT.search(reply) is not None
    return Outcome.FAILED if failed else Outcome.SUCCEEDED
