"""Bring the stored graph up to date and print a summary"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from graphlin.cli.output import emit, emit_json
from graphlin.cli.progress import progress_bar
from graphlin.core.render.status import outline_lines
from graphlin.daemon.access import ask
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument("--gaps", action="store_true", help="also list each file that the map does not fully explain")


def run(project: Project, args: Namespace) -> None:
    with progress_bar() as report:
        outline = ask(project, "summary", report=report)
    gaps = ask(project, "coverage") if args.gaps else None
    if args.json:
        emit_json(outline | ({"gaps": gaps["files"], "unavailable": gaps["unavailable"]} if gaps else {}))
    else:
        emit("\n".join((*(_gap_lines(gaps) if gaps else ()), *outline_lines(outline))))


def _gap_lines(coverage: dict[str, Any]) -> Iterator[str]:
    for path in coverage["unavailable"]:
        yield f"{path}: unreadable"
    for path, gaps in coverage["files"].items():
        if gaps["skipped"]:
            yield f"{path}: skipped ({gaps['skipped']})"
        if gaps["unparsed"]:
            yield f"{path}: not parsed ({gaps['unparsed']})"
        if gaps["damaged_lines"]:
            yield f"{path}:{gaps['damaged_lines'][0]}: syntax error"
        if gaps["unresolved_imports"]:
            yield f"{path}: unresolved imports: {', '.join(gaps['unresolved_imports'])}"
