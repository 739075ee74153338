"""The `scan` command, which brings the stored graph up to date with the project's files and prints a summary."""

from argparse import Namespace
from collections.abc import Iterator

from graphlin.cli.asking import ask
from graphlin.cli.commands import command, flag
from graphlin.cli.output import emit, emit_json
from graphlin.core.render.status import summary_lines
from graphlin.model.wire import converter
from graphlin.workspace.usecases import NoParams, PathParams
from graphlin.workspace.usecases.summary import COVERAGE, SUMMARY, CoverageReport
from graphlin.worktree.project import Project


@command(
    flag("--json", "print the summary as JSON"),
    flag("--gaps", "also list each file that the map does not fully explain"),
)
def scan(project: Project, args: Namespace) -> None:
    """Bring the stored graph up to date and print a summary"""
    summary = ask(project, SUMMARY, NoParams())
    gaps = ask(project, COVERAGE, PathParams()) if args.gaps else None
    if args.json:
        extra = {"gaps": gaps.files, "unavailable": gaps.unavailable} if gaps else {}
        emit_json(converter.unstructure(summary) | extra)
    else:
        emit("\n".join((*(_gap_lines(gaps) if gaps else ()), *summary_lines(summary))))


def _gap_lines(coverage: CoverageReport) -> Iterator[str]:
    for path in coverage.unavailable:
        yield f"{path}: unreadable"
    for path, gaps in coverage.files.items():
        if gaps.skipped:
            yield f"{path}: skipped ({gaps.skipped})"
        if gaps.unparsed:
            yield f"{path}: not parsed ({gaps.unparsed})"
        if gaps.damaged_lines:
            yield f"{path}:{gaps.damaged_lines[0]}: syntax error"
        for limit in gaps.limits:
            yield f"{path}: limit reached ({limit})"
        if gaps.unresolved_imports:
            yield f"{path}: unresolved imports: {', '.join(gaps.unresolved_imports)}"
