"""The commands that start and stop the daemon, and open its map."""

import math
from argparse import Namespace
from contextlib import suppress

from graphlin.cli.commands import command, flag, number, option
from graphlin.cli.output import emit, say, say_notes
from graphlin.daemon.browser import open_browser
from graphlin.daemon.client import Client, DaemonGone
from graphlin.daemon.launch import ensure_daemon, reach, stop_daemon
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project

_SECONDS = number(float, 0, math.inf, "a number of seconds")
_PORT = number(int, 1, 65535, "a number from 1 to 65535")


@command(
    flag("--background", "detach, and return once the daemon answers"),
    flag("--no-open", "print a link instead of opening a browser"),
    option("--port", type=_PORT, help="listen on this loopback port (default: the last one, or any)"),
    option(
        "--idle-exit", type=_SECONDS, metavar="SECONDS", help="exit after this long without a hook, request or browser"
    ),
)
def start(project: Project, args: Namespace) -> None:
    """Start watching this project and open its map

    Runs until Ctrl-C, unless --background is given. If the project's daemon is running already, that one is used.
    """

    def greet(client: Client, how_to_stop: str) -> None:
        say_notes(project)
        say(f"Watching {project.root} at {client.address}. {how_to_stop}")
        show_map(client, in_browser=not args.no_open)

    def greet_in_foreground(client: Client) -> None:
        with suppress(DaemonGone, OSError):
            greet(client, "Ctrl-C stops it.")

    way = ensure_daemon(project, port=args.port, idle_exit_s=args.idle_exit) if args.background else reach(project)
    if not isinstance(way, Client):
        from graphlin.daemon.main import serve  # Takes a second to import, with Trio and Quart.

        serve(project, way, args.port, args.idle_exit, greet_in_foreground)
    if args.port not in (None, way.port):
        raise UserError(f"The daemon is running on port {way.port}; run `graphlin stop` first")
    if not args.idle_exit:
        way.request("/api/stay", {})
    greet(way, "`graphlin stop` stops it.")


@command()
def stop(project: Project, args: Namespace) -> None:
    """Stop this project's daemon"""
    say("Stopped." if stop_daemon(project) else "No daemon is running for this project.")


@command(flag("--print", "print a one-use link instead"))
def open_map(project: Project, args: Namespace) -> None:
    """Open the map in a browser

    Starts the daemon in the background if it is not running.
    """
    client = ensure_daemon(project)
    if args.print:
        emit(client.link())
    else:
        show_map(client, in_browser=True)


def show_map(client: Client, *, in_browser: bool) -> None:
    """Open the map in a browser or, failing that, print a link to it."""
    if in_browser and open_browser(client):
        say("The map is open in your browser.")
    else:
        say("Open the map with this link, which works once:")
        emit(client.link())
