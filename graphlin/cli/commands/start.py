"""Start watching this project and open its map

Runs until Ctrl-C, unless --background is given. If the project's daemon is running already, that one is used.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from graphlin.cli.browser import show_map
from graphlin.cli.output import say
from graphlin.daemon.client import Client, DaemonGone
from graphlin.daemon.launch import ensure_daemon, reach
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--background", action="store_true", help="detach, and return once the daemon answers")
    parser.add_argument("--no-open", action="store_true", help="print a link instead of opening a browser")
    parser.add_argument("--port", type=_port, help="listen on this loopback port (default: the last one, or any)")
    parser.add_argument(
        "--idle-exit", type=_seconds, metavar="SECONDS", help="exit after this long without a hook, request or browser"
    )


def run(project: Project, args: Namespace) -> None:
    def greet(client: Client, how_to_stop: str) -> None:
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


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise ArgumentTypeError("give a number of seconds")


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 1 << 16):
        raise ArgumentTypeError("give a number from 1 to 65535")
    return int(text)
