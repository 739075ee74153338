"""Gemini CLI. Its calls have no id, and a subagent's look like its parent's."""

import re

from attrs import evolve

from graphlin.core.activity.events import AgentEnded, AgentStarted, Event, TurnEnded, TurnStarted, Unknown, opaque_id
from graphlin.core.activity.payload import Fields, Payload, ToolTable, tool_use, turn_key
from graphlin.model.activity import Category, Outcome

HOOKS = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd")
_NO_ACTIVITY = frozenset({"PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection", "Notification"})
_TOOLS: ToolTable = {
    "read_file": (Category.READ, "file_path"),
    "read_many_files": (Category.READ, ""),
    "write_file": (Category.EDIT, "file_path"),
    "replace": (Category.EDIT, "file_path"),
    "grep_search": (Category.SEARCH, "dir_path"),
    "glob": (Category.SEARCH, "dir_path"),
    "list_directory": (Category.SEARCH, "dir_path"),
    "run_shell_command": (Category.SHELL, "command"),
}
# The status lines close the reply, so the same words in a command's output do not count.
_BAD_EXIT = re.compile(
    r"\n(?:Exit Code: -?[1-9][0-9]*|Signal: \w+)"
    r"(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*(?:\n</untrusted_context>)?\Z"
)
_CANCELLED = re.compile(r"(?:<untrusted_context>\n)?Command was (?:automatically )?cancelled")


def events(payload: Payload) -> list[Event]:
    fields, actor = payload.fields, payload.actor()
    match payload.event_name:
        case "SessionStart":
            return [AgentStarted(actor)]
        case "SessionEnd":
            return [AgentEnded(actor)]
        case "BeforeAgent":
            return [TurnStarted(actor, turn_key(fields.text("timestamp")))]
        case "AfterAgent":
            return [TurnEnded(actor)]
        case "BeforeTool" | "AfterTool" as name:
            arguments = fields["tool_input"]
            use = tool_use(_TOOLS, fields.text("tool_name"), arguments, arguments.text("dir_path"))
            call = payload.call(fields, use, Outcome.PENDING if name == "BeforeTool" else _outcome(fields))
            sent_at = fields.text("timestamp")
            return [evolve(call, stamp=opaque_id(actor.agent, name, call.key, sent_at) if sent_at else None)]
        case name:
            return [] if name in _NO_ACTIVITY else [Unknown()]


def _outcome(fields: Fields) -> Outcome:
    response = fields["tool_response"]
    if fields.text("tool_name") == "run_shell_command":
        reply = response.text("llmContent")
        if _CANCELLED.match(reply):
            return Outcome.INTERRUPTED
        if _BAD_EXIT.search(reply[-500:]):
            return Outcome.FAILED
    if response["error"].text("type") == "policy_violation":
        return Outcome.DENIED
    return Outcome.FAILED if response["error"].value else Outcome.SUCCEEDED
