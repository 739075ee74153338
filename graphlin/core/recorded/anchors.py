"""Finds the lines that a recorded fact rests on: at first by the snippet that it quotes, after edits by hashes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, islice
from operator import eq
from typing import NamedTuple, Self

from attrs import evolve

from graphlin.core.privacy import MARK, redact
from graphlin.core.snippets import snippet_hash
from graphlin.model.errors import UserError
from graphlin.model.recorded import Anchor

_WIDTH = 8
_BLANK = bytes(_WIDTH)
_MARGINS = (0, 1, 2, 4, 8, 16, 32)
_NEIGHBOURS = 3
_MAX_GROWTH = 20
MAX_ANCHOR_LINES = 2_000

_MIN_WORD_CHARACTERS = 3
_MAX_PLACES = 1_000
_MAX_TOKENS = 2_000
_ELLIPSIS = re.compile(r"(?:(?://|#|/\*) ?)?(?:\.\.\.|…)(?: ?\*/)?")

Span = tuple[int, int]


class LineHashes:
    """The hash of each line of a file, by which an anchor's lines are found again. Blank lines are ignored."""

    def __init__(self, digests: bytes) -> None:
        self.digests = digests

    @cached_property
    def numbers(self) -> list[int]:
        count = len(self.digests) // _WIDTH
        return [number for number in range(1, count + 1) if self.digest(number) != _BLANK]

    @cached_property
    def _written(self) -> bytes:
        return b"".join(map(self.digest, self.numbers))

    def digest(self, number: int) -> bytes:
        return self.digests[(number - 1) * _WIDTH : number * _WIDTH]

    def hash(self, index: int, length: int, margin: int = 0) -> str:
        return snippet_hash(self._written, max(1, index + 1 - margin), index + length + margin)

    def marks(self, start: int, stop: int) -> list[str]:
        """Short hashes of the written lines in this range of indexes, with empty ones beyond the ends of the file."""
        return [self._written[at * _WIDTH : at * _WIDTH + 4].hex() if at >= 0 else "" for at in range(start, stop)]

    def copies(self, first_line: bytes, length: int, wanted: str) -> list[int]:
        if first_line not in self.digests:
            return []
        starts = (index for index in self._starts(first_line) if index + length <= len(self.numbers))
        return [index for index in starts if self.hash(index, length) == wanted]

    def _starts(self, first_line: bytes) -> Iterator[int]:
        offset = -1
        while (offset := self._written.find(first_line, offset + 1)) >= 0:
            if offset % _WIDTH == 0:
                yield offset // _WIDTH


class Trace(NamedTuple):
    """Hashes and counts that identify the lines quoted by a recorded fact, to find them again after edits move them."""

    first_line: bytes
    """The first line's digest, which makes the search quick."""
    length: int
    copies: int
    """How many times the same lines occurred in their file."""
    rank: int
    """Which of those copies they were."""
    margin: int
    """How many lines on each side it took to tell them from every other copy in the project."""
    surroundings: str
    """The hash of the lines with that margin; empty if no margin was enough."""

    @classmethod
    def parse(cls, text: str) -> Self:
        first_line, length, copies, rank, margin, surroundings = text.split(".")
        return cls(bytes.fromhex(first_line), int(length), int(copies), int(rank), int(margin), surroundings)

    def __str__(self) -> str:
        return ".".join(map(str, (self.first_line.hex(), *self[1:])))

    def fits(self, hashes: LineHashes, index: int) -> bool:
        return hashes.hash(index, self.length, self.margin) == self.surroundings


def make_anchor(path: str, hashes: LineHashes, span: tuple[int, int], project: Mapping[str, LineHashes]) -> Anchor:
    """Makes an anchor, with its hash and fingerprint, on these lines; or on the whole file if they are blank."""
    indexes = [index for index, number in enumerate(hashes.numbers) if span[0] <= number <= span[1]]
    if not indexes:
        return Anchor(path)
    index, length = indexes[0], len(indexes)
    first_line, wanted = hashes.digest(hashes.numbers[index]), hashes.hash(index, length)
    here = hashes.copies(first_line, length, wanted)
    rivals = [(hashes, other) for other in here if other != index]
    others = (each for other, each in project.items() if other != path)
    rivals += ((each, at) for each in others for at in each.copies(first_line, length, wanted))
    trace = Trace(first_line, length, len(here), here.index(index), 0, "")
    for margin in _MARGINS:
        wider = trace._replace(margin=margin, surroundings=hashes.hash(index, length, margin))
        if not any(wider.fits(*rival) for rival in rivals):
            trace = wider
            break
    anchor = _moved(Anchor(path, hash=wanted, trace=str(trace)), path, hashes, index, length)
    return evolve(anchor, around=neighbours_of(anchor, hashes))


def neighbours_of(anchor: Anchor, hashes: LineHashes) -> str:
    start, stop = (
        bisect_left(hashes.numbers, anchor.start_line or 1),
        bisect_right(hashes.numbers, anchor.end_line or 1),
    )
    return ".".join(hashes.marks(start - _NEIGHBOURS, start) + hashes.marks(stop, stop + _NEIGHBOURS))


def follow(anchor: Anchor, home: LineHashes | None, project: Callable[[], Mapping[str, LineHashes]]) -> Anchor | None:
    """Finds where an anchor's lines are now: in their own file, or else in exactly one other. None if edited."""
    assert anchor.hash and anchor.trace
    trace = Trace.parse(anchor.trace)
    if home and (copies := home.copies(trace.first_line, trace.length, anchor.hash)):
        fitting = [index for index in copies if trace.fits(home, index)]
        same_rank = copies[trace.rank : trace.rank + 1] if len(copies) == trace.copies else []
        if found := fitting or same_rank:
            index = min(found, key=lambda index: abs(home.numbers[index] - (anchor.start_line or 1)))
            return _moved(anchor, anchor.path, home, index, trace.length)
    elsewhere = [
        _moved(anchor, path, hashes, index, trace.length)
        for path, hashes in (project().items() if trace.surroundings else ())
        for index in hashes.copies(trace.first_line, trace.length, anchor.hash)
        if trace.fits(hashes, index)
    ]
    return elsewhere[0] if len(elsewhere) == 1 else None


def rewritten_span(anchor: Anchor, hashes: LineHashes) -> Span | None:
    """Finds the lines that stand in the place of an anchor's edited ones, by their neighbours. None if none do."""
    if not (anchor.trace and hashes.numbers):
        return None
    trace, numbers = Trace.parse(anchor.trace), hashes.numbers
    around = anchor.around.split(".") if anchor.around else []

    def above(index: int) -> int:
        is_first = hashes.digest(numbers[index]) == trace.first_line
        return is_first + sum(map(eq, around[:_NEIGHBOURS], hashes.marks(index - _NEIGHBOURS, index)))

    def below(index: int) -> int:
        return sum(map(eq, around[_NEIGHBOURS:], hashes.marks(index, index + _NEIGHBOURS)))

    def fit(index: int) -> tuple[int, int, int]:
        return above(index) + below(index + trace.length), above(index), -abs(numbers[index] - (anchor.start_line or 1))

    start = max(range(len(numbers)), key=fit)
    longest = min(2 * trace.length + _MAX_GROWTH, MAX_ANCHOR_LINES, len(numbers) - start)
    length = max(range(longest + 1), key=lambda length: (below(start + length), -abs(length - trace.length)))
    # For an anchor that never learnt its neighbours, the old line numbers are the last resort.
    is_found = (
        above(start) + below(start + length) > 1 if around else above(start) or numbers[-1] >= (anchor.start_line or 1)
    )
    return (numbers[start], numbers[start + length - 1]) if length and is_found else None


def may_hold(hashes: LineHashes, anchor: Anchor) -> bool:
    return any(place.trace and Trace.parse(place.trace).first_line in hashes.digests for place in anchor.places)


def _moved(anchor: Anchor, path: str, hashes: LineHashes, index: int, length: int) -> Anchor:
    return evolve(anchor, path=path, start_line=hashes.numbers[index], end_line=hashes.numbers[index + length - 1])


class SnippetFinder:
    """Finds the lines of a file that an anchor quotes. White space is ignored, so the quotation may be rewrapped."""

    def __init__(self, text: bytes) -> None:
        lines = [" ".join(line.split()) for line in text.decode(errors="replace").removesuffix("\n").split("\n")]
        self._line_count = len(lines)
        self._ends = list(accumulate(len(line) + bool(line) for line in lines))
        self._words = " ".join(filter(None, lines))

    def lines_of(self, anchor: Anchor) -> Span:
        """The lines that an anchor means: those that it names if its snippet is there, or else where the snippet is."""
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
        if spans := self._spans(snippet) or self._spans(redact(snippet)) or self._spans_with_secrets(snippet):
            return spans
        hint = f", with {MARK} for any secret" if MARK in self._words else ""
        raise UserError(f"the snippet is not in the file; read the lines again and copy them exactly{hint}")

    def _spans(self, snippet: str) -> list[Span]:
        whole = " ".join(snippet.split())
        pieces = [piece.strip() for piece in _ELLIPSIS.split(whole) if piece.strip()]
        found = list(self._places([whole])) or list(self._places(pieces))
        return list(dict.fromkeys((self._line(start), self._line(end - 1)) for start, end in found))

    def _spans_with_secrets(self, snippet: str) -> list[Span]:
        """Find a quotation that has a secret where the file has the mark. Any secret fits, so none is given away."""
        tokens = re.findall(r"\w+|\W", " ".join(snippet.split()))
        if MARK not in self._words or len(tokens) > _MAX_TOKENS:
            return []
        marked = f"(?:{{}}|{MARK}|(?<={MARK}))"
        inner = ((each if each in " \"'`" else marked).format(re.escape(each)) for each in tokens[1:-1])
        last = f"(?:{re.escape(tokens[-1])}|{MARK})" if tokens[-1].isalnum() else re.escape(tokens[-1])
        found = islice(re.finditer(re.escape(tokens[0]) + "".join(inner) + last, self._words), _MAX_PLACES)
        return list(dict.fromkeys((self._line(each.start()), self._line(each.end() - 1)) for each in found))

    def _places(self, pieces: Sequence[str]) -> Iterator[Span]:
        """Yields the start and end offset of each match of a quotation, given as the pieces between its `...` marks."""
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
