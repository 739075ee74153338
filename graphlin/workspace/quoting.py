"""Quotes source lines in answers, so that an agent need not open each file that an answer cites."""

from collections.abc import Iterable
from itertools import groupby

from graphlin.core.queries.results import SourceLine
from graphlin.model.graph import Evidence
from graphlin.workspace.view import WorkspaceView

_MAX_LENGTH = 160


def quoted(view: WorkspaceView, evidence: Iterable[Evidence], most: int = 1) -> list[SourceLine]:
    """Give the first `most` lines of each piece of evidence, redacted, unless a privacy switch hides them."""
    found: dict[SourceLine, None] = {}
    for _, cited in groupby(sorted(evidence, key=lambda item: item.path), lambda item: item.path):
        for excerpt in view.excerpts(list(cited)):
            for number, text in enumerate(excerpt.lines[:most], excerpt.first_line or 1):
                found[SourceLine(excerpt.path, number, shortened(text))] = None
    return list(found)


def shortened(line: str) -> str:
    line = line.strip()
    return line if len(line) <= _MAX_LENGTH else f"{line[:_MAX_LENGTH]}…"
