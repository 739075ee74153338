"""Parses YAML into a tree that remembers its lines. An alias shares its anchor's tree, so nothing is expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from attrs import define, evolve

from graphlin.core.facts.readers import TEMPLATED, Malformed
from graphlin.core.system.strings import HOLE

MAX_DEPTH = 100
MAX_TEXT = 2000
"""How much of a setting's value is looked at for an address, whose host and path come well before that."""
MAX_ENTRIES = 500_000
"""The most entries that a document may have, counting those that aliases repeat, and a long text as several."""
_NULLS = ("", "~", "null", "Null", "NULL")
_PASTED_KEY = re.compile(r"([\w.-]+:|-)?\xa0")
"""Matches a key or an item that was copied from a web page, and that YAML takes for plain text."""
_TEMPLATE = re.compile(r"""^(?:[^"'#\n]*?[:-][ \t])?[ \t]*\{[{%]""", re.MULTILINE)
"""Matches a template's tag outside quotes and comments."""
_BARE_VARIABLE = re.compile(r"\$++([A-Za-z_]\w*)")
_PLACEHOLDER = re.compile(r"\{\{[^{}]*+\}\}|#\{[^{}]*+\}|\$\([^()]*+\)|<[\w -]++>|^@[\w.-]++@|%\w++%$")


@define
class YamlNode:
    """A scalar, list or mapping. Asking it for what it does not have gives an empty value, never an error."""

    value: str | list[YamlNode] | dict[str, YamlNode] | None = None
    line: int = 1
    """The line at which it starts. For a mapping's entry, that is the line of its key."""
    end_line: int = 1
    size: int = 1
    tag: str = ""
    """Compose's `!reset` or `!override`, if it has one."""

    def __getitem__(self, key: str) -> YamlNode:
        return self.entries.get(key) or YamlNode()

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def entries(self) -> dict[str, YamlNode]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list[YamlNode]:
        """The items of a list. A scalar or a mapping counts as a list of one."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    @property
    def words(self) -> str:
        return " ".join(item.text for item in self.items)


def read_documents(text: str, *, has_unique_keys: bool = False) -> list[YamlNode]:
    import yaml  # Takes 24 ms to import, and many projects have no YAML.

    try:
        return list(_build(yaml.parse(text, Loader=yaml.CSafeLoader), has_unique_keys))
    except yaml.YAMLError as error:
        if _TEMPLATE.search(text):
            raise Malformed(TEMPLATED, None) from None
        mark = getattr(error, "problem_mark", None)
        raise Malformed("malformed YAML", mark.line + 1 if mark else 1) from None


def _build(events: Iterator[Any], has_unique_keys: bool) -> Iterator[YamlNode]:
    anchors: dict[str, YamlNode] = {}
    open_items: list[tuple[Any, list[YamlNode]]] = []
    for event in events:
        kind, line = type(event).__name__, event.start_mark.line + 1
        if kind in ("MappingStartEvent", "SequenceStartEvent"):
            open_items.append((event, []))
            if len(open_items) > MAX_DEPTH:
                raise Malformed("YAML nested too deeply", line)
            continue
        if kind == "ScalarEvent":
            if "\xa0" in event.value and not event.style and _PASTED_KEY.match(event.value):
                raise Malformed("malformed YAML: a no-break space stands for a space", line)
            end_line = max(line, event.end_mark.line + bool(event.end_mark.column))
            text = None if event.value in _NULLS and not event.style else event.value
            item = YamlNode(text, line, end_line, 1 + len(event.value) // 100)
        elif kind == "AliasEvent":
            if event.anchor not in anchors:
                raise Malformed("malformed YAML: an alias has no anchor", line)
            item = evolve(anchors[event.anchor], line=line, end_line=line)
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            event, children = open_items.pop()
            line, size = event.start_mark.line + 1, 1 + sum(child.size for child in children)
            if size > MAX_ENTRIES:
                raise Malformed("YAML aliases expand too far", line)
            value = _mapping(children, has_unique_keys) if kind == "MappingEndEvent" else children
            item = YamlNode(value, line, children[-1].end_line if children else line, size)
        else:
            continue
        if kind != "AliasEvent":
            item.tag = event.tag if event.tag in ("!reset", "!override") else ""
            anchors[event.anchor] = item
        if open_items:
            open_items[-1][1].append(item)
        else:
            yield item


def _mapping(children: list[YamlNode], has_unique_keys: bool) -> dict[str, YamlNode]:
    merged: dict[str, YamlNode] = {}
    own: dict[str, YamlNode] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if isinstance(key.value, dict):  # `{{ name }}` is valid YAML, by accident.
            raise Malformed(TEMPLATED, None)
        if key.text == "<<":
            for base in reversed(value.items):
                merged |= base.entries
        elif has_unique_keys and key.text in own:
            raise Malformed("malformed YAML: a key is repeated", key.line)
        else:
            own[key.text] = YamlNode(value.value, key.line, max(key.line, value.end_line), value.size, value.tag)
    return merged | own


def setting_value(written: str) -> str:
    """A setting's value with `${NAME}` for each variable, and `{}` for what a template or a deployer fills in."""
    return _PLACEHOLDER.sub(HOLE, _BARE_VARIABLE.sub(r"${\1}", written.strip()[:MAX_TEXT])) or HOLE
