"""Puts Graphlin's entries into a settings text and takes them out, checking each edit against the parsed data."""

import json
from copy import deepcopy
from typing import Any

from graphlin.core.hosts.launch import NAME, KeyPath, is_own_server, own_hooks
from graphlin.core.hosts.targets import FormerServerEntry, HookEntries, NameEntry, ServerEntry, SettingsEntry
from graphlin.install.documents import PARSE_ERRORS, Syntax, TomlSyntax

_HAS_COMMENTS = "#"


class Uneditable(Exception):
    """Raised for a settings text whose shape cannot be edited safely."""


def value_at(data: Any, path: KeyPath) -> Any:
    """Follow keys and positions into parsed settings, giving None where they lead nowhere."""
    for key in path:
        if isinstance(data, list) and isinstance(key, int):
            data = data[key] if 0 <= key < len(data) else None
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


class SettingsEditor:
    """One settings file's text and parsed data, which each edit changes together."""

    def __init__(self, syntax: Syntax, text: str, blanks: dict[str, str]) -> None:
        self._syntax = syntax
        self.text = text
        self.blanks = dict(blanks)
        """The text of each value that was empty before Graphlin added to it, by path."""
        self.data = syntax.load(text)
        if not isinstance(self.data, dict):
            raise Uneditable("it does not hold a table of settings")

    def add(self, path: KeyPath, value: object) -> None:
        """Put a value at a path, making the tables and lists on the way. A last key of -1 appends to a list."""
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
        self._accept(self._syntax.add(text, parent, key, value), _with(self.data, parent, grown))

    def remove(self, path: KeyPath) -> None:
        """Remove the value at a path, and any table or list that Graphlin made and that this leaves empty."""
        while len(path) > 1 and self._is_last(path) and json.dumps(path[:-1]) not in self.blanks:
            path = path[:-1]
        parent = path[:-1]
        blank = self.blanks.pop(json.dumps(parent), None) if self._is_last(path) else None
        rest = deepcopy(value_at(self.data, parent))
        del rest[path[-1]]
        if blank is not None and blank != _HAS_COMMENTS:
            self._accept(self._replaced(parent, blank), _with(self.data, parent, rest))
        else:
            self._accept(self._syntax.remove(self.text, path), _with(self.data, parent, rest))

    def _is_last(self, path: KeyPath) -> bool:
        return len(value_at(self.data, path[:-1])) == 1

    def _is_null(self, path: KeyPath) -> bool:
        table = value_at(self.data, path[:-1])
        return isinstance(table, dict) and path[-1] in table

    def _span(self, path: KeyPath) -> slice:
        """Locate a value in the text, from the end of its key to its own end."""
        if not path or isinstance(self._syntax, TomlSyntax):
            return slice(0, len(self.text))
        container = self._syntax.container(self.text, path[:-1])
        member = container.members[container.position(path[-1])]
        return slice(member.key_end, member.end)

    def _blank(self, path: KeyPath) -> str:
        """Give how an empty value is written, such as `{}`, for an uninstall to restore. Comments are not kept."""
        text = self.text[self._span(path)]
        return text if text.strip(" \t\r\n:{}[]~") in ("", "null") else _HAS_COMMENTS

    def _replaced(self, path: KeyPath, text: str) -> str:
        span = self._span(path)
        return self.text[: span.start] + text + self.text[span.stop :]

    def _accept(self, text: str, expected: Any) -> None:
        """Take an edited text as the current one, provided that it parses to the expected data."""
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
    """Drop empty tables, empty lists and nulls, so that settings that mean the same to a host compare equal."""
    if isinstance(data, dict):
        return {key: kept for key, value in data.items() if (kept := _pruned(value)) not in (None, {}, [])}
    return [_pruned(item) for item in data] if isinstance(data, list) else data


def add_entry(editor: SettingsEditor, entry: SettingsEntry) -> None:
    """Add Graphlin's hooks, MCP server or name to a host's settings, or update what an earlier install wrote."""
    match entry:
        case HookEntries():
            _add_hooks(editor, entry)
        case FormerServerEntry():
            _remove_command(editor, entry)
        case ServerEntry():
            _add_server(editor, entry)
        case NameEntry() if not _places(editor, entry):
            editor.add((*entry.path, -1), NAME)


def remove_entry(editor: SettingsEditor, entry: SettingsEntry) -> None:
    for path in reversed(_places(editor, entry)):
        editor.remove(path)


def _places(editor: SettingsEditor, entry: SettingsEntry) -> list[KeyPath]:
    """Find the key paths at which an agent's settings file already has Graphlin's hooks, MCP server or name."""
    match entry:
        case HookEntries():
            return list(own_hooks(editor.data.get("hooks"), ("hooks",)))
        case ServerEntry(table):
            return [(*table, NAME)] if is_own_server(value_at(editor.data, (*table, NAME))) else []
        case NameEntry(path):
            names = value_at(editor.data, path)
            return [(*path, names.index(NAME))] if isinstance(names, list) and NAME in names else []


def _add_hooks(editor: SettingsEditor, hooks: HookEntries) -> None:
    wanted = [(event, group) for event, groups in hooks.by_event.items() for group in groups]
    for path in reversed(_places(editor, hooks)):
        if (path[1], value_at(editor.data, path[:3])) not in wanted:
            editor.remove(path)
    for event, group in wanted:
        present = value_at(editor.data, ("hooks", event))
        if not isinstance(present, list) or group not in present:
            editor.add(("hooks", event, -1), group)


def _add_server(editor: SettingsEditor, server: ServerEntry) -> None:
    """Add or update Graphlin's MCP server, keeping the user's settings for it. Another of that name is left alone."""
    path = (*server.table, NAME)
    present = value_at(editor.data, path)
    if present is None:
        editor.add(path, dict(server.definition))
    elif is_own_server(present):
        wanted = _updated_server(present, dict(server.definition))
        if _pruned(wanted) != _pruned(present):
            editor.remove(path)
            editor.add(path, {key: value for key, value in wanted.items() if value != {}})


def _remove_command(editor: SettingsEditor, server: ServerEntry) -> None:
    """Take Graphlin's own keys out of its MCP server's entry. What the user has added there still applies."""
    for path in _places(editor, server):
        for keys in (("env", "GRAPHLIN_DATA_DIR"), ("args",), ("command",)):
            if value_at(editor.data, (*path, *keys)) is not None:
                editor.remove((*path, *keys))


def _updated_server(present: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
    """Complete an entry for the MCP server. Its command and data folder are Graphlin's to set, and the rest stays."""
    theirs = present["env"] if isinstance(present.get("env"), dict) else {}
    env = ours.get("env", {}) | {key: value for key, value in theirs.items() if key != "GRAPHLIN_DATA_DIR"}
    wanted = ours | present | {"command": ours["command"], "env": env}
    if isinstance(names := present.get("env_vars"), list):
        wanted["env_vars"] = names + [name for name in ours.get("env_vars", ()) if name not in names]
    return wanted
