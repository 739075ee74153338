"""Writes each host's plugin package, and a portable one, into a folder."""

import shlex
from pathlib import Path
from posixpath import normpath

from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.descriptor import Machine, PluginPackage
from graphlin.core.hosts.launch import MANIFEST, NAME, Launch
from graphlin.install.documents import file_text
from graphlin.install.machine import LocalMachine, this_installation
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project

_SCHEMAS = "https://agent-plugins.org/schemas/1.0.0"
_PORTABLE_USAGE = "{0}/portable holds the skills and the MCP server, in the Agent Plugins format"
_SIGN_OF_OUR_FOLDER = "portable/skills/open-map/SKILL.md"


def write_packages(project: Project, folder: Path, *, shareable: bool) -> str:
    """Write Graphlin's plugin for each coding agent below `folder`, and return lines that say how to install each."""
    launch, machine = Launch() if shareable else this_installation(project), LocalMachine(project)
    packages = {host.title: host.package for host in HOSTS.values() if host.package}
    packages["Others"] = PluginPackage("portable", _portable, _PORTABLE_USAGE)
    skills = {f"skills/{skill.name}/SKILL.md": skill.text for skill in machine.skills()}
    try:
        if folder.exists() and any(folder.iterdir()) and not (folder / _SIGN_OF_OUR_FOLDER).exists():
            raise UserError(f"{folder} holds other files; give a new or empty folder")
        for package in packages.values():
            for path, content in {**package.files(launch, machine), **skills}.items():
                file = folder / normpath(f"{package.folder}/{path}")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(file_text(path, content), encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {error.filename} ({error.strerror}); give another folder") from None
    quoted = shlex.quote(str(folder))
    return "\n".join(f"  {title:<12} {package.usage.format(quoted)}" for title, package in packages.items())


def _portable(launch: Launch, machine: Machine) -> dict[str, object]:
    # The format has no hooks, takes no path to a command, and starts the command in the package's own folder.
    server = {"type": "stdio", **launch.server(), "command": NAME, "args": ["mcp", "--no-project"]}
    return {
        "plugin.json": {"$schema": f"{_SCHEMAS}/plugin.schema.json", **MANIFEST},
        "mcp.json": {"$schema": f"{_SCHEMAS}/mcp.schema.json", "mcpServers": {NAME: server}},
    }
