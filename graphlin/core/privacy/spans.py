"""Replaces strings by their positions in a file, so that they can be stored without storing their text."""

import re
from collections.abc import Iterable, Sequence

from graphlin.core.privacy.masking import MARK

Span = tuple[int, ...]
"""Where one string is: the start and end of each of its pieces. Escapes and joined literals make several."""

_ALPHABET = b'\\"\\\\\\n\\t\\r' + bytes(range(256))
"""Stands after the end of every text, for JSON's escapes and for characters that the file writes in another way."""
_ESCAPE = re.compile(rb'(\\["\\ntr])')
_NEARBY = 300
_MAX_SEARCHED_BYTES = 2_000_000_000
_DIGEST_BYTES = 8


class TooCostly(Exception):
    """Raised when finding a file's strings in it would take more than a second or so."""


def spans_of(strings: Iterable[bytes], text: bytes) -> list[Span]:
    """Find each string in the text. It is quickest if they come in about the order in which they are written."""
    size, whole = len(text), text + _ALPHABET
    last = searched = 0

    def span(string: bytes) -> Span:
        nonlocal last, searched
        if searched > _MAX_SEARCHED_BYTES:
            raise TooCostly
        begin = max(0, last - _NEARBY)
        start = text.find(string, begin)
        if start < 0:
            start, searched = whole.find(string), searched + 2 * size
        if start >= 0:
            searched += abs(start - begin)
            last = start if start < size else last
            return start, start + len(string)
        pieces = _ESCAPE.split(string)
        if len(pieces) == 1:
            return span(string[: len(string) // 2]) + span(string[len(string) // 2 :])
        return tuple(at for place, piece in enumerate(pieces) for at in (escape if place % 2 else span)(piece))

    def escape(piece: bytes) -> Span:
        return (start := size + _ALPHABET.index(piece)), start + len(piece)

    return list(map(span, strings))


def strings_at(spans: Iterable[Span], text: bytes) -> list[bytes]:
    size = len(text)

    def joined(span: Span) -> bytes:
        pieces = zip(span[::2], span[1::2], strict=True)
        return b"".join(text[a:b] + _ALPHABET[max(a - size, 0) : max(b - size, 0)] for a, b in pieces)

    return [text[span[0] : span[1]] if len(span) == 2 and span[1] <= size else joined(span) for span in spans]


def line_shapes(text: bytes) -> list[int]:
    """Give the length of each line with and then without its indentation, which a line's hash does not cover."""
    return [length for line in text.split(b"\n") for length in (len(line), len(line.lstrip()))]


def surviving_text(digests: bytes, shapes: Sequence[int], later: bytes, later_digests: bytes) -> bytes:
    """Rebuild a text that is gone from its lines' hashes and shapes, and a later version. Lost lines become NULs."""

    def lines(digests: bytes, shapes: Sequence[int]) -> Iterable[tuple[bytes, int, int]]:
        hashes = (digests[start : start + _DIGEST_BYTES] for start in range(0, len(digests), _DIGEST_BYTES))
        return zip(hashes, shapes[::2], shapes[1::2], strict=False)

    # The hashes cover redacted lines, so one with the mark in it may have held anything.
    known = zip(lines(later_digests, line_shapes(later)), later.split(b"\n"), strict=True)
    kept = {key: line for key, line in known if MARK.encode() not in line}
    return b"\n".join(kept.get(key) or bytes(key[1]) for key in lines(digests, shapes))
