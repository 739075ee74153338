"""Writes the map's size and gaps, and the daemon's problems, as text."""

from collections.abc import Iterable, Iterator

from graphlin.core.answers.status import DaemonStatus, MapSummary
from graphlin.core.render.phrases import counted


def summary_lines(summary: MapSummary) -> Iterator[str]:
    coverage = summary.coverage
    size = (counted(coverage.files, "file"), counted(summary.nodes, "node"), counted(summary.edges, "edge"))
    yield f"Revision {summary.revision}: {', '.join(size)}"
    if summary.entry_points:
        yield "Entry points: " + ", ".join(counted(count, kind) for kind, count in summary.entry_points.items())
    by_reason = {"Skipped": coverage.skipped, "Not parsed": coverage.unparsed, "Limits reached": coverage.limited}
    for title, reasons in by_reason.items():
        if reasons:
            yield f"{title}: " + ", ".join(f"{counted(count, 'file')} ({reason})" for reason, count in reasons.items())
    if coverage.damaged:
        yield f"Syntax errors: {counted(coverage.damaged, 'file')}"
    if coverage.unavailable:
        yield f"Unreadable: {counted(coverage.unavailable, 'file')}"
    unresolved = counted(coverage.unresolved_imports, "import"), counted(coverage.unresolved_calls, "call")
    yield f"Unresolved: {', '.join(unresolved)}"


def trouble_lines(status: DaemonStatus, rule_notes: Iterable[str]) -> Iterator[str]:
    if progress := status.progress:
        yield f"Scanning: {progress.stage}, {progress.done:,} of {progress.total:,} files"
    if status.watch_problem:
        yield f"Polling for changes, since the system gives no notifications: {status.watch_problem}"
    if status.problem:
        yield f"Problem: the map is not live. {status.problem}"
    yield from (f"Problem: {fault}" for fault in status.config_faults)
    yield from (f"Note on the rules: {note}" for note in rule_notes)
    if status.verifying:
        yield f"Running the checks of {', '.join(status.verifying)}"
    if (classifier := status.classifier).state != "off":
        yield ". ".join(filter(None, (f"Classifier: {classifier.state}", classifier.message)))
