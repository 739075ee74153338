"""Claude Code."""

from pathlib import Path
from typing import Any

from graphlin.core.activity.hosts.claude import HOOKS
from graphlin.install.documents import Json
from graphlin.install.files import setting
from graphlin.install.launch import NAME, Launch
from graphlin.install.targets import Hooks, Host, Obstacle, Scope, Server, Settings, Target, home_folder, hooks_in
from graphlin.worktree.git import run_git


def hooks(launch: Launch) -> dict[str, list[Any]]:
    return launch.hooks("claude", HOOKS)


def _targets(scope: Scope, root: Path, launch: Launch) -> list[Target]:
    table = ("mcpServers",) if scope is Scope.USER else ("projects", str(_main_checkout(root)), "mcpServers")
    server = Server(table, {"type": "stdio", **launch.server()})
    return [
        Settings(_settings_files(root)[0 if scope is Scope.USER else -1], Json(), (Hooks(hooks(launch)),)),
        Settings(home_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json", Json(), (server,)),
    ]


def _main_checkout(root: Path) -> Path:
    """Its local settings and its entry in `.claude.json` serve every worktree of the repository."""
    common = run_git(root, "rev-parse", "--path-format=absolute", "--git-common-dir")
    folder = Path(common.decode(errors="surrogateescape").removesuffix("\n")) if common else root
    return folder.parent if folder.name == ".git" else root


def _settings_files(root: Path) -> list[Path]:
    """Each overrides those before it."""
    user = home_folder("CLAUDE_CONFIG_DIR", ".claude")
    return [user / "settings.json", root / ".claude/settings.json", root / ".claude/settings.local.json"]


def _has_hook_elsewhere(root: Path) -> bool:
    if hooks_in(_settings_files(_main_checkout(root))[-1], Json()):
        return True
    enabled: dict[str, Any] = {}
    for file in _settings_files(root):
        enabled |= plugins if isinstance(plugins := setting(file, Json(), "enabledPlugins"), dict) else {}
    return any(on and name.startswith(f"{NAME}@") for name, on in enabled.items())


def _obstacles(root: Path) -> list[Obstacle]:
    for file in reversed(_settings_files(root)):
        if (disabled := setting(file, Json(), "disableAllHooks")) is not None:
            return [Obstacle("all hooks are turned off", f"remove `disableAllHooks` from {file}")] if disabled else []
    return []


HOST = Host(
    "claude",
    "Claude Code",
    (Scope.PROJECT, Scope.USER),
    _targets,
    "Start a new Claude Code session here, and trust the folder if it asks.",
    _has_hook_elsewhere,
    _obstacles,
)
