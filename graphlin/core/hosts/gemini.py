"""Tells Graphlin how to read Gemini CLI's hook events and install itself there.

Those events give tool calls no id, and do not tell subagents from the main agent.
"""

import re
from typing import Any

from attrs import evolve

from graphlin.core.activity.events import (
    Event,
    opaque_id,
)
from graphlin.core.activity.payload import HookPayload, JsonFields, ToolTable, tool_use
from graphlin.core.hosts.descriptor import HookObstacle, HookTable, Host, InstallScope, Machine, PluginPackage, StopGate
from graphlin.core.hosts.launch import HOOK_NAME, MANIFEST, NAME, Launch, is_own_server
from graphlin.core.hosts.targets import (
    FileFormat,
    FormerServerEntry,
    HookEntries,
    InstallTarget,
    OwnFile,
    ServerEntry,
    SettingsFile,
)
from graphlin.core.hosts.variables import REFERENCES
from graphlin.model.activity import CallOutcome, Category

_GATE = StopGate("AfterAgent")
_SERVER_EXTENSION = f"{NAME}-mcp"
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


def _call(payload: HookPayload) -> list[Event]:
    fields, name = payload.fields, payload.event_name
    arguments, sent_at = fields["tool_input"], fields.text("timestamp")
    use = tool_use(_TOOLS, fields.text("tool_name"), arguments, arguments.text("dir_path"))
    call = payload.call(fields, use, CallOutcome.PENDING if name == "BeforeTool" else _outcome(fields))
    return [evolve(call, stamp=opaque_id(call.actor.agent, name, call.key, sent_at) if sent_at else None)]


def _outcome(fields: JsonFields) -> CallOutcome:
    response = fields["tool_response"]
    if fields.text("tool_name") == "run_shell_command":
        reply = response.text("llmContent")
        if _CANCELLED.match(reply):
            return CallOutcome.INTERRUPTED
        if _BAD_EXIT.search(reply[-500:]):
            return CallOutcome.FAILED
    if response["error"].text("type") == "policy_violation":
        return CallOutcome.DENIED
    return CallOutcome.FAILED if response["error"].value else CallOutcome.SUCCEEDED


_HOOKS: HookTable = {
    "SessionStart": HookPayload.agent_started,
    "BeforeAgent": lambda sent: sent.turn_started(sent.fields.text("timestamp")),
    "BeforeTool": _call,
    "AfterTool": _call,
    "AfterAgent": HookPayload.turn_ended,
    "SessionEnd": HookPayload.agent_ended,
}


def _hooks(launch: Launch) -> dict[str, list[Any]]:
    return launch.hooks("gemini", _HOOKS, _GATE.event, in_ms=True)


def _folder(scope: InstallScope, machine: Machine) -> str:
    return f"{machine.home('GEMINI_CLI_HOME') if scope is InstallScope.USER else machine.root}/.gemini"


def _targets(scope: InstallScope, launch: Launch, machine: Machine) -> list[InstallTarget]:
    """List the files to write. The user's MCP server goes into an extension, where it can name its variables safely.

    In the settings it cannot: `gemini mcp add` saves them with each `${NAME}` replaced by its value, the key's too.
    """
    folder, format = _folder(scope, machine), FileFormat.JSON_WITH_COMMENTS
    settings, manifest = f"{folder}/settings.json", f"{folder}/extensions/{_SERVER_EXTENSION}/gemini-extension.json"
    hooks, present = HookEntries(_hooks(launch)), JsonFields(machine.setting(settings, format))
    server = present["mcpServers"][NAME]
    is_name_taken = server.text("command") and not is_own_server(server.value)
    is_barred = is_name_taken or present["security"].each("allowedExtensions")
    if scope is InstallScope.PROJECT or (is_barred and not machine.exists(manifest)):
        return [SettingsFile(settings, format, (hooks, ServerEntry(("mcpServers",), launch.server())))]
    return [
        SettingsFile(settings, format, (hooks, FormerServerEntry(("mcpServers",), launch.server()))),
        OwnFile(manifest, _manifest(launch) | {"name": _SERVER_EXTENSION}, is_for_server=True),
    ]


def _manifest(launch: Launch) -> dict[str, object]:
    return {**MANIFEST, "mcpServers": {NAME: launch.server(**REFERENCES)}}


def _extension(launch: Launch, machine: Machine) -> dict[str, object]:
    commands = {
        f"commands/{NAME}/{skill.name}.toml": {"description": skill.description, "prompt": skill.instructions}
        for skill in machine.skills()
    }
    return {
        "gemini-extension.json": _manifest(launch),
        "hooks/hooks.json": {"hooks": _hooks(launch)},
        **commands,
    }


def _obstacles(machine: Machine) -> list[HookObstacle]:
    files = [f"{_folder(scope, machine)}/settings.json" for scope in (InstallScope.PROJECT, InstallScope.USER)]
    for file in files:
        if HOOK_NAME in str(machine.setting(file, FileFormat.JSON_WITH_COMMENTS, "hooksConfig", "disabled")):
            return [HookObstacle("the hook is turned off", f"remove it from `hooksConfig.disabled` in {file}")]
    for file in files:
        if (on := machine.setting(file, FileFormat.JSON_WITH_COMMENTS, "hooksConfig", "enabled")) is not None:
            return [] if on else [HookObstacle("all hooks are turned off", f"remove `hooksConfig.enabled` from {file}")]
    return []


HOST = Host(
    name="gemini",
    title="Gemini CLI",
    hooks=_HOOKS,
    ignored=_NO_ACTIVITY,
    scopes=(InstallScope.USER, InstallScope.PROJECT),
    targets=_targets,
    next_step="Start a new Gemini CLI session in a trusted folder.",
    gate=_GATE,
    package=PluginPackage("gemini", _extension, "gemini extensions install {0}/gemini"),
    has_hook_elsewhere=lambda machine: machine.exists(f"{_folder(InstallScope.USER, machine)}/extensions/{NAME}"),
    obstacles=_obstacles,
)
