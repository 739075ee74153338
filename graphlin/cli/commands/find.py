"""Search the map by any part of a name or path"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._listing import add_listing_options, print_answer
from graphlin.cli.output import say
from graphlin.daemon.client import start_refresh
from graphlin.worktree.project import Project, printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", type=printable, help="in any case; a glob or a selector works too")
    parser.add_argument("--kind", help="only nodes of this kind, such as function, route or table")
    add_listing_options(parser)


def run(project: Project, args: Namespace) -> None:
    refresh = start_refresh(project)
    # These take 100 ms to import, which pass while the daemon looks at the files.
    from graphlin.cli.asking import ask
    from graphlin.core.render.queries import found_text
    from graphlin.workspace.usecases.queries import FIND, FindParams

    found = ask(project, FIND, FindParams(args.text, args.kind, args.limit), refresh)
    print_answer(args, found, found_text)
    if not found.nodes:
        say(f"Nothing on the map matches {args.text!r}")
