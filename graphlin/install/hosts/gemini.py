"""Gemini CLI."""

from pathlib import Path
from typing import Any

from graphlin.core.activity.hosts.gemini import HOOKS
from graphlin.core.govern.stops import HOST_WAITS_S
from graphlin.install.documents import Json
from graphlin.install.files import setting
from graphlin.install.launch import HOOK_TIMEOUT_S, NAME, Launch
from graphlin.install.targets import Hooks, Host, Obstacle, Scope, Server, Settings, Target, home_folder

_SYNTAX = Json(allows_comments=True)


def hooks(launch: Launch) -> dict[str, list[Any]]:
    return launch.hooks("gemini", HOOKS, timeout=HOOK_TIMEOUT_S * 1000, gate_timeout=HOST_WAITS_S * 1000)


def _folder(scope: Scope, root: Path) -> Path:
    return (home_folder("GEMINI_CLI_HOME", "") if scope is Scope.USER else root) / ".gemini"


def _targets(scope: Scope, root: Path, launch: Launch) -> list[Target]:
    entries = (Hooks(hooks(launch)), Server(("mcpServers",), launch.server()))
    return [Settings(_folder(scope, root) / "settings.json", _SYNTAX, entries)]


def _has_plugin(root: Path) -> bool:
    return (_folder(Scope.USER, root) / "extensions" / NAME).exists()


def _obstacles(root: Path) -> list[Obstacle]:
    for file in (_folder(scope, root) / "settings.json" for scope in (Scope.PROJECT, Scope.USER)):
        if (enabled := setting(file, _SYNTAX, "hooksConfig", "enabled")) is not None:
            return (
                [] if enabled else [Obstacle("all hooks are turned off", f"remove `hooksConfig.enabled` from {file}")]
            )
    return []


HOST = Host(
    "gemini",
    "Gemini CLI",
    (Scope.USER, Scope.PROJECT),
    _targets,
    "Start a new Gemini CLI session in a trusted folder.",
    _has_plugin,
    _obstacles,
)
