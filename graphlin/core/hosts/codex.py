"""Tells Graphlin how to read Codex CLI's hook events and install itself there.

Codex reads and searches through the shell, and reports no exit code for it.
"""

import re
from typing import Any

from graphlin.core.activity.events import Event
from graphlin.core.activity.payload import HookPayload, JsonFields, ToolTable, ToolUse, patch_use, tool_use
from graphlin.core.hosts.descriptor import HookObstacle, HookTable, Host, InstallScope, Machine, PluginPackage, StopGate
from graphlin.core.hosts.launch import MANIFEST, NAME, TOOL_TIMEOUT_S, Launch, own_hooks
from graphlin.core.hosts.targets import FileFormat, HookEntries, InstallTarget, ServerEntry, SettingsFile
from graphlin.core.hosts.variables import PASSED_ON
from graphlin.model.activity import CallOutcome, Category

_GATE = StopGate("Stop")
_LONGEST_TIMEOUT_S = 3  # Codex warns of a longer one on SessionEnd and Interrupt.
_REVIEW = "start `codex` and trust Graphlin's hooks when it asks, or with /hooks"
_NO_ACTIVITY = frozenset({"PermissionRequest", "PreCompact", "PostCompact"})
_TOOLS: ToolTable = {"Bash": (Category.SHELL, "command"), "view_image": (Category.READ, "path")}
_PATCH_BY_SHELL = re.compile(r"\s*+(?:cd [^\n&]{1,1024}+&& )?apply_patch\s*+<<")
_EXIT_CODE = re.compile(r"Exit code: (-?[0-9]{1,9})\n")
_COMPLAINT = re.compile(
    r"^(?:(?:/[\w/]{1,40}/)?(?:cat|nl|head|tail|sed|wc|rg|e?grep|find|bash|sh|zsh|bwrap)): |^\[(?:bat|fd) error\]",
    re.MULTILINE,
)


def _call(payload: HookPayload) -> list[Event]:
    fields = payload.fields
    tool, command = fields.text("tool_name"), fields["tool_input"].text("command")
    starts = payload.event_name == "PreToolUse"
    if tool == "Bash" and starts and _PATCH_BY_SHELL.match(command):
        return []  # Codex reports the same patch again, as a call of its own.
    use = patch_use(command) if tool == "apply_patch" else tool_use(_TOOLS, tool, fields["tool_input"])
    outcome = CallOutcome.PENDING if starts else _outcome(payload, use)
    return [payload.call(fields, use, outcome, fields.text("tool_use_id"), fields.text("turn_id"))]


def _outcome(payload: HookPayload, use: ToolUse) -> CallOutcome:
    reply = payload.fields.text("tool_response")
    if use.category is Category.SHELL:
        return CallOutcome.UNRESOLVED
    if use.category is Category.EDIT:
        failed = bool((code := _EXIT_CODE.match(reply)) and int(code[1]))
    elif use.category is Category.OTHER:
        failed = payload.fields["tool_response"]["isError"].value is True
    else:
        failed = _COMPLAINT.search(reply) is not None
    return CallOutcome.FAILED if failed else CallOutcome.SUCCEEDED


_HOOKS: HookTable = {
    "SessionStart": HookPayload.agent_started,
    "UserPromptSubmit": lambda sent: sent.turn_started(sent.fields.text("turn_id")),
    "PreToolUse": _call,
    "PostToolUse": _call,
    "SubagentStart": HookPayload.agent_started,
    "SubagentStop": HookPayload.agent_ended,
    "Interrupt": lambda sent: sent.turn_ended(interrupted=True),
    "Stop": HookPayload.turn_ended,
    "SessionEnd": HookPayload.agent_ended,
}


def _hooks(launch: Launch) -> dict[str, list[Any]]:
    return launch.hooks("codex", _HOOKS, _GATE.event, _LONGEST_TIMEOUT_S)


def _server(launch: Launch) -> dict[str, Any]:
    return {**launch.server(), "env_vars": list(PASSED_ON), "tool_timeout_sec": TOOL_TIMEOUT_S}


def _folder(scope: InstallScope, machine: Machine) -> str:
    return machine.home("CODEX_HOME", ".codex") if scope is InstallScope.USER else f"{machine.root}/.codex"


def _targets(scope: InstallScope, launch: Launch, machine: Machine) -> list[InstallTarget]:
    folder = _folder(scope, machine)
    return [
        SettingsFile(f"{folder}/hooks.json", FileFormat.JSON, (HookEntries(_hooks(launch)),)),
        SettingsFile(f"{folder}/config.toml", FileFormat.TOML, (ServerEntry(("mcp_servers",), _server(launch)),)),
    ]


def _plugin(launch: Launch, machine: Machine) -> dict[str, object]:
    """Give the files that make Graphlin's plugin for Claude Code work in Codex too."""
    return {
        ".codex-plugin/plugin.json": {**MANIFEST, "hooks": "./codex/hooks.json", "mcpServers": "./codex/mcp.json"},
        "codex/hooks.json": {"hooks": _hooks(launch)},
        "codex/mcp.json": {"mcpServers": {NAME: _server(launch)}},
    }


def _config(machine: Machine) -> JsonFields:
    return JsonFields(machine.setting(f"{_folder(InstallScope.USER, machine)}/config.toml", FileFormat.TOML))


def _has_plugin(machine: Machine) -> bool:
    plugins = _config(machine)["plugins"].members()
    return any(name.startswith(f"{NAME}@") and plugin["enabled"].value for name, plugin in plugins.items())


def _obstacles(machine: Machine) -> list[HookObstacle]:
    config = _config(machine)
    if config["features"]["hooks"].value is False:
        return [HookObstacle("all hooks are turned off", "run `codex features enable hooks`")]
    states = config["hooks"]["state"].members().items()
    trusted = {key for key, state in states if state["trusted_hash"].value and state["enabled"].value is not False}
    reviews = [
        f"{file}:{re.sub(r'(?<!^)(?=[A-Z])', '_', str(path[0])).lower()}:{path[1]}:{path[3]}" in trusted
        for file in (f"{machine.real_path(_folder(scope, machine))}/hooks.json" for scope in InstallScope)
        for path in own_hooks(machine.setting(file, FileFormat.JSON, "hooks"))
        if len(path) == 4  # The event, the group's number, "hooks" and the handler's number.
    ]
    is_trusted = all(reviews) if reviews else any(key.startswith(f"{NAME}@") for key in trusted)
    return [] if is_trusted else [HookObstacle("Codex has not been told to trust the hook, and skips it", _REVIEW)]


HOST = Host(
    name="codex",
    title="Codex",
    hooks=_HOOKS,
    ignored=_NO_ACTIVITY,
    scopes=(InstallScope.USER, InstallScope.PROJECT),
    targets=_targets,
    next_step=f"Codex skips hooks until they are reviewed: {_REVIEW}.",
    gate=_GATE,
    package=PluginPackage("plugin", _plugin, "codex plugin marketplace add {0} && codex plugin add graphlin@graphlin"),
    has_hook_elsewhere=_has_plugin,
    obstacles=_obstacles,
)
