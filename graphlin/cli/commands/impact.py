"""List all that depends on a node, nearest first, and the tests that reach it"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._listing import SELECTOR_HELP, add_listing_options, count, from_root, print_answer
from graphlin.daemon.client import start_refresh
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("selector", metavar="SELECTOR", help=SELECTOR_HELP)
    parser.add_argument("--depth", type=count, metavar="N", help="stop at this distance (default: follow every step)")
    add_listing_options(parser, limit=15)


def run(project: Project, args: Namespace) -> None:
    refresh = start_refresh(project)
    # These take 100 ms to import, which pass while the daemon looks at the files.
    from graphlin.cli.asking import ask
    from graphlin.core.render.queries import impact_text
    from graphlin.workspace.usecases.queries import IMPACT, ImpactParams

    impact = ask(project, IMPACT, ImpactParams(from_root(project, args.selector), args.depth), refresh)
    print_answer(args, impact, lambda answer: impact_text(answer, args.limit))
