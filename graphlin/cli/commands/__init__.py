"""The table of commands. Only the module of the command that runs is imported, so that each starts quickly."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from graphlin.worktree.project import Project

COMMANDS = {
    "start": ("daemon.start", "Watch this project and open its map"),
    "status": ("status.status", "Say whether the daemon is running"),
    "stop": ("daemon.stop", "Stop the daemon"),
    "open": ("daemon.open_map", "Open the map in a browser"),
    "scan": ("scan.scan", "Bring the stored graph up to date"),
    "export": ("documents.export", "Print the graph as JSON, a diagram or a page"),
    "policy": ("policy.policy", "Show or set a privacy switch"),
    "projects": ("projects.projects", "List or clear what is stored for each project"),
    "find": ("queries.find", "Search the map by name or path"),
    "show": ("queries.show", "Print a node with its edges and their evidence"),
    "impact": ("queries.impact", "List all that depends on a node"),
    "trace": ("trace.trace", "Follow a node down to the tables, topics and services that it reaches"),
    "diff": ("reviews.diff", "Say what has changed in the architecture since a git ref"),
    "check": ("reviews.check", "Check the rules in graphlin.toml"),
    "init": ("init.init", "Propose a graphlin.toml from the layering that the code keeps"),
    "mcp": ("mcp.mcp", "Serve the map to a coding agent"),
    "import": ("documents.import_facts", "Take in recorded facts"),
    "facts": ("facts.facts", "List the recorded facts, with their ids"),
    "confirm": ("facts.confirm", "Say that stale facts still hold on today's lines"),
    "forget": ("facts.forget", "Remove recorded facts"),
    "task": ("task.task", "List, verify, approve or reject tasks"),
    "gate": ("gate.gate", "Send an agent back while a rule is broken or a task unverified"),
    "install": ("hosts.install", "Connect a coding agent"),
    "uninstall": ("hosts.uninstall", "Disconnect a coding agent"),
    "package": ("hosts.package", "Write the plugin packages for coding agents"),
    "doctor": ("hosts.doctor", "Say why nothing is showing"),
    "classify": ("classify.classify", "Ask the classifier about the calls that parsing left open"),
    "eval": ("eval.measure", "Measure the classifier on labelled cases"),
    "demo": ("demo.demo", "Watch a scripted agent build a small system"),
    "bench": ("bench.bench", "Time the native reducer against its Python reference"),
}
"""For each command, where it is declared in this package, and its line in `graphlin --help`."""
SCANNING = (
    "start",
    "open",
    "scan",
    "export",
    "find",
    "show",
    "impact",
    "trace",
    "diff",
    "check",
    "init",
    "import",
    "facts",
    "classify",
)
"""The commands with which a user may first scan a folder. Each takes `--yes` for that."""

Option = Callable[[ArgumentParser], object]
Run = Callable[[Project, Namespace], int | None]


class Command(NamedTuple):
    """A command's help, its options, and the function that does its work and gives the exit status (None for 0)."""

    help: str
    options: Sequence[Option]
    run: Run


def command(*options: Option) -> Callable[[Run], Command]:
    """Declare a function to be a command. Its docstring is the help."""
    return lambda run: Command(re.sub(r"(?m)^    ", "", run.__doc__ or ""), options, run)


def option(name: str, **settings: Any) -> Option:
    """Declare a command's option or positional argument. `settings` are those of `ArgumentParser.add_argument`."""
    return lambda parser: parser.add_argument(name, **settings)


def flag(name: str, help: str) -> Option:
    return option(name, action="store_true", help=help)


def number(kind: type[int] | type[float], least: float, most: float, wanted: str) -> Callable[[str], float]:
    """Make the parser of an option that takes a number within bounds. `wanted` describes them in the error."""

    def parse(text: str) -> float:
        with suppress(ValueError):
            if (kind is float or text.isdecimal()) and least <= kind(text) <= most:
                return kind(text)
        raise ArgumentTypeError(f"give {wanted}")

    return parse


def load_command(name: str) -> Command:
    module, _, attribute = COMMANDS[name][0].partition(".")
    declared: Command = getattr(import_module(f"{__name__}.{module}"), attribute)
    return declared
