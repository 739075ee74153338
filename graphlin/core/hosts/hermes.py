"""Tells Graphlin how to read Hermes Agent's hook events and install itself there.

A subagent runs as a session of its own, which its parent's events name.
"""

import json
import posixpath
from contextlib import suppress

from attrs import evolve

from graphlin.core.activity.events import AgentEnded, AgentStarted, Event, UnknownEvent
from graphlin.core.activity.payload import HookPayload, JsonFields, ToolTable, patch_use, tool_use
from graphlin.core.hosts.descriptor import HookObstacle, HookTable, Host, InstallScope, Machine, PluginPackage, StopGate
from graphlin.core.hosts.launch import MANIFEST, NAME, TOOL_TIMEOUT_S, Launch
from graphlin.core.hosts.targets import FileFormat, InstallTarget, NameEntry, OwnFile, ServerEntry, SettingsFile
from graphlin.core.hosts.variables import REFERENCES
from graphlin.model.activity import CallOutcome, Category

_GATE = StopGate(
    "pre_verify",
    is_repeat=lambda stop: stop["extra"]["attempt"].value,
    places=lambda stop: stop["extra"].each("places"),
)
_USAGE = "mkdir -p ~/.hermes/plugins && cp -R {0}/hermes/graphlin ~/.hermes/plugins && graphlin install hermes"
_NO_ACTIVITY = frozenset({"post_llm_call", "pre_verify", "pre_api_request", "post_api_request"})
_TOOLS: ToolTable = {
    "read_file": (Category.READ, "path"),
    "write_file": (Category.EDIT, "path"),
    "patch": (Category.EDIT, "path"),
    "search_files": (Category.SEARCH, "path"),
    "terminal": (Category.SHELL, "command"),
    "execute_code": (Category.SHELL, ""),
}
_STATUSES = {
    "ok": CallOutcome.SUCCEEDED,
    "error": CallOutcome.FAILED,
    "blocked": CallOutcome.DENIED,
    "cancelled": CallOutcome.INTERRUPTED,
}


def _subagent(payload: HookPayload, event: type[AgentStarted | AgentEnded]) -> list[Event]:
    if not (session := payload.fields["extra"].text("child_session_id")):
        return [UnknownEvent()]
    return [event(evolve(payload.session_actor(session), label="subagent", parent=payload.actor()))]


def _call(payload: HookPayload, outcome: CallOutcome) -> Event:
    fields = payload.fields
    tool, arguments, extra = fields.text("tool_name"), fields["tool_input"], fields["extra"]
    if tool == "patch" and arguments.text("mode") == "patch":
        use = patch_use(arguments.text("patch"))
    else:
        use = tool_use(_TOOLS, tool, arguments, arguments.text("workdir"))
    return payload.call(fields, use, outcome, extra.text("tool_call_id"), extra.text("turn_id"))


def _outcome(fields: JsonFields) -> CallOutcome:
    extra = fields["extra"]
    if fields.text("tool_name") == "terminal":
        with suppress(ValueError):
            result = JsonFields(json.loads(extra.text("result")))
            if result.text("status") == "blocked":
                return CallOutcome.DENIED
            if result["exit_code"].value:
                return CallOutcome.FAILED
    return _STATUSES.get(extra.text("status"), CallOutcome.UNRESOLVED)


_HOOKS: HookTable = {
    "on_session_start": HookPayload.agent_started,
    "pre_llm_call": lambda sent: sent.turn_started(sent.fields["extra"].text("turn_id")),
    "pre_tool_call": lambda sent: [_call(sent, CallOutcome.PENDING)],
    "post_tool_call": lambda sent: [_call(sent, _outcome(sent.fields))],
    "subagent_start": lambda sent: _subagent(sent, AgentStarted),
    "subagent_stop": lambda sent: _subagent(sent, AgentEnded),
    # Sent after every turn, despite its name.
    "on_session_end": lambda sent: sent.turn_ended(interrupted=bool(sent.fields["extra"]["interrupted"].value)),
    "on_session_finalize": HookPayload.agent_ended,
}


def _plugin(launch: Launch, machine: Machine) -> dict[str, object]:
    """Give the files of Graphlin's plugin for Hermes. Plain hooks would be sent the whole conversation each turn."""
    gate = {"gate": launch.gate_arguments("hermes")} if launch.gate else {}
    return {
        "plugin.yaml": {**MANIFEST, "provides_hooks": [*_HOOKS, *([_GATE.event] if gate else [])]},
        "__init__.py": machine.template("hermes_plugin.py"),
        "hook.json": {"command": launch.hook_arguments("hermes"), "events": list(_HOOKS), **gate},
    }


def _folder(machine: Machine) -> str:
    """Find the folder of the profile that Hermes would run with, which `hermes profile use` may have chosen."""
    home = machine.home("HERMES_HOME", ".hermes")
    is_profile = posixpath.dirname(home).endswith("/profiles")
    chosen = "" if is_profile else machine.text(f"{home}/active_profile").strip()
    return home if chosen in ("", "default") else f"{home}/profiles/{chosen}"


def _targets(scope: InstallScope, launch: Launch, machine: Machine) -> list[InstallTarget]:
    folder = _folder(machine)
    server = {**launch.server(**REFERENCES), "timeout": TOOL_TIMEOUT_S}
    entries = (NameEntry(("plugins", "enabled")), ServerEntry(("mcp_servers",), server))
    return [
        *(OwnFile(f"{folder}/plugins/{NAME}/{name}", content) for name, content in _plugin(launch, machine).items()),
        SettingsFile(f"{folder}/config.yaml", FileFormat.YAML, entries),
    ]


def _obstacles(machine: Machine) -> list[HookObstacle]:
    plugins = JsonFields(machine.setting(f"{_folder(machine)}/config.yaml", FileFormat.YAML, "plugins"))
    if JsonFields(NAME) in plugins.each("enabled") and JsonFields(NAME) not in plugins.each("disabled"):
        return []
    return [HookObstacle("the plugin is not enabled", f"run `hermes plugins enable {NAME}`")]


HOST = Host(
    name="hermes",
    title="Hermes",
    hooks=_HOOKS,
    ignored=_NO_ACTIVITY,
    scopes=(InstallScope.USER,),
    targets=_targets,
    next_step="Start a new Hermes session.",
    gate=_GATE,
    package=PluginPackage(f"hermes/{NAME}", _plugin, _USAGE),
    obstacles=_obstacles,
)
