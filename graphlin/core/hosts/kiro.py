"""Tells Graphlin how to read Kiro's hook events and install itself there, going by Kiro's documentation.

Kiro's tool calls have no id, and its events may have no session. Its CLI reports how a call ended as JSON.
Its IDE gives only the text that the model reads, and may leave out the call's input.
"""

import re

from attrs import evolve

from graphlin.core.activity.events import Event
from graphlin.core.activity.payload import HookPayload, JsonFields, ToolTable, ToolUse, tool_use
from graphlin.core.hosts.descriptor import HookTable, Host, InstallScope, Machine
from graphlin.core.hosts.launch import HOOK_TIMEOUT_S, NAME, Launch
from graphlin.core.hosts.targets import FileFormat, InstallTarget, OwnFile, ServerEntry, SettingsFile
from graphlin.model.activity import CallOutcome, Category

_TRIGGERS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_VERSION_2_HOOKS = ("agentSpawn", "userPromptSubmit", "preToolUse", "postToolUse", "stop")
_READS = frozenset({"fs_read", "read"})
_TOOLS: ToolTable = {
    **dict.fromkeys(("fs_write", "write", "fs_append", "str_replace"), (Category.EDIT, "path")),
    **dict.fromkeys(("execute_bash", "execute_cmd", "execute_pwsh", "shell"), (Category.SHELL, "command")),
    **dict.fromkeys(("grep", "glob", "grep_search", "file_search", "list_directory"), (Category.SEARCH, "path")),
    "read_file": (Category.READ, "path"),
    "delete_file": (Category.EDIT, "targetFile"),
}
_WRITTEN = re.compile(
    r"(?:Created the|Appended the text to the) (.{1,4096}) file\."
    r"|Replaced text in (.{1,4096}?)(?: \(\d+ occurrences?\))?"
)
_ERROR = re.compile(r"Caught (?:an )?error |Error[: ]|Failed to ")
_EXIT_CODE = re.compile(r"(?:^|\n)Exit Code: (-?[0-9]+)\Z")


def _use(fields: JsonFields) -> ToolUse:
    tool, arguments = fields.text("tool_name"), fields["tool_input"]
    if tool in _READS:
        return ToolUse(Category.READ, tuple(item.text("path") for item in [arguments, *arguments.each("operations")]))
    return tool_use(_TOOLS, tool, arguments, arguments.text("working_dir") or arguments.text("cwd"))


def _call(payload: HookPayload, use: ToolUse, outcome: CallOutcome) -> list[Event]:
    call = payload.call(payload.fields, use, outcome)
    return [evolve(call, has_input=bool(payload.fields["tool_input"].value))]


def _ended(payload: HookPayload) -> list[Event]:
    use, response = _use(payload.fields), payload.fields["tool_response"]
    if not isinstance(response.value, str):
        return _call(payload, use, _outcome(response))
    reply = response.value.strip()
    if use.category is Category.EDIT and not any(use.paths) and (written := _WRITTEN.fullmatch(reply)):
        use = ToolUse(Category.EDIT, (written[1] or written[2],))
    return _call(payload, use, _outcome_in_text(use, reply))


def _outcome_in_text(use: ToolUse, reply: str) -> CallOutcome:
    if code := _EXIT_CODE.search(reply[-40:]):
        return CallOutcome.FAILED if int(code[1]) else CallOutcome.SUCCEEDED
    if _ERROR.match(reply):
        return CallOutcome.FAILED
    is_done = (
        _WRITTEN.fullmatch(reply) if use.category is Category.EDIT else reply and use.category is not Category.SHELL
    )
    return CallOutcome.SUCCEEDED if is_done else CallOutcome.UNRESOLVED


def _outcome(response: JsonFields) -> CallOutcome:
    if not isinstance(response["success"].value, bool):
        return CallOutcome.UNRESOLVED
    bad_exit = any(result["exit_status"].value not in (None, 0, "0") for result in response.each("result"))
    return CallOutcome.SUCCEEDED if response["success"].value and not bad_exit else CallOutcome.FAILED


_HOOKS: HookTable = {
    "agentspawn": HookPayload.agent_started,
    "sessionstart": HookPayload.agent_started,
    "userpromptsubmit": HookPayload.turn_started,
    "pretooluse": lambda sent: _call(sent, _use(sent.fields), CallOutcome.PENDING),
    "posttooluse": _ended,
    "stop": HookPayload.turn_ended,
}


def _targets(scope: InstallScope, launch: Launch, machine: Machine) -> list[InstallTarget]:
    """List the files that install Graphlin in Kiro: hooks for the IDE and both CLI versions, and the MCP server."""
    command, folder = launch.hook_command("kiro"), f"{machine.root}/.kiro"
    action = {"action": {"type": "command", "command": command}, "timeout": HOOK_TIMEOUT_S}
    hooks = [{"name": f"{NAME}-{event}", "trigger": event, **action} for event in _TRIGGERS]
    agent = {
        "name": NAME,
        "description": "Kiro with every tool, watched by Graphlin",
        "tools": ["*"],
        "includeMcpJson": True,
        "hooks": {event: [{"command": command, "timeout_ms": HOOK_TIMEOUT_S * 1000}] for event in _VERSION_2_HOOKS},
    }
    server = ServerEntry(("mcpServers",), launch.server())
    return [
        OwnFile(f"{folder}/hooks/{NAME}.json", {"version": "v1", "hooks": hooks}),
        OwnFile(f"{folder}/agents/{NAME}.json", agent),
        SettingsFile(f"{folder}/settings/mcp.json", FileFormat.JSON_WITH_COMMENTS, (server,)),
    ]


HOST = Host(
    name="kiro",
    title="Kiro",
    hooks=_HOOKS,
    hook_name=str.lower,  # Version 2 starts the names with a small letter, version 3 with a capital.
    scopes=(InstallScope.PROJECT,),
    targets=_targets,
    next_step=f"Start a new Kiro session here. With CLI 2, run `kiro-cli chat --agent {NAME}`.",
)
