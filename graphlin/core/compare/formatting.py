"""Tells a real edit to a function or class from mere reformatting."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from attrs import field, frozen

from graphlin.core.compare.diff import text_hash
from graphlin.core.compare.grouping import Grouping
from graphlin.core.graph.graph import Graph
from graphlin.model.graph import Kind, Node, Validity
from graphlin.model.ids import NodeId

# Formatters add and drop white space, continuations, semicolons, the bar that opens a long union type, trailing commas
# and brackets around an expression.
_LAYOUT = re.compile(rb"\\\n|(?<=[=:,<(])\n\s*\| |[\s;]")
_OPTIONAL = re.compile(rb"(\(\))|,(?=[)\]}>]|$)|[()]")
_KEPT_FILES = 8
"""How many files to cache. Few are needed, since definitions are compared in order of id, and so file by file."""


@frozen
class DiffSide:
    """One side of a comparison: a graph, and access to the files that it was made from."""

    graph: Graph
    version_of: Callable[[str], str | None] = field(eq=False)
    text_of: Callable[[str], bytes | None] = field(eq=False)


class EditDetector:
    """Tells which definitions were edited since a baseline, and caches each answer until its file changes."""

    def __init__(self, before: DiffSide) -> None:
        self.before = before
        self._verdicts: dict[tuple[NodeId, NodeId], tuple[str | None, bool]] = {}

    def judge(self, after: DiffSide) -> Callable[[Node, Node], bool]:
        """Returns a function that tells whether a definition was edited between the baseline and `after`."""
        return partial(self._differs, _OwnText(self.before), _OwnText(after))

    def _differs(self, was: "_OwnText", now: "_OwnText", old: Node, new: Node) -> bool:
        if new.kind not in (Kind.FUNCTION, Kind.CLASS) or new.validity is Validity.STALE:
            return False
        version = now.version(new)
        # The hash alone would not do: it is blind to indentation.
        if text_hash(old) == text_hash(new) and was.version(old) == version:
            return False
        known = self._verdicts.get((old.id, new.id))
        if known is None or known[0] != version:
            # A lambda shares its lines with other code, which a formatter moves on and off them.
            old_host, new_host = was.function_around(old), now.function_around(new)
            is_in_doubt = old_host is None or new_host is None or self._differs(was, now, old_host, new_host)
            known = self._verdicts[old.id, new.id] = version, is_in_doubt and _texts_differ(was, now, old, new)
        return known[1]


class _OwnText:
    """Reads the text of definitions. A class's text leaves out its members, so reordering them is not an edit."""

    def __init__(self, side: DiffSide) -> None:
        self._side = side
        self._lines = lru_cache(_KEPT_FILES)(self._read)
        self._grouping = lru_cache(_KEPT_FILES)(self._parse)

    def version(self, node: Node) -> str | None:
        return self._side.version_of(node.path or "")

    def function_around(self, node: Node) -> Node | None:
        outer = self._side.graph.node(node.parent) if node.parent else None
        if outer and outer.kind is Kind.CLASS:
            return self.function_around(outer)
        return outer if outer and outer.kind is Kind.FUNCTION else None

    def text(self, node: Node) -> bytes:
        lines = self._lines(node.path or "")
        return b"\n".join(filter(None, (lines[number - 1] for number in self._numbers(node) if number <= len(lines))))

    def grouping(self, node: Node) -> object:
        return self._grouping(node.path or "").of(self._numbers(node))

    def _numbers(self, node: Node) -> list[int]:
        members = self._side.graph.children(node.id) if node.kind is Kind.CLASS else ()
        return sorted(_line_numbers(node).difference(*map(_line_numbers, members)))

    def _read(self, path: str) -> list[bytes]:
        return (self._side.text_of(path) or b"").split(b"\n")

    def _parse(self, path: str) -> Grouping:
        return Grouping(path, b"\n".join(self._lines(path)))


def _texts_differ(was: _OwnText, now: _OwnText, old: Node, new: Node) -> bool:
    old_text, new_text = was.text(old), now.text(new)
    if old_text == new_text:
        return False
    return _words(old_text, old) != _words(new_text, new) or was.grouping(old) != now.grouping(new)


def _words(text: bytes, node: Node) -> bytes:
    if (node.path or "").endswith(".rs"):
        text = text.translate(None, b"{},")  # rustfmt puts a closure's or an arm's body in braces when it grows long.
    return _OPTIONAL.sub(rb"\1", _LAYOUT.sub(b"", text)).replace(b"'", b'"')


def _line_numbers(node: Node) -> set[int]:
    spans = ((item.start_line, item.end_line) for item in node.evidence[:1])
    return {number for start, end in spans if start and end for number in range(start, end + 1)}
