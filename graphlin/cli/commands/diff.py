"""Say what the worktree has done to the architecture since a git ref"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.asking import ask
from graphlin.cli.commands._listing import add_listing_options, print_answer
from graphlin.core.render.reviews import diff_markdown, diff_text
from graphlin.workspace.usecases.reviews import DIFF, DiffParams
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "base",
        nargs="?",
        default="HEAD",
        metavar="BASE",
        help="a git ref, or main... for where this branch left main (default: HEAD)",
    )
    parser.add_argument(
        "--view", choices=("all", "system"), default="all", help="everything (default), or services and stores alone"
    )
    add_listing_options(parser, "markdown")


def run(project: Project, args: Namespace) -> None:
    review = ask(project, DIFF, DiffParams(args.base, args.view, graph=args.format == "json"))
    render = diff_markdown if args.format == "markdown" else diff_text
    print_answer(args, review, lambda answer: render(answer, args.limit))
