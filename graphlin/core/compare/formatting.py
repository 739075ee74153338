"""Tells a real edit to a function, class or constant from mere reformatting."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from attrs import field, frozen
from tree_sitter import Node as SyntaxNode

from graphlin.core.compare.diff import IsEdited, text_hash
from graphlin.core.graph.graph import Graph
from graphlin.core.languages import BY_NAME, language_name, script_language
from graphlin.model.graph import DEFINITION_KINDS, Kind, Node, Validity
from graphlin.model.ids import NodeId

# Formatters add and drop white space, continuations, semicolons, the bar that opens a long union type, trailing commas
# and brackets around an expression. In JSX they write a space at a line's end as `{" "}`.
_LAYOUT = re.compile(rb"\\\n|(?<=[=:,<(])\n\s*\| |\{[\"'] [\"']\}|[\s;]")
_JSX_SPACES = (b'{" "}', b"{' '}")
_INLINE_SPACE = re.compile(rb"(?<=\S)[ \t]+(?=\S)")
_OPTIONAL = re.compile(rb"(\(\))|,(?=[)\]}>]|$)|[()]")
_KEPT_FILES = 8
"""How many files to cache. Few are needed, since definitions are compared in order of id, and so file by file."""
_PUNCTUATION_AND_SPACE = b" \t\r\n\f\\(){},;|"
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

    def judge(self, after: DiffSide) -> IsEdited:
        """Returns a function that tells whether a definition was edited between the baseline and `after`."""
        return partial(self._differs, _OwnText(self.before), _OwnText(after))

    def _differs(self, was: "_OwnText", now: "_OwnText", old: Node, new: Node) -> bool:
        if new.kind not in DEFINITION_KINDS or new.validity is Validity.STALE:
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
    """Reads a definition's text for comparison, leaving out a class's members so that reordering is no edit."""

    def __init__(self, side: DiffSide) -> None:
        self._side = side
        self._lines = lru_cache(_KEPT_FILES)(self._read)
        self._grouping = lru_cache(_KEPT_FILES)(self._parse)
        self.file_words = lru_cache(_KEPT_FILES)(lambda path: _words(b"\n".join(self._lines(path)), path))
        self.file_grouping = lru_cache(_KEPT_FILES)(
            lambda path: self._grouping(path).of(range(1, len(self._lines(path)) + 1))
        )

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

    def _parse(self, path: str) -> "Grouping":
        return Grouping(path, b"\n".join(self._lines(path)))


def _texts_differ(was: _OwnText, now: _OwnText, old: Node, new: Node) -> bool:
    old_text, new_text = was.text(old), now.text(new)
    if old_text == new_text:
        return False
    before, after = old.path or "", new.path or ""
    if _words(old_text, before) == _words(new_text, after) and was.grouping(old) == now.grouping(new):
        return False
    # The difference may lie in other code that shared its lines, which a formatter has moved off them.
    return was.file_words(before) != now.file_words(after) or was.file_grouping(before) != now.file_grouping(after)


def _words(text: bytes, path: str) -> bytes:
    if path.endswith(".rs"):
        text = text.translate(None, b"{},")  # rustfmt puts a closure's or an arm's body in braces when it grows long.
    return _OPTIONAL.sub(rb"\1", _LAYOUT.sub(b"", text)).replace(b"'", b'"')


def _line_numbers(node: Node) -> set[int]:
    spans = ((item.start_line, item.end_line) for item in node.evidence[:1])
    return {number for start, end in spans if start and end for number in range(start, end + 1)}


class _Mark(NamedTuple):
    """The span of one block or operation, counted in characters that reformatting does not add or remove."""

    start: int
    end: int
    last_line: int
    says: bytes


class Grouping:
    """How brackets and indentation group a file's tokens, which tells `(a + b) * c` from `a + b * c`."""

    def __init__(self, path: str, source: bytes) -> None:
        root, _ = BY_NAME[language_name(path) or script_language(source)].frontend.parse(path, source)
        self._marks: defaultdict[int, list[_Mark]] = defaultdict(list)
        self._starts: dict[int, int] = {}
        self._lengths: Counter[int] = Counter()
        self._source = source
        self._walk(root)

    def of(self, lines: Sequence[int]) -> set[tuple[int, int, bytes]]:
        """The spans of the blocks and operations on these lines, for comparing two versions of a definition."""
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

    def _walk(self, root: SyntaxNode) -> None:
        place = line = 0
        pending: list[tuple[SyntaxNode, SyntaxNode, int | None]] = [
            (child, root, None) for child in reversed(root.children)
        ]
        while pending:
            node, parent, start = pending.pop()
            if start is not None:
                if (says := _construct(node, parent)) is not None and start < place:
                    self._marks[node.start_point[0] + 1].append(_Mark(start, place, line, says))
                if parent.type == "jsx_element":
                    self._mark_spaces(node, start, place, line)
            elif node.type == "jsx_expression" and parent.type == "jsx_element" and node.text in _JSX_SPACES:
                line = node.start_point[0] + 1
                self._starts.setdefault(line, place)
                self._marks[line].append(_Mark(place, place, line, b" "))
            elif node.child_count and not _is_verbatim(node.type):
                pending.append((node, parent, place))
                holder = parent if node.type.startswith("parenthesized") or node.type in _WRAPPERS else node
                pending += [(child, holder, None) for child in reversed(node.children) if not child.is_extra]
            else:
                start, line = place, node.start_point[0] + 1
                length = len((node.text or b"").translate(None, _PUNCTUATION_AND_SPACE))
                place += length
                self._starts.setdefault(line, start)
                self._lengths[line] += length
                if says := _token(node, parent):
                    self._marks[line].append(_Mark(start, place, line, says))

    def _mark_spaces(self, child: SyntaxNode, start: int, end: int, last_line: int) -> None:
        """Mark the spaces that JSX keeps beside an element's child, which are those with no line break in them."""
        source, line = self._source, child.start_point[0] + 1
        before = source[child.start_byte - child.start_point[1] : child.start_byte]
        if child.type != "jsx_opening_element" and before.strip() and before[-1:].isspace():
            self._marks[line].append(_Mark(start, start, line, b" "))
        if child.type != "jsx_closing_element" and _INLINE_SPACE.match(source, child.end_byte):
            self._marks[last_line].append(_Mark(end, end, last_line, b" "))


def _construct(node: SyntaxNode, parent: SyntaxNode) -> bytes | None:
    kind = node.type
    if kind in _TUPLES:
        items = [child.type for child in node.children if not child.is_extra and child.type not in ("(", ")")]
        is_single = items[1:] == [","] and parent.type != "with_item"
        return b"tuple" if is_single or parent.type in _LISTS else None
    if kind == "block":
        return None if parent.type in ("closure_expression", "match_arm") else b"block"
    return b"" if _is_binding(kind) and not _continues(node, parent) else None


def _continues(node: SyntaxNode, parent: SyntaxNode) -> bool:
    """Whether a syntax node adds no real grouping, like the inner part of `a && (b && c)`, and can be ignored."""
    if node.type == "union_type" and node.child_count == 2:
        return True
    if node.child_count != 3 or parent.child_count != 3:
        return False
    operator = node.children[1].type
    return operator in _ASSOCIATIVE and operator == parent.children[1].type


def _token(node: SyntaxNode, parent: SyntaxNode) -> bytes | None:
    text = node.text or b""
    if _is_verbatim(node.type):
        return b"".join(text.split()) if b"\n" in text or _is_docstring(parent) else text
    # A macro's arguments are not parsed, and a loop's clauses may be empty.
    if text in (b",", b";") and parent.type in ("token_tree", "for_statement", "for_clause"):
        return text if text == b";" or (node.next_sibling and node.next_sibling.next_sibling) else None
    return None


def _is_docstring(node: SyntaxNode) -> bool:
    return node.type == "string" and node.parent is not None and node.parent.type in ("expression_statement", "block")


@cache
def _is_verbatim(kind: str) -> bool:
    return bool(_VERBATIM.search(kind))


@cache
def _is_binding(kind: str) -> bool:
    return bool(_BINDING.search(kind))
