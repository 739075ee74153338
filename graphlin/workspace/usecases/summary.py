"""Questions about the map as a whole: its size, what it leaves out, and its history. None loads the graph."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from graphlin.core.answers.status import MapSummary
from graphlin.core.config import CONFIG_FILE, Config
from graphlin.model.artifact import ReadOutcome
from graphlin.model.coverage import Coverage, FileGaps
from graphlin.store.journal import RevisionRecord
from graphlin.workspace.usecases import NoParams, PathParams, Question, View
from graphlin.worktree.listing import Listing, lies_within
from graphlin.worktree.project import printable


@frozen
class CoverageReport:
    """What the map leaves out, in sum and file by file."""

    summary: Coverage
    files: Mapping[str, FileGaps]
    unavailable: Sequence[str]


@frozen
class History:
    """The stored revisions of the graph, which the viewer can go back to."""

    oldest: int
    revision: int
    revisions: Sequence[RevisionRecord]


def _coverage(view: View, params: PathParams) -> CoverageReport:
    scope, none = params.path.strip("/"), FileGaps()
    known_gaps = {**view.state.gaps, **dict.fromkeys(_excluded(view), FileGaps(f"excluded by {CONFIG_FILE}"))}
    paths = [path for path in sorted({*view.artifacts, *known_gaps}) if not scope or lies_within(path, (scope,))]
    return CoverageReport(
        view.state.coverage,
        {path: gaps for path in paths if (gaps := known_gaps.get(path, none)) != none},
        [path for path in paths if (known := view.artifacts.get(path)) and known.outcome is ReadOutcome.UNAVAILABLE],
    )


def _excluded(view: View) -> list[str]:
    """List the source files that `exclude` takes out of the project."""
    if not view.config.exclude:
        return []
    from graphlin.core.pipeline.extraction import Interest, interest  # Takes 40 ms to import.

    listing, everything = Listing(view.project, view.config), Listing(view.project, Config()).files()
    return [printable(path) for path in everything if listing.is_excluded(path) and interest(path) is Interest.CONTENT]


def _history(view: View, params: NoParams) -> History:
    return History(view.store.journal.oldest(), view.revision, view.store.journal.entries())


SUMMARY = Question("summary", NoParams, MapSummary, lambda view, params: view.state.map_summary())
COVERAGE = Question("coverage", PathParams, CoverageReport, _coverage)
HISTORY = Question("history", NoParams, History, _history)
