"""Each host's native package, generated from one source."""

import json
from collections.abc import Mapping

from graphlin.install.hosts import claude, codex, gemini, hermes
from graphlin.install.launch import NAME, Launch
from graphlin.install.source import MANIFEST, skills

_AUTHOR = {"name": "Graphlin"}
_SCHEMAS = "https://agent-plugins.org/schemas/1.0.0"

Files = Mapping[str, object]
"""Text, or a value to be written as JSON, by path."""


def packages(launch: Launch) -> dict[str, str]:
    """The text of every file, by its path below the output folder."""
    folders = {
        "": _marketplace(),
        "plugin/": _with_skills(_plugin(launch)),
        "gemini/": _with_skills(_gemini_extension(launch)),
        f"hermes/{NAME}/": _with_skills(hermes.plugin(launch)),
        "portable/": _with_skills(_portable(launch)),
    }
    return {
        folder + path: content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        for folder, files in folders.items()
        for path, content in files.items()
    }


def _with_skills(files: Files) -> Files:
    return {**files, **{f"skills/{skill.name}/SKILL.md": skill.text for skill in skills()}}


def _marketplace() -> Files:
    """Codex reads Claude Code's marketplace too."""
    listing = {"name": NAME, "owner": _AUTHOR, "description": MANIFEST["description"]}
    return {".claude-plugin/marketplace.json": {**listing, "plugins": [{"name": NAME, "source": "./plugin"}]}}


def _plugin(launch: Launch) -> Files:
    """One folder with a manifest for each host, so that each one's hook says which host it is."""
    return {
        ".claude-plugin/plugin.json": {**MANIFEST, "author": _AUTHOR},
        "hooks/hooks.json": {"hooks": claude.hooks(launch)},
        ".mcp.json": {"mcpServers": {NAME: launch.server()}},
        ".codex-plugin/plugin.json": {**MANIFEST, "hooks": "./codex/hooks.json", "mcpServers": "./codex/mcp.json"},
        "codex/hooks.json": {"hooks": codex.hooks(launch)},
        "codex/mcp.json": {"mcpServers": {NAME: codex.server(launch)}},
    }


def _gemini_extension(launch: Launch) -> Files:
    commands = {
        f"commands/{NAME}/{skill.name}.toml": (
            f"description = {json.dumps(skill.description)}\nprompt = {json.dumps(skill.instructions)}\n"
        )
        for skill in skills()
    }
    return {
        "gemini-extension.json": {**MANIFEST, "mcpServers": {NAME: launch.server()}},
        "hooks/hooks.json": {"hooks": gemini.hooks(launch)},
        **commands,
    }


def _portable(launch: Launch) -> Files:
    """The Agent Plugins format. It has no hooks, takes no path to a command, and starts that in its own folder."""
    server = {"type": "stdio", **launch.server(), "command": NAME, "args": ["mcp", "--no-project"]}
    return {
        "plugin.json": {"$schema": f"{_SCHEMAS}/plugin.schema.json", **MANIFEST},
        "mcp.json": {"$schema": f"{_SCHEMAS}/mcp.schema.json", "mcpServers": {NAME: server}},
    }
