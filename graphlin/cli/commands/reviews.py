"""The commands `diff` (how has the architecture changed since a commit?) and `check` (which rules does it break?)."""

import json
from argparse import Namespace
from functools import partial

from graphlin.cli.asking import ask
from graphlin.cli.commands import command, option
from graphlin.cli.listing import listing_options, print_answer
from graphlin.core.answers.reviews import CheckReport
from graphlin.core.render.reviews import check_text, diff_markdown, diff_text, to_sarif
from graphlin.workspace.usecases.reviews import CHECK, DIFF, CheckParams, DiffParams
from graphlin.worktree.project import Project, printable


@command(
    option(
        "base",
        nargs="?",
        default="HEAD",
        metavar="BASE",
        help="a git ref, or main... for where this branch left main (default: HEAD)",
    ),
    option(
        "--view", choices=("all", "system"), default="all", help="everything (default), or services and stores alone"
    ),
    *listing_options("markdown"),
)
def diff(project: Project, args: Namespace) -> None:
    """Say what the worktree has done to the architecture since a git ref"""
    review = ask(project, DIFF, DiffParams(args.base, args.view, graph=args.format == "json"))
    render = partial(diff_markdown, prefix=printable(project.prefix)) if args.format == "markdown" else diff_text
    print_answer(args, review, lambda answer: render(answer, args.limit))


@command(option("--base", metavar="REF", help="fail only on what is new since this git ref"), *listing_options("sarif"))
def check(project: Project, args: Namespace) -> int:
    """Check the rules in graphlin.toml, and audit import cycles and orphans"""

    def render(verdict: CheckReport) -> str:
        if args.format == "sarif":
            return json.dumps(to_sarif(verdict, project.prefix), indent=2)
        return check_text(verdict, args.limit)

    verdict = ask(project, CHECK, CheckParams(args.base))
    print_answer(args, verdict, render)
    return 0 if verdict.passed else 1
