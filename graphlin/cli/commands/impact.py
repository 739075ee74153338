"""List all that depends on a node, nearest first, and the tests that reach it"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._listing import SELECTOR_HELP, add_listing_options, count, from_root, print_answer
from graphlin.core.render.queries import impact_text
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("selector", metavar="SELECTOR", help=SELECTOR_HELP)
    parser.add_argument("--depth", type=count, metavar="N", help="stop at this distance (default: follow every step)")
    add_listing_options(parser, limit=15)


def run(project: Project, args: Namespace) -> None:
    params = {"selector": from_root(project, args.selector), "depth": args.depth}
    print_answer(project, args, "impact", params, lambda impact: impact_text(impact, args.limit))
