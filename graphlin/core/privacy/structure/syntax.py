"""Reads strings, lists and calls out of any language's syntax tree, by what the grammars have in common."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from graphlin.core.privacy.shapes import Span


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


STRINGS = _types(
    "string template_string string_literal interpreted_string_literal raw_string_literal verbatim_string_literal"
    " interpolated_string_expression"
)
HOLES = _types("interpolation template_substitution")
ARGUMENTS = _types("argument_list arguments annotation_argument_list attribute_argument_list token_tree")
SEQUENCES = _types(
    "list tuple set array expression_list pattern_list tuple_pattern list_pattern array_pattern tuple_expression"
    " array_expression array_initializer element_value_array_initializer collection_expression"
)
RECORDS = _types(
    "dictionary object literal_value initializer_expression field_initializer_list jsx_opening_element"
    " jsx_self_closing_element"
)
LISTS = ARGUMENTS | SEQUENCES | RECORDS
PARAMETERS = _types("parameters formal_parameters parameter_list lambda_parameters")
FIELD_LISTS = _types("field_declaration_list")
BLOCKS = _types(
    "block statement_block statement_list module program source_file compilation_unit class_body declaration_list"
    " constructor_body interface_body enum_body object_type jsx_element switch_body"
)
INDEXED = _types("subscript subscript_expression index_expression element_access_expression array_access")
MARKS = _types("decorator attribute_item attribute_list modifiers annotation")
"""Decorators, annotations and attributes."""

_DEEP = 300
_OPENING = re.compile(rb"""[A-Za-z@$]{0,3}#*+("{3,}(?!"*\Z)|'''|["'`])""")
_KEYWORD = re.compile(rb"""\[?(["']?)([\w.@-]++)\1\]?\s*+(?:=(?![=>])|:(?![:=]))""")
_CALLEE_BYTES = bytes(byte for byte in range(128) if chr(byte).isalnum() or chr(byte) in "_.:")
_TYPE_ARGUMENTS = re.compile(rb"(?:::)?<[^()]*>$")


class ListItem(NamedTuple):
    """One argument of a call, or one entry of a list or a record."""

    key: bytes
    value: list[Node]
    """Several nodes only in a macro, whose arguments are not parsed."""
    start: int
    end: int


class Syntax:
    """One file's text with its syntax tree."""

    def __init__(self, source: bytes, root: Node) -> None:
        self.source, self.root = source, root
        self._items: dict[int, list[ListItem]] = {}

    def text(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def at(self, start: int, end: int) -> Node:
        """The smallest node that covers these bytes, or the whole string that they are part of."""
        node = self.root.descendant_for_byte_range(start, end) or self.root
        if node.type.endswith(("_content", "_fragment")) or node.type == "escape_sequence":
            return node.parent or node
        return node

    def is_deep(self, offset: int) -> bool:
        """Whether the tree is so deep here, as in a chain of hundreds of calls, that each look at it is slow."""
        cursor = self.root.walk()
        return all(cursor.goto_first_child_for_byte(offset) is not None for _ in range(_DEEP))

    def is_text(self, span: Span) -> bool:
        """Whether these bytes start in a string or a comment, and so are not code."""
        node = self.at(span[0], span[0] + 1)
        return is_string(node) or "comment" in node.type or node.type in ("jsx_text", "program")

    def content(self, string: Node) -> Span:
        """Where a string's text is, without its quotes."""
        opening = _OPENING.match(self.source, string.start_byte, string.end_byte)
        if not opening:
            return string.start_byte, string.start_byte
        return opening.end(), max(opening.end(), self.source.rfind(opening[1], opening.end(), string.end_byte))

    def literal(self, item: ListItem) -> bytes | None:
        """The text of an item that is a string, perhaps with a conversion after it."""
        node = self.at(item.value[0].start_byte, item.value[0].start_byte + 1)
        string = node if is_string(node) else node.parent
        return self.source[slice(*self.content(string))] if string and is_string(string) else None

    def list_at(self, bracket: int) -> Node | None:
        """The list that the bracket at this offset opens."""
        parent = self.at(bracket, bracket + 1).parent
        return parent if parent and parent.type in LISTS and parent.start_byte == bracket else None

    def callee(self, bracket: int) -> bytes:
        """The dotted name that is written before the bracket of a call."""
        before = self.source[max(0, bracket - 120) : bracket].rstrip(b"! ").replace(b"().", b".")
        before = _TYPE_ARGUMENTS.sub(b"", before) if before.endswith(b">") else before
        return before[len(before.rstrip(_CALLEE_BYTES)) :]

    def items(self, parent: Node) -> list[ListItem]:
        if parent.id not in self._items:
            self._items[parent.id] = [self._item(nodes) for nodes in _grouped(parent) if nodes]
        return self._items[parent.id]

    def _item(self, nodes: list[Node]) -> ListItem:
        start, end = nodes[0].start_byte, nodes[-1].end_byte
        keyword = _KEYWORD.match(self.source, start, end)
        if keyword and (value := list(_after(nodes, keyword.end()))):
            return ListItem(keyword[2], value, start, end)
        return ListItem(b"", nodes, start, end)


def is_string(node: Node) -> bool:
    return node.type in STRINGS and node.is_named


def unwrapped(node: Node) -> Node:
    """Look through the nodes that only wrap another, such as C#'s `argument`."""
    while node.child_count == 1 and node.type not in STRINGS:
        node = node.children[0]
    return node


def _grouped(parent: Node) -> list[list[Node]]:
    if parent.type != "token_tree":
        return [[child] for child in parent.named_children if not child.is_extra]
    groups: list[list[Node]] = [[]]
    for child in parent.children[1:-1]:
        if child.type in (",", ";"):
            groups.append([])
        elif not child.is_extra:
            groups[-1].append(child)
    return groups


def _after(nodes: Iterable[Node], offset: int) -> Iterator[Node]:
    for node in nodes:
        if node.start_byte >= offset:
            yield node
        elif node.end_byte > offset:
            yield from _after(node.children, offset)
