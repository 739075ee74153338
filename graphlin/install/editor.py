"""Edits a settings text by key path, and checks every edit against the same edit of the parsed data."""

import json
from copy import deepcopy
from typing import Any

from graphlin.core.hosts.launch import KeyPath
from graphlin.install.documents import PARSE_ERRORS, Syntax, Toml

_HAS_COMMENTS = "#"


class Uneditable(Exception):
    """The text is not of a shape that can be edited safely."""


def value_at(data: Any, path: KeyPath) -> Any:
    """None where the path leads nowhere."""
    for key in path:
        if isinstance(data, list) and isinstance(key, int):
            data = data[key] if 0 <= key < len(data) else None
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


class Editor:
    def __init__(self, syntax: Syntax, text: str, blanks: dict[str, str]) -> None:
        """`blanks` holds, by path, the text of each value that was empty before Graphlin added to it."""
        self._syntax = syntax
        self.text = text
        self.blanks = dict(blanks)
        self.data = syntax.load(text)
        if not isinstance(self.data, dict):
            raise Uneditable("it does not hold a table of settings")

    def add(self, path: KeyPath, value: object) -> None:
        """Makes the tables and lists on the way. A last key of -1 appends to a list."""
        depth = len(path) - 1
        while value_at(self.data, path[:depth]) is None and not self._is_null(path[:depth]):
            value = [value] if path[depth] == -1 else {path[depth]: value}
            depth -= 1
        parent, key = path[:depth], path[depth]
        empty: Any = [] if key == -1 else {}
        held = value_at(self.data, parent)
        if held is not None and type(held) is not type(empty):
            raise Uneditable(f"`{'.'.join(map(str, parent))}` is not a {'list' if key == -1 else 'table'}")
        text = self.text
        if not held:
            self.blanks[json.dumps(parent)] = self._blank(parent)
        if held is None:
            text = self._replaced(parent, f": {json.dumps(empty)}")
        grown = [*(held or ()), value] if key == -1 else {**(held or {}), key: value}
        self._become(self._syntax.add(text, parent, key, value), _with(self.data, parent, grown))

    def remove(self, path: KeyPath) -> None:
        """Takes away too the tables and lists that this empties, unless they were there before."""
        while len(path) > 1 and self._is_last(path) and json.dumps(path[:-1]) not in self.blanks:
            path = path[:-1]
        parent = path[:-1]
        blank = self.blanks.pop(json.dumps(parent), None) if self._is_last(path) else None
        rest = deepcopy(value_at(self.data, parent))
        del rest[path[-1]]
        if blank is not None and blank != _HAS_COMMENTS:
            self._become(self._replaced(parent, blank), _with(self.data, parent, rest))
        else:
            self._become(self._syntax.remove(self.text, path), _with(self.data, parent, rest))

    def _is_last(self, path: KeyPath) -> bool:
        return len(value_at(self.data, path[:-1])) == 1

    def _is_null(self, path: KeyPath) -> bool:
        table = value_at(self.data, path[:-1])
        return isinstance(table, dict) and path[-1] in table

    def _span(self, path: KeyPath) -> slice:
        """From the end of the key to the end of its value."""
        if not path or isinstance(self._syntax, Toml):
            return slice(0, len(self.text))
        container = self._syntax.container(self.text, path[:-1])
        member = container.members[container.position(path[-1])]
        return slice(member.key_end, member.end)

    def _blank(self, path: KeyPath) -> str:
        """Comments are the user's text, so they are not remembered."""
        text = self.text[self._span(path)]
        return text if text.strip(" \t\r\n:{}[]~") in ("", "null") else _HAS_COMMENTS

    def _replaced(self, path: KeyPath, text: str) -> str:
        span = self._span(path)
        return self.text[: span.start] + text + self.text[span.stop :]

    def _become(self, text: str, expected: Any) -> None:
        try:
            data = self._syntax.load(text)
        except PARSE_ERRORS:
            data = None
        if _pruned(data) != _pruned(expected):
            raise Uneditable("an edit would change other settings too")
        self.text, self.data = text, data


def _with(data: Any, path: KeyPath, value: object) -> Any:
    if not path:
        return value
    copy = data.copy()
    copy[path[0]] = _with(data[path[0]], path[1:], value)
    return copy


def _pruned(data: Any) -> Any:
    """An empty table, an empty list and no value all mean the same to a host."""
    if isinstance(data, dict):
        return {key: kept for key, value in data.items() if (kept := _pruned(value)) not in (None, {}, [])}
    return [_pruned(item) for item in data] if isinstance(data, list) else data
