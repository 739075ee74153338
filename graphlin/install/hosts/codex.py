"""Codex CLI. It skips, without a word, every hook that the user has not reviewed."""

import re
from pathlib import Path
from typing import Any

from graphlin.core.activity.hosts.codex import HOOKS
from graphlin.install.documents import Json, Toml
from graphlin.install.editor import value_at
from graphlin.install.files import setting
from graphlin.install.launch import NAME, Launch
from graphlin.install.targets import Hooks, Host, Obstacle, Scope, Server, Settings, Target, home_folder, hooks_in

_LONGEST_TIMEOUT_S = 3
"""For SessionEnd and Interrupt; Codex warns of a longer one."""
_PASSED_ON = ["GRAPHLIN_DATA_DIR", "XDG_STATE_HOME", "TYPESAFE_API_KEY", "TYPESAFE_BASE_URL", "TYPESAFE_DEFAULT_MODEL"]
_REVIEW = "start `codex` and trust Graphlin's hooks when it asks, or with /hooks"


def hooks(launch: Launch) -> dict[str, list[Any]]:
    return launch.hooks("codex", HOOKS, _LONGEST_TIMEOUT_S)


def server(launch: Launch) -> dict[str, Any]:
    """Codex gives a server only the variables that it names."""
    return {**launch.server(), "env_vars": _PASSED_ON}


def _folder(scope: Scope, root: Path) -> Path:
    return home_folder("CODEX_HOME", ".codex") if scope is Scope.USER else root / ".codex"


def _targets(scope: Scope, root: Path, launch: Launch) -> list[Target]:
    return [
        Settings(_folder(scope, root) / "hooks.json", Json(), (Hooks(hooks(launch)),)),
        Settings(_folder(scope, root) / "config.toml", Toml(), (Server(("mcp_servers",), server(launch)),)),
    ]


def _config(root: Path, *keys: str) -> dict[str, Any]:
    table = setting(_folder(Scope.USER, root) / "config.toml", Toml(), *keys)
    return table if isinstance(table, dict) else {}


def _has_plugin(root: Path) -> bool:
    plugins = _config(root, "plugins")
    return any(name.startswith(f"{NAME}@") and value_at(plugins, (name, "enabled")) for name in plugins)


def _obstacles(root: Path) -> list[Obstacle]:
    if _config(root, "features").get("hooks") is False:
        return [Obstacle("all hooks are turned off", "run `codex features enable hooks`")]
    states = _config(root, "hooks", "state")
    trusted = {
        key for key in states if value_at(states, (key, "trusted_hash")) and states[key].get("enabled") is not False
    }
    reviews = [
        f"{file}:{re.sub(r'(?<!^)(?=[A-Z])', '_', str(event)).lower()}:{group}:{handler}" in trusted
        for file in (_folder(scope, root).resolve() / "hooks.json" for scope in Scope)
        for _, event, group, _, handler in (path for path in hooks_in(file, Json()) if len(path) == 5)
    ]
    is_trusted = all(reviews) if reviews else any(key.startswith(f"{NAME}@") for key in trusted)
    return [] if is_trusted else [Obstacle("Codex has not been told to trust the hook, and skips it", _REVIEW)]


HOST = Host(
    "codex",
    "Codex",
    (Scope.USER, Scope.PROJECT),
    _targets,
    f"Codex skips hooks until they are reviewed: {_REVIEW}.",
    _has_plugin,
    _obstacles,
)
