"""Print a node with its edges and their evidence"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._listing import SELECTOR_HELP, add_listing_options, print_answer
from graphlin.core.render.queries import shown_text
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("selector", metavar="SELECTOR", help=SELECTOR_HELP)
    add_listing_options(parser)


def run(project: Project, args: Namespace) -> None:
    print_answer(project, args, "show", {"selector": args.selector}, lambda shown: shown_text(shown, args.limit))
