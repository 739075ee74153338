"""Finds where each member of a JSON or YAML text stands, so that an edit can leave every other byte alone."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml
from attrs import frozen

from graphlin.core.hosts.launch import KeyPath

Key = str | int

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|//[^\r\n]*+|/\*.*?\*/', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*+")
_DECODER = json.JSONDecoder()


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


def without_comments(text: str) -> str:
    """Replace each comment in a JSON text by as many spaces, so that offsets stay the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else " " * len(found[0]), text)


def json_container(text: str, path: KeyPath) -> ContainerSpan:
    text = without_comments(text)
    container = _json_container(text, 0)
    for key in path:
        container = _json_container(text, container.members[container.position(key)].key_end)
    return container


def yaml_container(text: str, path: KeyPath) -> ContainerSpan:
    node: Any = yaml.compose(text, yaml.SafeLoader)
    if node is None:
        return ContainerSpan(len(text), len(text), (), has_brackets=False)
    for key in path:
        node = node.value[key] if isinstance(key, int) else {name.value: value for name, value in node.value}[key]
    return ContainerSpan(
        node.start_mark.index, _yaml_end(text, node), tuple(_yaml_members(text, node)), node.flow_style
    )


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
            start = item.start_mark.index
            yield MemberSpan(
                index, start if node.flow_style else text.rfind("-", 0, start), start, _yaml_end(text, item)
            )


def _yaml_end(text: str, node: Any) -> int:
    """Find where a YAML node's last value ends. A block's own end mark lies beyond any comments after it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())
