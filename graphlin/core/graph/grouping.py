"""What brackets, indentation and the spaces in strings mean, so that two texts of the same words can be compared."""

from bisect import bisect_left
from collections.abc import Sequence

from tree_sitter import Node, Parser

from graphlin.core.languages import BY_SUFFIX, suffix_of

SyntaxTree = Node
Grouping = set[tuple[int, int, bytes]]
"""Where each construct starts and ends among the words, with anything else that it alone says.

Needless brackets span the same words as what they hold, so they add nothing.
"""

_LAYOUT = b" \t\r\n\f\\(){},;|"
_STRING_TEXTS = (
    "string_content",
    "string_fragment",
    "literal_content",
    "char_literal",
    "character_literal",
    "rune_literal",
)
_TUPLES = ("tuple", "expression_list", "tuple_expression")


def syntax_tree(path: str, source: bytes) -> SyntaxTree | None:
    """None for a file that does not parse."""
    frontend = BY_SUFFIX[suffix_of(path)].frontend
    parser, source = Parser(frontend.grammar(path)), frontend.prepare(path, source)
    root = parser.parse(source).root_node
    if root.has_error:
        root = parser.parse(frontend.simplify(source)).root_node
    return None if root.has_error else root


def grouping(root: SyntaxTree, lines: Sequence[int]) -> Grouping:
    """Of the code on these lines, which are in order."""
    found: Grouping = set()
    place = 0
    pending: list[tuple[SyntaxTree, int | None]] = [(root, None)]
    while pending:
        node, start = pending.pop()
        if start is not None:
            if start < place:
                found.add((start, place, b""))
            if node.type in _TUPLES and _is_single(node):
                found.add((start, place, b","))
        elif node.child_count and not node.type.endswith(_STRING_TEXTS):
            pending.append((node, place))
            pending += ((child, None) for child in reversed(node.children) if _counts(child, lines))
        else:
            text, start = node.text or b"", place
            place += len(text.translate(None, _LAYOUT))
            if node.type.endswith(_STRING_TEXTS) and b"\n" not in text and not _is_docstring(node):
                found.add((start, place, text))
            elif start < place and node.type != "jsx_text":
                found.add((start, place, b""))
    return found


def _counts(node: SyntaxTree, lines: Sequence[int]) -> bool:
    at = bisect_left(lines, node.start_point.row + 1)
    if at == len(lines) or lines[at] > node.end_point.row + 1 or node.is_extra:
        return False
    return node.type != "jsx_expression" or node.text not in (b'{" "}', b"{' '}")


def _is_single(node: SyntaxTree) -> bool:
    """Here alone a trailing comma matters."""
    items = [child for child in node.children if not child.is_extra and child.type not in ("(", ")")]
    return len(items) == 2 and items[1].type == ","


def _is_docstring(text: SyntaxTree) -> bool:
    holder = text.parent and text.parent.parent
    return holder is not None and holder.type in ("expression_statement", "block")
