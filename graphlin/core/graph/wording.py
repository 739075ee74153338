"""Tells an edit to a definition from what a formatter does to it."""

import re
from collections.abc import Callable
from functools import lru_cache

from attrs import field, frozen

from graphlin.core.graph.graph import Graph
from graphlin.core.graph.grouping import Grouping, SyntaxTree, grouping, syntax_tree
from graphlin.core.graph.moves import text_hash
from graphlin.model.graph import Kind, Node, Validity
from graphlin.model.ids import NodeId

# Formatters add and drop white space, continuations, semicolons, the bar that opens a long union type, JSX's spelled
# space, trailing commas and brackets around an expression.
_LAYOUT = re.compile(rb"""\\\n|(?<=[=:,<(])\n\s*\| |\{["'] ["']\}|[\s;]""")
_OPTIONAL = re.compile(rb"(\(\))|,(?=[)\]}>]|$)|[()]")
_KEPT_FILES = 8
"""Definitions are compared in order of id, so a file's come together."""


@frozen
class Side:
    """A graph, and the files that it was made from."""

    graph: Graph
    version_of: Callable[[str], str | None] = field(eq=False)
    text_of: Callable[[str], bytes | None] = field(eq=False)


class Wording:
    def __init__(self, before: Side, after: Side) -> None:
        self._old, self._new = _OwnText(before), _OwnText(after)
        self._verdicts: dict[tuple[NodeId, NodeId], bool] = {}

    def differs(self, old: Node, new: Node) -> bool:
        if new.kind not in (Kind.FUNCTION, Kind.CLASS) or new.validity is Validity.STALE:
            return False
        # The hash alone would not do: it is blind to indentation.
        if text_hash(old) == text_hash(new) and self._old.version(old) == self._new.version(new):
            return False
        if (old.id, new.id) not in self._verdicts:
            # A lambda shares its lines with other code, which a formatter moves on and off them.
            old_host, new_host = self._old.function_around(old), self._new.function_around(new)
            is_in_doubt = old_host is None or new_host is None or self.differs(old_host, new_host)
            self._verdicts[old.id, new.id] = is_in_doubt and self._texts_differ(old, new)
        return self._verdicts[old.id, new.id]

    def _texts_differ(self, old: Node, new: Node) -> bool:
        was, now = self._old.text(old), self._new.text(new)
        if was == now:
            return False
        if _words(was, old) != _words(now, new):
            return True
        grouped, regrouped = self._old.grouping(old), self._new.grouping(new)
        return grouped is not None and regrouped is not None and grouped != regrouped


class _OwnText:
    """A class's members answer for their own lines, so their order is no change to it."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._lines = lru_cache(_KEPT_FILES)(self._read)
        self._tree = lru_cache(_KEPT_FILES)(self._parse)

    def version(self, node: Node) -> str | None:
        return self._side.version_of(node.path or "")

    def function_around(self, node: Node) -> Node | None:
        outer = self._side.graph.node(node.parent) if node.parent else None
        if outer and outer.kind is Kind.CLASS:
            return self.function_around(outer)
        return outer if outer and outer.kind is Kind.FUNCTION else None

    def text(self, node: Node) -> bytes:
        lines = self._lines(node.path or "")
        return b"\n".join(lines[number - 1] for number in self._numbers(node) if number <= len(lines))

    def grouping(self, node: Node) -> Grouping | None:
        tree = self._tree(node.path or "")
        return tree and grouping(tree, self._numbers(node))

    def _numbers(self, node: Node) -> list[int]:
        members = self._side.graph.children(node.id) if node.kind is Kind.CLASS else ()
        return sorted(_line_numbers(node).difference(*map(_line_numbers, members)))

    def _read(self, path: str) -> list[bytes]:
        return (self._side.text_of(path) or b"").split(b"\n")

    def _parse(self, path: str) -> SyntaxTree | None:
        return syntax_tree(path, b"\n".join(self._lines(path)))


def _words(text: bytes, node: Node) -> bytes:
    if (node.path or "").endswith(".rs"):
        text = text.translate(None, b"{},")  # rustfmt puts a closure's or an arm's body in braces when it grows long.
    return _OPTIONAL.sub(rb"\1", _LAYOUT.sub(b"", text)).replace(b"'", b'"')


def _line_numbers(node: Node) -> set[int]:
    spans = ((item.start_line, item.end_line) for item in node.evidence[:1])
    return {number for start, end in spans if start and end for number in range(start, end + 1)}
