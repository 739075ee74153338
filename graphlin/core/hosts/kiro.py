"""Tells Graphlin how to read Kiro's hook events and install itself there, going by Kiro's documentation.

Kiro's tool calls have no id, and its events may have no session.
"""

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
    **dict.fromkeys(("execute_bash", "execute_cmd", "shell"), (Category.SHELL, "command")),
    **dict.fromkeys(("grep", "glob"), (Category.SEARCH, "path")),
    "read_file": (Category.READ, "path"),
}


def _use(fields: JsonFields) -> ToolUse:
    tool, arguments = fields.text("tool_name"), fields["tool_input"]
    if tool in _READS:
        return ToolUse(Category.READ, tuple(item.text("path") for item in [arguments, *arguments.each("operations")]))
    return tool_use(_TOOLS, tool, arguments, arguments.text("working_dir"))


def _outcome(response: JsonFields) -> CallOutcome:
    if not isinstance(response["success"].value, bool):
        return CallOutcome.UNRESOLVED
    bad_exit = any(result["exit_status"].value not in (None, 0, "0") for result in response.each("result"))
    return CallOutcome.SUCCEEDED if response["success"].value and not bad_exit else CallOutcome.FAILED


_HOOKS: HookTable = {
    "agentspawn": HookPayload.agent_started,
    "sessionstart": HookPayload.agent_started,
    "userpromptsubmit": HookPayload.turn_started,
    "pretooluse": lambda sent: [sent.call(sent.fields, _use(sent.fields), CallOutcome.PENDING)],
    "posttooluse": lambda sent: [sent.call(sent.fields, _use(sent.fields), _outcome(sent.fields["tool_response"]))],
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
