"""Hermes Agent. It gets a plugin: its shell hooks would be handed the whole conversation on every turn."""

import json
from pathlib import Path

import yaml

from graphlin.core.activity.hosts.hermes import HOOKS
from graphlin.core.govern.stops import STOP_EVENTS
from graphlin.install.documents import Yaml
from graphlin.install.files import setting
from graphlin.install.launch import NAME, Launch
from graphlin.install.source import MANIFEST, TEMPLATES
from graphlin.install.targets import Host, Listed, Obstacle, OwnFile, Scope, Server, Settings, Target, home_folder


def plugin(launch: Launch) -> dict[str, str]:
    """The plugin's files, by name."""
    forwarding = {"command": launch.hook_arguments("hermes"), "events": HOOKS}
    gate = {"gate": launch.gate_arguments("hermes")} if launch.gate else {}
    events = [*HOOKS, *([STOP_EVENTS["hermes"]] if gate else [])]
    return {
        "plugin.yaml": yaml.safe_dump({**MANIFEST, "provides_hooks": events}, sort_keys=False),
        "__init__.py": (TEMPLATES / "hermes_plugin.py").read_text(encoding="utf-8"),
        "hook.json": json.dumps(forwarding | gate, indent=2) + "\n",
    }


def _home() -> Path:
    return home_folder("HERMES_HOME", ".hermes")


def _targets(scope: Scope, root: Path, launch: Launch) -> list[Target]:
    entries = (Listed(("plugins", "enabled")), Server(("mcp_servers",), launch.server()))
    return [
        *(OwnFile(_home() / "plugins" / NAME / name, text) for name, text in plugin(launch).items()),
        Settings(_home() / "config.yaml", Yaml(), entries),
    ]


def _obstacles(root: Path) -> list[Obstacle]:
    enabled, disabled = (setting(_home() / "config.yaml", Yaml(), "plugins", key) for key in ("enabled", "disabled"))
    if isinstance(enabled, list) and NAME in enabled and not (isinstance(disabled, list) and NAME in disabled):
        return []
    return [Obstacle("the plugin is not enabled", f"run `hermes plugins enable {NAME}`")]


HOST = Host("hermes", "Hermes", (Scope.USER,), _targets, "Start a new Hermes session.", obstacles=_obstacles)
