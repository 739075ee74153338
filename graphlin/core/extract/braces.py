"""Finds unclosed brackets in broken source, and uses indentation to tell where a missing `}` belongs."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from tree_sitter import Node

_BRACE = re.compile(rb"[{}]")
_BRACKET = re.compile(rb"[][(){}]")
_OPENER_OF = {b")": "(", b"]": "[", b"}": "{"}
_WITHIN_TEXT = re.compile(r"string_|escape|jsx_text|[\"`]")
_LOST_ITS_BRACE = re.compile(rb"\s+(catch|else|finally)\b")
_SAYS_NOTHING = re.compile(rb"\s*($|//|/\*|\*|#(?!\[)|case\b|default\s*:|\w+:\s*$)")
"""Lines that may stand further out than the block that holds them."""


def unclosed_block(root: Node, lines: list[bytes]) -> tuple[int, int] | None:
    """The row of a `{` that nothing closes, and the row before which it should be closed."""
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    waiting: list[int] = []
    opener_of: dict[int, int] = {}
    for match in _BRACE.finditer(b"\n".join(lines)):
        token = root.descendant_for_byte_range(*match.span())
        if token is not None and token.type in ("{", "${"):
            waiting.append(match.start())
        elif token is not None and token.type == "}" and waiting:
            opener_of[match.start()] = waiting.pop()
    if not waiting:
        return None
    # Each block around the unclosed one has lost its `}` to the next one in. Follow them inwards.
    opener = waiting[-1]
    while True:
        row = bisect_right(starts, opener) - 1
        end = _end_of_block(root, lines, starts, row)
        taken_by = opener_of.get(starts[end] + indent_of(lines[end])) if end < len(lines) else None
        if taken_by is None or taken_by <= opener:
            return row, end
        opener = taken_by


def unclosed_brackets(root: Node, lines: list[bytes]) -> Iterator[tuple[int, int]]:
    """The row and column of each `(` or `[` that is still open when the bracket around it closes."""
    waiting: list[Node] = []
    for match in _BRACKET.finditer(b"\n".join(lines)):
        token = root.descendant_for_byte_range(*match.span())
        if token is None or token.is_named or token.end_byte != match.end():
            continue
        if match[0] not in _OPENER_OF:
            waiting.append(token)
            continue
        while waiting and (opener := waiting.pop()).type[-1] != _OPENER_OF[match[0]] and opener.type in "([":
            yield opener.start_point
    yield from (opener.start_point for opener in waiting if opener.type in "([")


def indent_of(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _end_of_block(root: Node, lines: list[bytes], starts: list[int], row: int) -> int:
    depth = indent_of(lines[row])
    following = lines[row + 1] if row + 1 < len(lines) else b""
    is_followed = not _SAYS_NOTHING.match(following) and not following.lstrip().startswith(b"}")
    if lines[row].rstrip().endswith(b"{") and is_followed and indent_of(following):
        depth = min(depth, indent_of(following) - 1)  # The `{` may end a header of several lines.
    for end in range(row + 1, len(lines)):
        if indent_of(lines[end]) <= depth + bool(_LOST_ITS_BRACE.match(lines[end])) and not _SAYS_NOTHING.match(
            lines[end]
        ):
            first = starts[end] + indent_of(lines[end])
            token = root.descendant_for_byte_range(first, first + 1)
            if token is not None and token.start_byte == first and not _WITHIN_TEXT.search(token.type):
                return end
    return len(lines)
