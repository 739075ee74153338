"""Kiro, from its documentation. CLI 3 and the IDE read a file of hooks; CLI 2 finds hooks only inside an agent."""

import json
from pathlib import Path

from graphlin.core.activity.hosts.kiro import HOOKS
from graphlin.install.documents import Json
from graphlin.install.launch import HOOK_TIMEOUT_S, NAME, Launch
from graphlin.install.targets import Host, OwnFile, Scope, Server, Settings, Target

_VERSION_2_EVENTS = ("agentSpawn", "userPromptSubmit", "preToolUse", "postToolUse", "stop")


def _targets(scope: Scope, root: Path, launch: Launch) -> list[Target]:
    command = launch.hook_command("kiro")
    action = {"action": {"type": "command", "command": command}, "timeout": HOOK_TIMEOUT_S}
    hooks = {"version": "v1", "hooks": [{"name": f"{NAME}-{event}", "trigger": event, **action} for event in HOOKS]}
    agent = {
        "name": NAME,
        "description": "Kiro with every tool, watched by Graphlin",
        "tools": ["*"],
        "includeMcpJson": True,
        "hooks": {event: [{"command": command, "timeout_ms": HOOK_TIMEOUT_S * 1000}] for event in _VERSION_2_EVENTS},
    }
    server = Server(("mcpServers",), launch.server())
    return [
        OwnFile(root / f".kiro/hooks/{NAME}.json", json.dumps(hooks, indent=2) + "\n"),
        OwnFile(root / f".kiro/agents/{NAME}.json", json.dumps(agent, indent=2) + "\n"),
        Settings(root / ".kiro/settings/mcp.json", Json(allows_comments=True), (server,)),
    ]


HOST = Host(
    "kiro",
    "Kiro",
    (Scope.PROJECT,),
    _targets,
    f"Start a new Kiro session here. With CLI 2, run `kiro-cli chat --agent {NAME}`.",
)
