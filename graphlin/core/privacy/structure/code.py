"""Hides the strings that an expression in source code may evaluate to, once its place is known to hold a secret."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tree_sitter import Node

from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.structure import syntax as kinds
from graphlin.core.privacy.structure.judging import (
    Certainty,
    certainty_of,
    is_table_of_logins,
    is_unlike_reference,
    is_user,
    is_user_key,
    is_value_key,
    secret_parts,
)
from graphlin.core.privacy.structure.rules import word_set
from graphlin.core.privacy.structure.syntax import ListItem, Syntax, is_string, unwrapped
from graphlin.core.privacy.values import words_of

NONE, LIKELY, LOGIN, OR_NAME, SURE = Certainty


LOOKS_UP = word_set(
    "get getenv getattr env environ var lookup read load fetch find require config property setting settings pop param"
    " query header cookie delete remove prompt input getpass ask expect t select locator describe form file open"
    " context error"
)
"""Words in the name of a call whose first argument says what to look up, and whose others may be a fallback."""
CONVERTS = word_set("hash hashed bytes else")
"""Words that make a call no look-up, as in `getBytes`."""
COMPARES = word_set(
    "eq ne equal equals same compare matches verify check is be strcmp digest returns return includes contains"
)
SETS = word_set(
    "set setenv setattr putenv setdefault change put add append insert with fill type send keys enter"
    " sequentially text option flag arg val entry pair"
)
_KEEPS = CONVERTS | word_set("default or from encode some new of string str secret ref state")
"""Words in the name of a call whose result stands for its argument."""
_EDITS = word_set("replace split join strip trim starts ends match regex min max length refine pad")
"""Words in the name of a call whose strings are no part of its result."""
_SEPARATOR = re.compile(rb"[\s/:.=]")
"""Makes an interpolated string a message, a path or a header, and not a password."""
_MAX_DEPTH = 24


@lru_cache(4096)
def verbs_of(callee: bytes) -> frozenset[bytes]:
    return frozenset(words_of(re.split(rb"[.:]", callee)[-1]).split(b"_"))


class CodeSecrets:
    """Collects the secrets of one source file in `spans`."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax, self.source = syntax, syntax.source
        self.spans: list[Span] = []
        self._done: set[tuple[object, ...]] = set()

    def is_new(self, *step: object) -> bool:
        """Note a step of the search, and say whether it is taken for the first time. That keeps the work linear."""
        size = len(self._done)
        self._done.add(step)
        return len(self._done) > size

    def rows(self, nodes: Iterable[Node], index: int, width: int, certainty: Certainty, depth: int = 0) -> None:
        """Hide one column of every row of this width that is written under these nodes."""
        for node in nodes if depth < _MAX_DEPTH else ():
            if not self.is_new("rows", node.id, index, width) or node.type in kinds.BLOCKS:
                continue
            if node.type == "identifier" and depth == 0:
                self.rows(self._assigned(node), index, width, certainty, 1)
            if is_string(node):
                start, end = self.syntax.content(node)
                cells = list(re.compile(rb"[^,\s]++").finditer(self.source, start, min(end, start + 500)))
                if len(cells) == width and self.source.count(b",", start, end) == width - 1:
                    self.spans += secret_parts(self.source, cells[index].span(), certainty)
                continue
            items = self.syntax.items(node) if node.type in kinds.LISTS else []
            is_row = len(items) == width and not any(item.key for item in items) and (width > 1 or depth > 0)
            if is_row and not any(map(self._is_row, items)):
                self.value(items[index].value, certainty)
            else:
                self.rows(node.named_children, index, width, certainty, depth + 1)

    def _is_row(self, item: ListItem) -> bool:
        return unwrapped(item.value[-1]).type in kinds.LISTS or b", " in (self.syntax.literal(item) or b"")

    def value(self, nodes: Sequence[Node], certainty: Certainty, depth: int = 0) -> None:
        """Hide the strings that these expressions may evaluate to."""
        for node in nodes if certainty and depth < _MAX_DEPTH else ():
            kind = node.type
            if kind in ("identifier", "property_identifier"):
                self.value(self._assigned(node) if certainty >= OR_NAME else (), certainty, depth + 1)
            elif not (node.child_count or kind in kinds.STRINGS) or not self.is_new("value", node.id, certainty):
                continue
            elif is_string(node):
                self._string(node, certainty)
            elif kind in kinds.LISTS:
                self._list(node, certainty, depth + 1)
            else:
                self.value(_results(node), certainty, depth + 1)

    def _string(self, node: Node, certainty: Certainty) -> None:
        start, end = self.syntax.content(node)
        holes = [child for child in node.children if child.type in kinds.HOLES]
        edges = [start, *(edge for hole in holes for edge in (hole.start_byte, hole.end_byte)), end]
        pieces = list(zip(edges[::2], edges[1::2], strict=True))
        if holes:
            is_word = certainty is SURE and not any(_SEPARATOR.search(self.source, *piece) for piece in pieces)
            certainty = OR_NAME if is_word else LIKELY
        elif certainty is SURE and is_unlike_reference(self.source[start:end]):
            self.spans.append((start, end))
        for piece in pieces:
            self.spans += secret_parts(self.source, piece, certainty)

    def _list(self, node: Node, certainty: Certainty, depth: int) -> None:
        items, unsure = self.syntax.items(node), min(certainty, LOGIN)
        callee = self.syntax.callee(node.start_byte) if node.type in kinds.ARGUMENTS else None
        verbs = verbs_of(callee or b"")
        looks_up = bool(verbs & LOOKS_UP or b"env" in (callee or b"").lower()) and not verbs & CONVERTS
        if b"or" in verbs and len(items) == 1:
            looks_up = False
        is_login = (
            certainty is LOGIN and len(items) == 2 and not any(item.key for item in items) and callee in (None, b"new")
        )
        entries = ((item.key, self.syntax.literal(item) or b"") for item in items)
        has_logins = certainty is SURE and not callee and is_table_of_logins(entries)
        for index, item in enumerate(items):
            if item.key:
                level = certainty if is_value_key(item.key) else min(certainty, LIKELY)
                is_password = has_logins or is_user_key(item.key) or (item.key == b"key" and certainty is LOGIN)
                self.value(item.value, SURE if certainty >= LOGIN and is_password else level, depth)
            elif is_login and index and node.type != "list" and not is_user(self.syntax.literal(item) or b""):
                self.value(item.value, SURE if self.syntax.literal(item) else LOGIN, depth)
            elif not callee:
                is_value = node.type not in kinds.RECORDS or len(items) < 3
                self.value(
                    item.value, min(certainty, OR_NAME if len(items) > 1 else SURE) if is_value else unsure, depth
                )
            elif len(items) > 2 and callee.endswith((b".String", b".StringP")):
                # An option is declared by its name, its default and its help text.
                self.value(item.value, certainty if item is items[-2] else LIKELY, depth)
            elif looks_up:
                self.value(
                    item.value,
                    NONE if not index else certainty if item is items[-1] else min(certainty, OR_NAME),
                    depth,
                )
            else:
                # The first argument of an unknown call may say what to look up.
                level = certainty if verbs & _KEEPS or certainty_of(callee) else min(certainty, OR_NAME)
                self.value(item.value, unsure if verbs & _EDITS else level, depth)

    def _assigned(self, variable: Node) -> list[Node]:
        """Follow a variable to its values, unless the file uses the name for many things."""
        name = self.syntax.text(variable)
        if certainty_of(name) is SURE or not self.is_new("name", name):
            return []
        signs = (self.syntax.at(end - 1, end) for _, end in occurrences(name, _ASSIGNMENT, self.source)[:_MAX_DEPTH])
        found = [sign.parent for sign in signs if sign.type in ("=", ":=") and sign.parent]
        values = [value for each in found if each.type not in _NOT_VARIABLES for value in each.named_children[-1:]]
        return values if len(values) < 3 or name.isupper() else []


def _results(node: Node) -> list[Node]:
    """The parts of an expression from which its value may come."""
    children, kind = node.named_children, node.type
    if kind in kinds.INDEXED or kind in ("jsx_element", "comparison_operator"):
        return []
    if kind in kinds.BLOCKS:
        return [child for child in children if len(children) == 1 or (len(children) < 4 and "return" in child.type)]
    if kind == "binary_expression" and (operator := node.child_by_field_name("operator")) and "=" in operator.type:
        return []
    if kind == "conditional_expression" and node.child_by_field_name("condition") is None:
        return children[::2]
    skipped = [node.child_by_field_name(field) for field in ("condition", "parameters", "type", "name", "pattern")]
    if children and kind in ("attribute", "member_expression", "selector_expression", "member_access_expression"):
        member = children[-1].text or b""
        if member.isupper():  # A constant, as in `self.KEY`.
            return children[-1:]
        return [child for child in children[:-1] if child.type != "identifier" or member == b"encode"]
    return [child for child in children if child not in skipped and not (child.type == "identifier" and "call" in kind)]


_NOT_VARIABLES = ("keyword_argument", "jsx_attribute")
_ASSIGNMENT = re.compile(rb"(?::? [\w&'\[\]<>. ]{1,30}?)? ?:?=(?![=>])")


def occurrences(name: bytes, then: re.Pattern[bytes], source: bytes) -> list[Span]:
    """Find where a name stands as a whole word with a pattern after it. Each span ends where that pattern does."""
    found, start = [], -1
    while (start := source.find(name, start + 1)) >= 0:
        before = source[start - 1 : start]
        if not (before.isalnum() or before == b"_") and (rest := then.match(source, start + len(name))):
            found.append((start, rest.end()))
    return found
