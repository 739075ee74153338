"""Reads the project's `ROADMAP.md`, and checks its form and whether it has kept up with git's history."""

from graphlin.core.govern.roadmap import ROADMAP_FILE, Fault, Roadmap, parse_roadmap, staleness
from graphlin.core.govern.rules import Severity
from graphlin.core.govern.violations import Violation
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES
from graphlin.model.graph import Evidence
from graphlin.workspace.redaction import redacted_text
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.git import run_git
from graphlin.worktree.revision import committed_file

_DAY_S = 24 * 60 * 60
_REASON = "Agents are steered by its Now, Next and Later lists"


def read_roadmap(view: WorkspaceView) -> Roadmap | None:
    text = view.text(ROADMAP_FILE)
    return parse_roadmap(text.decode()) if text else None


def roadmap_violations(view: WorkspaceView, severity: Severity, base: str | None) -> list[Violation]:
    """List what is wrong with `ROADMAP.md`. Given a `base` commit, only faults added since then count as new."""
    roadmap = read_roadmap(view) if severity is not Severity.OFF else None
    if roadmap is None:
        return []
    earlier = parse_roadmap(_text_at(view, base).decode()) if base else None
    known = {fault.message for fault in earlier.faults} if earlier else set()
    faults = {fault: fault.message not in known for fault in roadmap.faults}
    if stale := _staleness(view):
        faults[stale] = base is None

    def violation(fault: Fault, is_new: bool) -> Violation:
        evidence = (Evidence(ROADMAP_FILE, fault.line, fault.line),)
        message = f"{ROADMAP_FILE} {fault.message}"
        return Violation("roadmap", severity, message, _REASON, message.partition(":")[0], evidence, is_new)

    return [violation(fault, is_new) for fault, is_new in faults.items()]


def _staleness(view: WorkspaceView) -> Fault | None:
    def log(*arguments: str) -> list[str]:
        return (run_git(view.project.root, "rev-list", "--timestamp", *arguments) or b"").decode().split()

    if _text_at(view, "HEAD") != view.text(ROADMAP_FILE) or not (last := log("-1", "HEAD", "--", ROADMAP_FILE)):
        return None
    times = [int(time) for time in log("--no-merges", f"{last[1]}..HEAD", "--", ".")[::2]]
    return staleness(len(times), max(0, max(times, default=0) - int(last[0])) // _DAY_S)


def _text_at(view: WorkspaceView, commit: str) -> bytes:
    return redacted_text(ROADMAP_FILE, committed_file(view.project.root, commit, ROADMAP_FILE)[:MAX_FILE_BYTES])
