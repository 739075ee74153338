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
    from graphlin.core.render.queries import found_text, impact_text, shown_text
    from graphlin.workspace.usecases.queries import FIND, IMPACT, SHOW, FindParams, ImpactParams, ShowParams

    if args.command == "show":
        shown = ask(project, SHOW, ShowParams(_from_root(project, args.selector)), refresh)
        print_answer(args, shown, lambda answer: shown_text(answer, args.limit))
    elif args.command == "impact":
        affected = ask(project, IMPACT, ImpactParams(_from_root(project, args.selector), args.depth), refresh)
        print_answer(args, affected, lambda answer: impact_text(answer, args.limit))
    else:
        found = ask(project, FIND, FindParams(args.text, args.kind, args.limit), refresh)
        print_answer(args, found, found_text)
        if not found.nodes:
            say(f"Nothing on the map matches {args.text!r}")


def _from_root(project: Project, selector: str) -> str:
    """Rewrite a selector that is an absolute path, or one from the current folder, to start at the project's root."""
    path = re.sub(r":[0-9]+$", "", selector)
    if "/" in path and os.path.exists(path) and (real := Path(os.path.realpath(path))).is_relative_to(project.root):
        selector = f"./{real.relative_to(project.root)}{selector[len(path) :]}"
    return printable(selector)


_FORMS = "a node id, KIND:NAME or path:GLOB, such as table:votes or 'function:User.*'; or a name, a file or FILE:LINE"
_SELECTOR = option("selector", metavar="SELECTOR", help=_FORMS)
_TEXT = option("text", metavar="TEXT", type=printable, help="in any case; a glob or a selector works too")
_KIND = option("--kind", help="only nodes of this kind, such as function, route or table")
_DEPTH = option("--depth", type=count, metavar="N", help="stop at this distance (default: follow every step)")

find = Command("Search the map by any part of a name or path", [_TEXT, _KIND, *listing_options()], _look_up)
show = Command("Print a node with its edges and their evidence", [_SELECTOR, *listing_options()], _look_up)
impact = Command(
    "List all that depends on a node, nearest first, and the tests that reach it",
    [_SELECTOR, _DEPTH, *listing_options(limit=15)],
    _look_up,
)
