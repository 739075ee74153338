"""What the map leaves out, in sum and file by file."""

from attrs import frozen

from graphlin.model.artifact import ReadOutcome
from graphlin.model.coverage import FileGaps
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading
from graphlin.worktree.listing import lies_within


@frozen
class _Scope:
    path: str = ""
    """A file or a folder. Empty means the whole project."""


def answer(reading: Reading, params: Params) -> dict[str, object]:
    scope = parse_params(params, _Scope).path.strip("/")
    paths = [path for path in sorted(reading.artifacts) if not scope or lies_within(path, (scope,))]
    none = FileGaps()
    return {
        "summary": reading.coverage,
        "files": {path: gaps for path in paths if (gaps := reading.gaps.get(path, none)) != none},
        "unavailable": [path for path in paths if reading.artifacts[path].outcome is ReadOutcome.UNAVAILABLE],
    }
