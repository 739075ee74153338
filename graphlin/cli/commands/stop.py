"""Stop this project's daemon"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.output import say
from graphlin.daemon.launch import stop_daemon
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    """This command has no options."""


def run(project: Project, args: Namespace) -> None:
    say("Stopped." if stop_daemon(project) else "No daemon is running for this project.")
