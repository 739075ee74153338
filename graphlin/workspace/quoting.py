"""Quotes source lines in answers, so that an agent need not open each file that an answer cites."""

from collections.abc import Iterable
from itertools import groupby
from textwrap import dedent

from attrs import evolve

from graphlin.core.queries.results import Shown, SourceLine
from graphlin.model.graph import Evidence, Kind
from graphlin.workspace.view import WorkspaceView

_MAX_LENGTH = 160
_MARGIN = 40
_MAX_OWN_LINES = 40
_MAX_QUOTED_EDGES = 60


def quoted(view: WorkspaceView, evidence: Iterable[Evidence], most: int = 1) -> list[SourceLine]:
    """Give the first `most` lines of each piece of evidence, redacted, unless a privacy switch hides them."""
    found: dict[SourceLine, None] = {}
    for _, cited in groupby(sorted(evidence, key=lambda item: item.path), lambda item: item.path):
        for excerpt in view.excerpts(list(cited)):
            for number, text in enumerate(excerpt.lines[:most], excerpt.first_line or 1):
                found[SourceLine(excerpt.path, number, shortened(text))] = None
    return list(found)


def with_source(view: WorkspaceView, shown: Shown) -> Shown:
    """Add to an answer of `show` the start of each node's own text, and the line that each edge cites."""
    most = _MAX_OWN_LINES // len(shown.matches)
    matches = [
        evolve(match, source=_own_lines(view, match.node.evidence[0], most))
        if match.node.evidence and match.node.kind is not Kind.MODULE
        else match
        for match in shown.matches
    ]
    links = (link for match in matches for link in (*match.incoming, *match.outgoing))
    cited = [item for link in sorted(links, key=lambda link: link.source.test) for item in link.edge.evidence[:1]]
    return evolve(shown, matches=matches, lines=quoted(view, cited[:_MAX_QUOTED_EDGES]))


def _own_lines(view: WorkspaceView, evidence: Evidence, most: int) -> list[SourceLine]:
    excerpt = view.excerpt(evidence)
    lines = dedent("\n".join(excerpt.lines[:most])).split("\n") if excerpt.lines else []
    return [SourceLine(excerpt.path, at, _cut(text)) for at, text in enumerate(lines, excerpt.first_line or 1)]


def shortened(line: str, around: int = 0) -> str:
    """Cut a long line, keeping the text at the offset `around`."""
    return _cut(line.strip() if around < _MAX_LENGTH - _MARGIN else f"…{line[around - _MARGIN :].rstrip()}")


def _cut(line: str) -> str:
    return line if len(line) <= _MAX_LENGTH else f"{line[:_MAX_LENGTH]}…"
