"""Finds the source lines behind a piece of evidence. Lines are given only if they have the evidence's hash."""

from collections.abc import Callable, Iterable
from enum import StrEnum

from attrs import frozen

from graphlin.core.privacy import MARK
from graphlin.core.snippets import digest_lines, snippet_hash
from graphlin.model.graph import Evidence

MAX_LINES = 400
MAX_LINE_LENGTH = 2_000


class ExcerptState(StrEnum):
    """Where the lines of an excerpt were found, or why there are none."""

    CURRENT = "current"
    """The file has these lines where the evidence says."""
    MOVED = "moved"
    """The file has these lines elsewhere."""
    KEPT = "kept"
    """The file no longer has them; they come from a stored copy."""
    CHANGED = "changed"
    MISSING = "missing"
    HIDDEN = "hidden"
    """A privacy switch forbids showing them."""


@frozen
class Excerpt:
    """The redacted source lines behind one piece of evidence."""

    state: ExcerptState
    path: str
    start_line: int | None
    end_line: int | None
    first_line: int | None = None
    """The number of the first of `lines`, which may begin with context and end early."""
    lines: tuple[str, ...] = ()


def bare(evidence: Evidence, state: ExcerptState) -> Excerpt:
    return Excerpt(state, evidence.path, evidence.start_line, evidence.end_line)


def find_excerpt(
    evidence: Evidence,
    text: bytes | None,
    earlier: Iterable[bytes],
    context: int,
    refused: Iterable[Evidence],
    shown: Callable[[bytes, bool], bytes],
) -> Excerpt:
    """Find the lines that evidence cites, in the file's `text` or `earlier` copies. `refused` lines are masked.

    `shown` redacts a text further, and is told whether it is a copy.
    """
    start, end = evidence.start_line, evidence.end_line
    if start is None or end is None or evidence.hash is None:
        return bare(evidence, ExcerptState.MISSING if text is None else ExcerptState.CURRENT)
    if text is not None and (shift := _shift(text, start, end, evidence.hash)) is not None:
        state = ExcerptState.MOVED if shift else ExcerptState.CURRENT
        lines = without(refused, text, shown(text, False))
        return _cut(state, evidence.path, lines, start + shift, end + shift, context)
    for copy in earlier:
        if snippet_hash(digest_lines(copy), start, end) == evidence.hash:
            lines = without(refused, copy, shown(copy, True))
            return _cut(ExcerptState.KEPT, evidence.path, lines, start, end, context)
    return bare(evidence, ExcerptState.MISSING if text is None else ExcerptState.CHANGED)


def _shift(text: bytes, start: int, end: int, wanted: str) -> int | None:
    """Find how far the cited lines have moved in a file, by their hash. Give None if they are no longer there."""
    digests = digest_lines(text)
    if snippet_hash(digests, start, end) == wanted:
        return 0
    shifts = range(1 - start, text.count(b"\n") + 2 - end) if end - start < MAX_LINES else ()
    found = (shift for shift in shifts if snippet_hash(digests, start + shift, end + shift) == wanted)
    return min(found, key=abs, default=None)


def without(refused: Iterable[Evidence], text: bytes, shown: bytes) -> bytes:
    lines = shown.split(b"\n")
    for place in refused:
        start, end = place.start_line or 1, place.end_line or 1
        if (shift := _shift(text, start, end, place.hash or "")) is not None:
            lines[start + shift - 1 : end + shift] = [MARK.encode()] * (end - start + 1)
    return b"\n".join(lines)


def _cut(state: ExcerptState, path: str, text: bytes, start: int, end: int, context: int) -> Excerpt:
    first = max(1, start - context)
    lines = text.removesuffix(b"\n").split(b"\n")[first - 1 : min(end + context, first - 1 + MAX_LINES)]
    shown = (line.decode(errors="replace") for line in lines)
    short = tuple(line if len(line) <= MAX_LINE_LENGTH else line[:MAX_LINE_LENGTH] + "…" for line in shown)
    return Excerpt(state, path, start, end, first, short)
