"""Check the rules in graphlin.toml, and audit import cycles and orphans"""

import json
from argparse import ArgumentParser, Namespace

from graphlin.cli.asking import ask
from graphlin.cli.commands._listing import add_listing_options, print_answer
from graphlin.core.answers.reviews import CheckReport
from graphlin.core.render.reviews import check_text
from graphlin.core.render.sarif import to_sarif
from graphlin.workspace.usecases.reviews import CHECK, CheckParams
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="fail only on what is new since this git ref")
    add_listing_options(parser, "sarif")


def run(project: Project, args: Namespace) -> int:
    def render(verdict: CheckReport) -> str:
        return json.dumps(to_sarif(verdict), indent=2) if args.format == "sarif" else check_text(verdict, args.limit)

    verdict = ask(project, CHECK, CheckParams(args.base))
    print_answer(args, verdict, render)
    return 0 if verdict.passed else 1
