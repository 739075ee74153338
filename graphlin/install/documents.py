"""Adds and removes entries in JSON, YAML or TOML settings, leaving the user's layout and comments as they are."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
import yaml
from attrs import frozen
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from graphlin.core.hosts.launch import KeyPath
from graphlin.core.hosts.targets import FileFormat

Key = str | int

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|//[^\r\n]*+|/\*.*?\*/', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*+")
_DECODER = json.JSONDecoder()
PARSE_ERRORS = (ValueError, yaml.YAMLError, TOMLKitError, RecursionError)
_CUT = "\0"  # No TOML text holds this character.
_CUT_WITH_BLANK_LINE = re.compile(rf"(?:(?<![^\n{_CUT}])\r?\n)?{_CUT}")


@frozen
class MemberSpan:
    """The offsets in a text of one key and its value, or of one item of a list."""

    key: Key
    start: int
    key_end: int
    end: int


@frozen
class ContainerSpan:
    """The offsets in a text of an object or list, and of its members."""

    start: int
    end: int
    members: tuple[MemberSpan, ...]
    has_brackets: bool = True

    def position(self, key: Key) -> int:
        """Give the index of the member with this key, or of the last one if the key is repeated."""
        return max(index for index, member in enumerate(self.members) if member.key == key)


@frozen
class JsonSyntax:
    allows_comments: bool = False

    def load(self, text: str) -> Any:
        return json.loads(without_comments(text) if self.allows_comments else text) if text.strip() else {}

    def container(self, text: str, path: KeyPath) -> ContainerSpan:
        text = without_comments(text)
        container = _json_container(text, 0)
        for key in path:
            container = _json_container(text, container.members[container.position(key)].key_end)
        return container

    def add(self, text: str, path: KeyPath, key: Key, value: object) -> str:
        """Add a member to the object at `path` or, if the key is a number, an item to the list there."""
        text = text if text.strip() else "{}\n"
        unit = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        return _add_in_brackets(text, self.container(text, path), key, value, unit)

    def remove(self, text: str, path: KeyPath) -> str:
        return _remove_in_brackets(text, without_comments(text), self.container(text, path[:-1]), path[-1])


@frozen
class YamlSyntax:
    def load(self, text: str) -> Any:
        loaded = yaml.safe_load(text)
        return {} if loaded is None else loaded

    def container(self, text: str, path: KeyPath) -> ContainerSpan:
        node: Any = yaml.compose(text, yaml.SafeLoader)
        if not isinstance(node, yaml.CollectionNode):
            return ContainerSpan(len(text), len(text), (), has_brackets=False)
        for key in path:
            node = node.value[key] if isinstance(key, int) else {name.value: value for name, value in node.value}[key]
        members = tuple(_yaml_members(text, node))
        return ContainerSpan(node.start_mark.index, _yaml_end(text, node), members, node.flow_style)

    def add(self, text: str, path: KeyPath, key: Key, value: object) -> str:
        container = self.container(text, path)
        if container.has_brackets:
            return _add_in_brackets(text, container, key, value, None)
        block = yaml.safe_dump([value] if isinstance(key, int) else {key: value}, sort_keys=False, width=10_000)
        if not container.members:
            return _appended(text, block)
        last = container.members[-1]
        indent = " " * (last.start - _line_start(text, last.start))
        at = _line_end(text, last.end)
        # Removing these lines leaves the break before them, so that must be the one that ended the line.
        newline = "\n" if text.startswith("\n", at) else _newline(text)
        return text[:at] + "".join(newline + indent + line for line in block.splitlines()) + text[at:]

    def remove(self, text: str, path: KeyPath) -> str:
        container = self.container(text, path[:-1])
        if container.has_brackets:
            return _remove_in_brackets(text, text, container, path[-1])
        member = container.members[container.position(path[-1])]
        return _without_lines(text, member.start, member.end)


@frozen
class TomlSyntax:
    """Adds and removes whole tables of a TOML text."""

    def load(self, text: str) -> Any:
        return tomllib.loads(text)

    def add(self, text: str, path: KeyPath, key: Key, value: Any) -> str:
        # At the end of the file, where it cannot come between a comment and the table that the comment is about.
        for name in reversed((*path, key)):
            value = {name: value}
        return _appended(text, ("\n" if text else "") + tomlkit.dumps(value))

    def remove(self, text: str, path: KeyPath) -> str:
        # Writing the whole document back would regroup arrays of tables, and `del` takes the next table's comment.
        marked = text
        for key, table in _tables(tomlkit.parse(text).body, path):
            alone = tomlkit.document()
            alone.body.append((key, table))
            marked = marked.replace(alone.as_string(), _comments(table))
        rest = _CUT_WITH_BLANK_LINE.sub("", marked)
        return rest.removesuffix("\n").removesuffix("\r") if marked.endswith(_CUT) and text[-1] != "\n" else rest


Syntax = JsonSyntax | YamlSyntax | TomlSyntax
SYNTAXES: dict[FileFormat, Syntax] = {
    FileFormat.JSON: JsonSyntax(),
    FileFormat.JSON_WITH_COMMENTS: JsonSyntax(allows_comments=True),
    FileFormat.TOML: TomlSyntax(),
    FileFormat.YAML: YamlSyntax(),
}


def file_text(path: str, content: Any) -> str:
    """Write out a whole file's content in the format that its suffix names. Text stays as it is."""
    if isinstance(content, str):
        return content
    if path.endswith(".toml"):
        return tomlkit.dumps(content)
    return yaml.safe_dump(content, sort_keys=False) if path.endswith(".yaml") else json.dumps(content, indent=2) + "\n"


def _add_in_brackets(text: str, container: ContainerSpan, key: Key, value: object, unit: str | None) -> str:
    """Add a last member to a bracketed object or list. `unit` is one step of indentation, or None for one line."""
    last = container.members[-1] if container.members else None
    if last and "\n" not in text[container.start : container.end]:
        unit = None
    member = json.dumps(value, indent=unit, ensure_ascii=False)
    member = member if isinstance(key, int) else f"{json.dumps(key, ensure_ascii=False)}: {member}"
    outer = _newline(text) + _indentation(text, container.start)
    if unit is None:
        member = " " + member if last else member
    else:
        inner = _newline(text) + _indentation(text, last.start) if last else outer + unit
        member = ("\n" + member).replace("\n", inner)
    if last:
        return f"{text[: last.end]},{member}{text[last.end :]}"
    at = container.start + 1
    return text[:at] + member + (outer if unit and container.end - at == 1 else "") + text[at:]


def _remove_in_brackets(text: str, bare: str, container: ContainerSpan, key: Key) -> str:
    """Remove a member and its comma from a bracketed object or list. `bare` is the text with comments blanked."""
    index = container.position(key)
    member = container.members[index]
    start = len(text[: member.start].rstrip())
    if index > 0:
        comma = bare.index(",", container.members[index - 1].end)
        # After a comment the line break has to stay.
        start = start if start == comma + 1 else member.start
        return text[:comma] + text[comma + 1 : start] + text[member.end :]
    if len(container.members) > 1:
        comma = bare.index(",", member.end)
        return text[: member.start] + text[member.end : comma] + text[comma + 1 :].lstrip()
    inside = text[container.start + 1 : start] + text[member.end : container.end - 1]
    return text[: container.start + 1] + (inside if inside.strip() else "") + text[container.end - 1 :]


def _tables(body: list[Any], path: KeyPath) -> Iterator[tuple[Any, Table]]:
    """Find the parts of one TOML table, which may be scattered over the file."""
    for key, item in body:
        if isinstance(item, Table) and (not path or key.key == path[0]):
            yield from _tables(item.value.body, path[1:]) if path[1:] or item.is_super_table() else [(key, item)]


def _comments(table: Table) -> str:
    """Give what stays when a TOML table is removed: its comments and blank lines, with `_CUT` for each header."""
    kept = (item for key, item in table.value.body if key is None or isinstance(item, Table))
    parts = (_comments(item) if isinstance(item, Table) else item.as_string() for item in kept)
    return ("" if table.is_super_table() else _CUT) + "".join(parts)


def _appended(text: str, lines: str) -> str:
    """Add lines at the end of a text, keeping its kind of line break and whether it ends with one."""
    lines = lines if text.endswith("\n") or not text else "\n" + lines.removesuffix("\n")
    return text + lines.replace("\n", _newline(text))


def _without_lines(text: str, start: int, end: int) -> str:
    before, after = text[: _line_start(text, start)], text[_line_end(text, end) :]
    return before + after.partition("\n")[2] if after else before.removesuffix("\n").removesuffix("\r")


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _line_end(text: str, position: int) -> int:
    return position + len(text[position:].partition("\n")[0].removesuffix("\r"))


def _indentation(text: str, position: int) -> str:
    line = text[_line_start(text, position) : position]
    return line[: len(line) - len(line.lstrip())]


def without_comments(text: str) -> str:
    """Replace each comment in a JSON text by as many spaces, so that offsets stay the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else " " * len(found[0]), text)


def _json_container(text: str, position: int) -> ContainerSpan:
    start = _next_token(text, position)
    members: list[MemberSpan] = []
    position = start + 1
    while text[position := _next_token(text, position)] not in "]}":
        key, key_end = _DECODER.raw_decode(text, position) if text[start] == "{" else (len(members), position)
        _, end = _DECODER.raw_decode(text, _next_token(text, key_end))
        members.append(MemberSpan(key, position, key_end, end))
        position = end
    return ContainerSpan(start, position + 1, tuple(members))


def _next_token(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _yaml_members(text: str, node: Any) -> Iterator[MemberSpan]:
    for index, item in enumerate(node.value):
        if isinstance(node, yaml.MappingNode):
            name, value = item
            yield MemberSpan(name.value, name.start_mark.index, name.end_mark.index, _yaml_end(text, value))
        else:
            at = item.start_mark.index
            yield MemberSpan(index, at if node.flow_style else text.rfind("-", 0, at), at, _yaml_end(text, item))


def _yaml_end(text: str, node: Any) -> int:
    """Find where a YAML node's last value ends. A block's own end mark lies beyond any comments after it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())
