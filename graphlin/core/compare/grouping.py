"""Finds how brackets and indentation group a file's tokens, to tell `(a + b) * c` from `a + b * c` in a diff."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from graphlin.core.languages import BY_SUFFIX, suffix_of

_LAYOUT = b" \t\r\n\f\\(){},;|"
_VERBATIM = re.compile(r"(string|literal)_(content|fragment)|(char|character|rune)_literal|regex_pattern|format_spec")
_BINDING = re.compile(
    r"_operator|binary_|unary_|ternary|conditional|await|yield|lambda|arrow_function|closure_expression|match_arm"
    r"|(cast|as|new|range|reference|assignment|named)_expression|(union|intersection|array|function)_type"
    r"|(?<!expression)_statement|block|arguments$|argument_list|token_tree"
)
"""The syntax nodes whose extent affects meaning. Others are ignored, since needless brackets can reshape them."""
_TUPLES = ("tuple", "tuple_expression", "tuple_pattern", "expression_list", "pattern_list")
_LISTS = ("arguments", "argument_list", "list", "set", "assert_statement", *_TUPLES)
_WRAPPERS = ("type", "empty_statement")
_ASSOCIATIVE = ("&&", "||", "??", "and", "or", "|")


class _Mark(NamedTuple):
    """A construct such as a block or an operation, located by offsets that skip white space and punctuation."""

    start: int
    end: int
    last_line: int
    says: bytes


class Grouping:
    def __init__(self, path: str, source: bytes) -> None:
        root, _ = BY_SUFFIX[suffix_of(path)].frontend.parse(path, source)
        self._marks: defaultdict[int, list[_Mark]] = defaultdict(list)
        self._starts: dict[int, int] = {}
        self._lengths: Counter[int] = Counter()
        self._walk(root)

    def of(self, lines: Sequence[int]) -> set[tuple[int, int, bytes]]:
        """The constructs that lie wholly on the given (sorted) lines, with offsets relative to those lines."""
        found: set[tuple[int, int, bytes]] = set()
        place = 0
        for _, numbered in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
            run = [line for _, line in numbered]
            for line in filter(self._starts.__contains__, run):
                shift = place - self._starts[line]
                marks = (mark for mark in self._marks[line] if mark.last_line <= run[-1])
                found.update((mark.start + shift, mark.end + shift, mark.says) for mark in marks)
                place += self._lengths[line]
        return found

    def _walk(self, root: Node) -> None:
        place = line = 0
        pending: list[tuple[Node, Node, int | None]] = [(child, root, None) for child in reversed(root.children)]
        while pending:
            node, parent, start = pending.pop()
            if start is not None:
                if (says := _construct(node, parent)) is not None and start < place:
                    self._marks[node.start_point[0] + 1].append(_Mark(start, place, line, says))
            elif node.child_count and not _is_verbatim(node.type):
                pending.append((node, parent, place))
                holder = parent if node.type.startswith("parenthesized") or node.type in _WRAPPERS else node
                pending += [(child, holder, None) for child in reversed(node.children) if not child.is_extra]
            else:
                start, line = place, node.start_point[0] + 1
                length = len((node.text or b"").translate(None, _LAYOUT))
                place += length
                self._starts.setdefault(line, start)
                self._lengths[line] += length
                if says := _token(node, parent):
                    self._marks[line].append(_Mark(start, place, line, says))


def _construct(node: Node, parent: Node) -> bytes | None:
    kind = node.type
    if kind in _TUPLES:
        items = [child.type for child in node.children if not child.is_extra and child.type not in ("(", ")")]
        is_single = items[1:] == [","] and parent.type != "with_item"
        return b"tuple" if is_single or parent.type in _LISTS else None
    if kind == "block":
        return None if parent.type in ("closure_expression", "match_arm") else b"block"
    return b"" if _is_binding(kind) and not _continues(node, parent) else None


def _continues(node: Node, parent: Node) -> bool:
    """Whether the node only continues its parent's chain of one operator, as in `a && (b && c)` or `| A | B`."""
    if node.type == "union_type" and node.child_count == 2:
        return True
    if node.child_count != 3 or parent.child_count != 3:
        return False
    operator = node.children[1].type
    return operator in _ASSOCIATIVE and operator == parent.children[1].type


def _token(node: Node, parent: Node) -> bytes | None:
    text = node.text or b""
    if _is_verbatim(node.type):
        return b"".join(text.split()) if b"\n" in text or _is_docstring(parent) else text
    # A macro's arguments are not parsed, and a loop's clauses may be empty.
    if text in (b",", b";") and parent.type in ("token_tree", "for_statement", "for_clause"):
        return text if text == b";" or (node.next_sibling and node.next_sibling.next_sibling) else None
    return None


def _is_docstring(node: Node) -> bool:
    return node.type == "string" and node.parent is not None and node.parent.type in ("expression_statement", "block")


@cache
def _is_verbatim(kind: str) -> bool:
    return bool(_VERBATIM.search(kind))


@cache
def _is_binding(kind: str) -> bool:
    return bool(_BINDING.search(kind))
