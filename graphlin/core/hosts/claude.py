"""Tells Graphlin how to read the events of Claude Code's hooks, and how to install itself in Claude Code."""

import re
from typing import Any

from attrs import evolve

from graphlin.core.activity.events import (
    CallSeen,
    Event,
)
from graphlin.core.activity.payload import HookPayload, JsonFields, ToolTable, tool_use
from graphlin.core.hosts.descriptor import HookObstacle, HookTable, Host, InstallScope, Machine, PluginPackage, StopGate
from graphlin.core.hosts.launch import MANIFEST, NAME, Launch, own_hooks
from graphlin.core.hosts.targets import FileFormat, HookEntries, InstallTarget, ServerEntry, SettingsFile
from graphlin.model.activity import CallOutcome, Category

_GATE = StopGate("Stop")
_USAGE = "claude plugin marketplace add {0} && claude plugin install graphlin@graphlin"
_NO_ACTIVITY = {"InstructionsLoaded", "PermissionRequest", "CwdChanged", "MessageDisplay", "Notification"}
_COMPACTION = {"PreCompact", "PostCompact"}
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
_INTERRUPTED = re.compile(r"\[Request interrupted|Interrupted by user|<tool_use_error>Cancelled")
_DENIED = re.compile(
    r"Claude requested permissions|The user doesn't want to|Permission (?:to|for) .{0,300}denied|PreToolUse:"
    r"|.{0,200}(?:requires? approval|was blocked|denied by your permission settings)",
    re.DOTALL,
)
_FAILED = re.compile(r"<tool_use_error>|Exit code [1-9]")
_REPLIES = [(_INTERRUPTED, CallOutcome.INTERRUPTED), (_DENIED, CallOutcome.DENIED), (_FAILED, CallOutcome.FAILED)]


def _call(payload: HookPayload, call: JsonFields, outcome: CallOutcome) -> CallSeen:
    use = tool_use(_TOOLS, call.text("tool_name"), call["tool_input"])
    return payload.call(call, use, outcome, call.text("tool_use_id"), payload.fields.text("prompt_id"))


def _tool_ended(payload: HookPayload, outcome: CallOutcome, interrupted: JsonFields) -> list[Event]:
    return [_call(payload, payload.fields, CallOutcome.INTERRUPTED if interrupted.value is True else outcome)]


def _from_reply(payload: HookPayload, call: JsonFields) -> CallSeen:
    reply = call.text("tool_response")
    outcome = next((outcome for pattern, outcome in _REPLIES if pattern.match(reply)), CallOutcome.UNRESOLVED)
    return evolve(_call(payload, call, outcome), inferred=True)


# Never WorktreeCreate: a hook there must make the worktree itself, so a silent one breaks `claude --worktree`.
_HOOKS: HookTable = {
    "SessionStart": HookPayload.agent_started,
    "UserPromptSubmit": lambda sent: sent.turn_started(sent.fields.text("prompt_id")),
    "PreToolUse": lambda sent: [_call(sent, sent.fields, CallOutcome.PENDING)],
    "PostToolUse": lambda sent: _tool_ended(sent, CallOutcome.SUCCEEDED, sent.fields["tool_response"]["interrupted"]),
    "PostToolUseFailure": lambda sent: _tool_ended(sent, CallOutcome.FAILED, sent.fields["is_interrupt"]),
    "PostToolBatch": lambda sent: [_from_reply(sent, call) for call in sent.fields.each("tool_calls")],
    "PermissionDenied": lambda sent: [_call(sent, sent.fields, CallOutcome.DENIED)],
    "SubagentStart": HookPayload.agent_started,
    "SubagentStop": HookPayload.agent_ended,
    "Stop": HookPayload.turn_ended,
    "StopFailure": HookPayload.turn_ended,
    "SessionEnd": HookPayload.agent_ended,
}


def _hooks(launch: Launch) -> dict[str, list[Any]]:
    return launch.hooks("claude", _HOOKS, _GATE.event)


def _settings_files(root: str, machine: Machine) -> list[str]:
    """List the files that Claude Code reads its settings from. Each overrides those before it."""
    user = machine.home("CLAUDE_CONFIG_DIR", ".claude")
    return [f"{user}/settings.json", f"{root}/.claude/settings.json", f"{root}/.claude/settings.local.json"]


def _targets(scope: InstallScope, launch: Launch, machine: Machine) -> list[InstallTarget]:
    user, _, local = _settings_files(machine.root, machine)
    # The main checkout's entry in `.claude.json` serves every worktree of the repository, as its local settings do.
    table = ("mcpServers",) if scope is InstallScope.USER else ("projects", machine.main_checkout(), "mcpServers")
    server = ServerEntry(table, {"type": "stdio", **launch.server()})
    return [
        SettingsFile(user if scope is InstallScope.USER else local, FileFormat.JSON, (HookEntries(_hooks(launch)),)),
        SettingsFile(f"{machine.home('CLAUDE_CONFIG_DIR')}/.claude.json", FileFormat.JSON, (server,)),
    ]


def _plugin(launch: Launch, machine: Machine) -> dict[str, object]:
    author = {"name": "Graphlin"}
    listing = {"name": NAME, "owner": author, "description": MANIFEST["description"]}
    return {
        "../.claude-plugin/marketplace.json": {**listing, "plugins": [{"name": NAME, "source": "./plugin"}]},
        ".claude-plugin/plugin.json": {**MANIFEST, "author": author},
        "hooks/hooks.json": {"hooks": _hooks(launch)},
        ".mcp.json": {"mcpServers": {NAME: launch.server()}},
    }


def _has_hook_elsewhere(machine: Machine) -> bool:
    shared = _settings_files(machine.main_checkout(), machine)[-1]
    if list(own_hooks(machine.setting(shared, FileFormat.JSON, "hooks"))):
        return True
    enabled: dict[str, JsonFields] = {}
    for file in _settings_files(machine.root, machine):
        enabled |= JsonFields(machine.setting(file, FileFormat.JSON, "enabledPlugins")).members()
    return any(on.value and name.startswith(f"{NAME}@") for name, on in enabled.items())


def _obstacles(machine: Machine) -> list[HookObstacle]:
    for file in reversed(_settings_files(machine.root, machine)):
        if (disabled := machine.setting(file, FileFormat.JSON, "disableAllHooks")) is not None:
            return (
                [HookObstacle("all hooks are turned off", f"remove `disableAllHooks` from {file}")] if disabled else []
            )
    return []


HOST = Host(
    name="claude",
    title="Claude Code",
    hooks=_HOOKS,
    ignored=_NO_ACTIVITY | _COMPACTION,
    scopes=(InstallScope.PROJECT, InstallScope.USER),
    targets=_targets,
    next_step="Start a new Claude Code session here, and trust the folder if it asks.",
    gate=_GATE,
    package=PluginPackage("plugin", _plugin, _USAGE),
    has_hook_elsewhere=_has_hook_elsewhere,
    obstacles=_obstacles,
)
