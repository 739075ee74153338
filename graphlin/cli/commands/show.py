"""Print a node with its edges and their evidence"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._listing import SELECTOR_HELP, add_listing_options, from_root, print_answer
from graphlin.daemon.client import start_refresh
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("selector", metavar="SELECTOR", help=SELECTOR_HELP)
    add_listing_options(parser)


def run(project: Project, args: Namespace) -> None:
    refresh = start_refresh(project)
    # These take 100 ms to import, which pass while the daemon looks at the files.
    from graphlin.cli.asking import ask
    from graphlin.core.render.queries import shown_text
    from graphlin.workspace.usecases.queries import SHOW, ShowParams

    shown = ask(project, SHOW, ShowParams(from_root(project, args.selector)), refresh)
    print_answer(args, shown, lambda answer: shown_text(answer, args.limit))
