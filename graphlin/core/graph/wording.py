"""Tells an edit to a definition from what a formatter does to it."""

import re
from collections.abc import Callable
from functools import cache, partial

from graphlin.core.graph.moves import text_hash
from graphlin.core.graph.reader import GraphReader
from graphlin.model.graph import Kind, Node, Validity

Texts = Callable[[str], bytes | None]

# Formatters add and drop white space, continuations, semicolons, trailing commas and brackets around an expression.
_LAYOUT = re.compile(rb"\\\n|[\s;]")
_OPTIONAL = re.compile(rb"(\(\))|,(?=[)\]}>]|$)|[()]")


class Wording:
    def __init__(self, before: GraphReader, old_texts: Texts, after: GraphReader, new_texts: Texts) -> None:
        self._old = partial(_own_words, before, cache(old_texts))
        self._new = partial(_own_words, after, cache(new_texts))

    def differs(self, old: Node, new: Node) -> bool:
        if new.kind not in (Kind.FUNCTION, Kind.CLASS) or new.validity is Validity.STALE:
            return False
        return text_hash(old) != text_hash(new) and self._old(old) != self._new(new)


def _own_words(graph: GraphReader, texts: Texts, node: Node) -> bytes:
    """A class's members answer for their own lines, so their order is no change to it."""
    members = graph.children(node.id) if node.kind is Kind.CLASS else ()
    numbers = _line_numbers(node).difference(*map(_line_numbers, members))
    lines = (texts(node.evidence[0].path) or b"").split(b"\n")
    text = b"\n".join(lines[number - 1] for number in sorted(numbers) if number <= len(lines))
    return _OPTIONAL.sub(rb"\1", _LAYOUT.sub(b"", text)).replace(b"'", b'"')


def _line_numbers(node: Node) -> set[int]:
    spans = ((item.start_line, item.end_line) for item in node.evidence[:1])
    return {number for start, end in spans if start and end for number in range(start, end + 1)}
