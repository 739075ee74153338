"""Open the map in a browser

Starts the daemon in the background if it is not running.
"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.browser import show_map
from graphlin.cli.output import emit
from graphlin.daemon.launch import ensure_daemon
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--print", action="store_true", help="print a one-use link instead")


def run(project: Project, args: Namespace) -> None:
    client = ensure_daemon(project)
    if args.print:
        emit(client.link())
    else:
        show_map(client, in_browser=True)
