"""The table of commands. Only the module of the command that runs is imported, so that each starts quickly."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from typing import Protocol

from graphlin.worktree.project import Project

COMMANDS = {
    "start": "Watch this project and open its map",
    "status": "Say whether the daemon is running",
    "stop": "Stop the daemon",
    "open": "Open the map in a browser",
    "scan": "Bring the stored graph up to date",
    "export": "Print the graph as JSON, a diagram or a page",
    "policy": "Show or set a privacy switch",
    "find": "Search the map by name or path",
    "show": "Print a node with its edges and their evidence",
    "impact": "List all that depends on a node",
    "diff": "Say what has changed in the architecture since a git ref",
    "check": "Check the rules in graphlin.toml",
    "mcp": "Serve the map to a coding agent",
    "import": "Take in recorded facts",
    "task": "List, verify, approve or reject tasks",
    "gate": "Send an agent back while a rule is broken or a task unverified",
    "install": "Connect a coding agent",
    "uninstall": "Disconnect a coding agent",
    "package": "Write the plugin packages for coding agents",
    "doctor": "Say why nothing is showing",
    "classify": "Ask the classifier about the calls that parsing left open",
    "eval": "Measure the classifier on labelled cases",
    "demo": "Watch a scripted agent build a small system",
    "bench": "Time the native reducer against its Python reference",
}
"""Each command's name, which is also its module's, and its line in `graphlin --help`."""


class Command(Protocol):
    """The module of one command. Its docstring is the command's own help."""

    def configure(self, parser: ArgumentParser) -> None:
        """Add the command's options."""

    def run(self, project: Project, args: Namespace) -> int | None:
        """Do the work, and give the exit status. None means 0."""


def load_command(name: str) -> Command:
    return import_module(f"{__name__}.{name}")
