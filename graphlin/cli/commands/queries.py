"""The commands that search the map (`find`), describe a node (`show`) and list what depends on one (`impact`)."""

import os
import re
from argparse import Namespace
from pathlib import Path

from graphlin.cli.commands import Command, option
from graphlin.cli.listing import count, listing_options, print_answer
from graphlin.cli.output import say
from graphlin.daemon.client import start_refresh
from graphlin.worktree.project import Project, printable


def _look_up(project: Project, args: Namespace) -> None:
    refresh = start_refresh(project)
    # These take 100 ms to import, which pass while the daemon looks at the files.
    from graphlin.cli.asking import ask
    from graphlin.core.render.lookups import found_blocks, impact_blocks, mentions_blocks, shown_blocks
    from graphlin.core.render.sections import text_of_blocks
    from graphlin.workspace.usecases.queries import FIND, IMPACT, SHOW, FindParams, ImpactParams, ShowParams

    if args.command == "show":
        shown = ask(project, SHOW, ShowParams(from_root(project, args.selector), args.source), refresh)
        print_answer(args, shown, lambda answer: text_of_blocks(shown_blocks(answer, args.tests), args.limit))
    elif args.command == "impact":
        affected = ask(project, IMPACT, ImpactParams(from_root(project, args.selector), args.depth), refresh)
        print_answer(
            args, affected, lambda answer: text_of_blocks(impact_blocks(answer, args.tests, args.depth), args.limit)
        )
    else:
        found = ask(project, FIND, FindParams(" ".join(args.text), args.kind, args.limit), refresh)
        print_answer(args, found, lambda answer: text_of_blocks(found_blocks(answer), 0))
        if not found.nodes:
            say(f"Nothing on the map matches {' '.join(args.text)!r}")
            for line in text_of_blocks(mentions_blocks(found), 0).splitlines():
                say(line)


def from_root(project: Project, selector: str) -> str:
    """Rewrite a selector that is an absolute path, or one from the current folder, to start at the project's root."""
    path = re.sub(r":[0-9]+$", "", selector)
    if "/" in path and os.path.exists(path) and (real := Path(os.path.realpath(path))).is_relative_to(project.root):
        selector = f"./{real.relative_to(project.root)}{selector[len(path) :]}"
    return printable(selector)


_FORMS = "a node id, KIND:NAME or path:GLOB, such as table:votes or 'function:User.*'; or a name, a file or FILE:LINE"
SELECTOR = option("selector", metavar="SELECTOR", help=_FORMS)
_TEXT = option(
    "text",
    metavar="TEXT",
    nargs="+",
    type=printable,
    help="words in any order and case; a glob or a selector works too",
)
_KIND = option("--kind", help="only nodes of this kind, such as function, route or table")
_DEPTH = option("--depth", type=count, metavar="N", help="stop at this distance (default: follow every step)")
_TESTS = option("--tests", action="store_true", help="list the tests, rather than count them")
_SOURCE = option("--source", action="store_true", help="quote the node's lines, and the line that each edge cites")

find = Command("Search the map by words of a name or path", [_TEXT, _KIND, *listing_options()], _look_up)
show = Command(
    "Print a node with its edges and their evidence", [SELECTOR, _SOURCE, _TESTS, *listing_options()], _look_up
)
impact = Command(
    "List all that depends on a node, nearest first, and the tests that reach it",
    [SELECTOR, _DEPTH, _TESTS, *listing_options(limit=15)],
    _look_up,
)
