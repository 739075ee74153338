"""Finds the lines of a file that hold the snippet which an anchor quotes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from graphlin.core.privacy import MARK, redact
from graphlin.model.errors import UserError
from graphlin.model.recorded import Anchor

MAX_ANCHOR_LINES = 2_000

_MIN_WORD_CHARACTERS = 3
_MAX_PLACES = 1_000
_ELLIPSIS = re.compile(r"(?:(?://|#|/\*) ?)?(?:\.\.\.|…)(?: ?\*/)?")

Span = tuple[int, int]


class SnippetFinder:
    """A redacted file in which to look for snippets. White space is ignored, so a quotation may be wrapped anew."""

    def __init__(self, text: bytes) -> None:
        lines = [" ".join(line.split()) for line in text.decode(errors="replace").removesuffix("\n").split("\n")]
        self._line_count = len(lines)
        self._ends = list(accumulate(len(line) + bool(line) for line in lines))
        self._words = " ".join(filter(None, lines))

    def lines_of(self, anchor: Anchor) -> Span:
        """The anchor's own lines if they hold its snippet, or else the lines where the snippet is."""
        spans = self._quoted(anchor.snippet or "")
        start = anchor.start_line or 0
        end = anchor.end_line or start
        is_sound = 0 < start <= end <= self._line_count
        if is_sound and any(start <= first and last <= end for first, last in spans):
            return _bounded((start, end))
        near = [span for span in spans if span[0] <= end and start <= span[1]] or spans
        if len(near) > 1:
            places = ", ".join(str(first) for first, _ in near[:8])
            raise UserError(f"the snippet stands at lines {places}; give the start_line of the one that you mean")
        return _bounded(near[0])

    def nearest(self, anchor: Anchor) -> Span:
        """The lines of the occurrence of the snippet that is closest to the anchor's start line."""
        spans = self._quoted(anchor.snippet or "")
        return _bounded(min(spans, key=lambda span: abs(span[0] - (anchor.start_line or 1))))

    def _quoted(self, snippet: str) -> list[Span]:
        if len(re.findall(r"\w", snippet)) < _MIN_WORD_CHARACTERS:
            raise UserError("the snippet is too short to check; quote a whole line")
        if spans := self._spans(snippet) or self._spans(redact(snippet)):
            return spans
        hint = f", with {MARK} for any secret" if MARK in self._words else ""
        raise UserError(f"the snippet is not in the file; read the lines again and copy them exactly{hint}")

    def _spans(self, snippet: str) -> list[Span]:
        whole = " ".join(snippet.split())
        pieces = [piece.strip() for piece in _ELLIPSIS.split(whole) if piece.strip()]
        found = list(self._places([whole])) or list(self._places(pieces))
        return list(dict.fromkeys((self._line(start), self._line(end - 1)) for start, end in found))

    def _places(self, pieces: Sequence[str]) -> Iterator[Span]:
        """The offsets at which the pieces occur in order, with any text between them."""
        first, *rest = map(_whole_words, pieces)
        for match in islice(first.finditer(self._words), _MAX_PLACES):
            end = match.end()
            for piece in rest:
                if not (later := piece.search(self._words, end)):
                    return
                end = later.end()
            yield match.start(), end

    def _line(self, offset: int) -> int:
        return bisect_right(self._ends, offset) + 1


def _whole_words(text: str) -> re.Pattern[str]:
    before, after = (r"\b" if re.match(r"\w", edge) else "" for edge in (text[0], text[-1]))
    return re.compile(before + re.escape(text) + after)


def _bounded(span: Span) -> Span:
    if span[1] - span[0] >= MAX_ANCHOR_LINES:
        raise UserError(f"an anchor covers at most {MAX_ANCHOR_LINES:,} lines; cite the part that matters")
    return span
