"""Claude Code."""

import re

from attrs import evolve

from graphlin.core.activity.events import (
    AgentEnded,
    AgentStarted,
    CallSeen,
    Event,
    TurnEnded,
    TurnStarted,
    Unknown,
)
from graphlin.core.activity.payload import Fields, Payload, ToolTable, tool_use, turn_key
from graphlin.model.activity import Category, Outcome

# Never WorktreeCreate: a hook there must make the worktree itself, so a silent one breaks `claude --worktree`.
HOOKS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionDenied",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "SessionEnd",
)
_NO_ACTIVITY = frozenset(
    {
        "InstructionsLoaded",
        "PermissionRequest",
        "CwdChanged",
        "MessageDisplay",
        "PreCompact",
        "PostCompact",
        "Notification",
    }
)
_TOOLS: ToolTable = {
    "Read": (Category.READ, "file_path"),
    "Write": (Category.EDIT, "file_path"),
    "Edit": (Category.EDIT, "file_path"),
    "MultiEdit": (Category.EDIT, "file_path"),
    "NotebookEdit": (Category.EDIT, "notebook_path"),
    "Grep": (Category.SEARCH, "path"),
    "Glob": (Category.SEARCH, "path"),
    "Bash": (Category.SHELL, "command"),
}
# A denied or invalid call has no event of its own. Only the reply in its batch tells.
_REPLIES = [
    (re.compile(r"\[Request interrupted|Interrupted by user|<tool_use_error>Cancelled"), Outcome.INTERRUPTED),
    (
        re.compile(
            r"Claude requested permissions|The user doesn't want to|Permission (?:to|for) .{0,300}denied|PreToolUse:"
            r"|.{0,200}(?:requires? approval|was blocked|denied by your permission settings)",
            re.DOTALL,
        ),
        Outcome.DENIED,
    ),
    (re.compile(r"<tool_use_error>|Exit code [1-9]"), Outcome.FAILED),
]


def events(payload: Payload) -> list[Event]:
    fields, actor = payload.fields, payload.actor()
    match payload.event_name:
        case "SessionStart" | "SubagentStart":
            return [AgentStarted(actor)]
        case "SessionEnd" | "SubagentStop":
            return [AgentEnded(actor)]
        case "UserPromptSubmit":
            return [TurnStarted(actor, turn_key(fields.text("prompt_id")))]
        case "Stop" | "StopFailure":
            return [TurnEnded(actor)]
        case "PreToolUse":
            return [_call(payload, fields, Outcome.PENDING)]
        case "PostToolUse":
            interrupted = fields["tool_response"]["interrupted"].value is True
            return [_call(payload, fields, Outcome.INTERRUPTED if interrupted else Outcome.SUCCEEDED)]
        case "PostToolUseFailure":
            interrupted = fields["is_interrupt"].value is True
            return [_call(payload, fields, Outcome.INTERRUPTED if interrupted else Outcome.FAILED)]
        case "PermissionDenied":
            return [_call(payload, fields, Outcome.DENIED)]
        case "PostToolBatch":
            return [evolve(_call(payload, call, _replied(call)), inferred=True) for call in fields.each("tool_calls")]
        case name:
            return [] if name in _NO_ACTIVITY else [Unknown()]


def _call(payload: Payload, call: Fields, outcome: Outcome) -> CallSeen:
    use = tool_use(_TOOLS, call.text("tool_name"), call["tool_input"])
    return payload.call(call, use, outcome, call.text("tool_use_id"), payload.fields.text("prompt_id"))


def _replied(call: Fields) -> Outcome:
    reply = call.text("tool_response")
    return next((outcome for pattern, outcome in _REPLIES if pattern.match(reply)), Outcome.UNRESOLVED)
