"""Kiro, from its documentation. Its calls have no id, and its events may have no session."""

from graphlin.core.activity.events import AgentStarted, Event, TurnEnded, TurnStarted, Unknown
from graphlin.core.activity.payload import Fields, Payload, ToolTable, Use, tool_use
from graphlin.model.activity import Category, Outcome

HOOKS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_READS = frozenset({"fs_read", "read"})
_TOOLS: ToolTable = {
    **dict.fromkeys(("fs_write", "write", "fs_append", "str_replace"), (Category.EDIT, "path")),
    **dict.fromkeys(("execute_bash", "execute_cmd", "shell"), (Category.SHELL, "command")),
    **dict.fromkeys(("grep", "glob"), (Category.SEARCH, "path")),
    "read_file": (Category.READ, "path"),
}


def events(payload: Payload) -> list[Event]:
    fields, actor = payload.fields, payload.actor()
    # Version 2 starts the names with a small letter, version 3 with a capital.
    match payload.event_name.lower():
        case "agentspawn" | "sessionstart":
            return [AgentStarted(actor)]
        case "userpromptsubmit":
            return [TurnStarted(actor, None)]
        case "stop":
            return [TurnEnded(actor)]
        case "pretooluse":
            return [payload.call(fields, _use(fields), Outcome.PENDING)]
        case "posttooluse":
            return [payload.call(fields, _use(fields), _outcome(fields["tool_response"]))]
        case _:
            return [Unknown()]


def _use(fields: Fields) -> Use:
    tool, arguments = fields.text("tool_name"), fields["tool_input"]
    if tool in _READS:
        return Use(Category.READ, tuple(item.text("path") for item in [arguments, *arguments.each("operations")]))
    return tool_use(_TOOLS, tool, arguments, arguments.text("working_dir"))


def _outcome(response: Fields) -> Outcome:
    if not isinstance(response["success"].value, bool):
        return Outcome.UNRESOLVED
    bad_exit = any(result["exit_status"].value not in (None, 0, "0") for result in response.each("result"))
    return Outcome.SUCCEEDED if response["success"].value and not bad_exit else Outcome.FAILED
