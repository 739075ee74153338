"""Print a node with its edges and their evidence"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._listing import SELECTOR_HELP, add_listing_options, from_root, print_answer
from graphlin.core.render.queries import shown_text
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("selector", metavar="SELECTOR", help=SELECTOR_HELP)
    add_listing_options(parser)


def run(project: Project, args: Namespace) -> None:
    params = {"selector": from_root(project, args.selector)}
    print_answer(project, args, "show", params, lambda shown: shown_text(shown, args.limit))
