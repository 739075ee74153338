"""Finds the secrets in configuration by its keys, in a tree that YAML, JSON, XML, TOML and INI are all read into."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.structure.judging import (
    Certainty,
    certainty_of_key,
    is_echo,
    is_table_of_logins,
    is_user_key,
    is_value_key,
    last_word,
    secret_parts,
)


class DocumentEntry(NamedTuple):
    """A key with its value: a place in the text, or more settings. The items of a list have no key."""

    key: bytes
    value: "Span | list[DocumentEntry]"


_NAMING = (b"name", b"key", b"env", b"variable", b"id", b"type", b"label")
_OF_USERS = re.compile(rb"(?i)passwords$|credentials$|auth.?users$")
_SMALL = 8_000
_ALIAS = re.compile(rb"(?:\s++value)?: \*\w")
_PROSE = re.compile(rb"\w \w")
_MAX_DEPTH = 100
_ASCII = bytes(byte if 32 <= byte < 127 or byte == 10 else 32 if byte == 9 else ord("x") for byte in range(256))
_NOT_YAML = re.compile(rb"^ *+(?:\{\{[^\n]*\}\}|\{%[^\n]*%\}|//[^\n]*+) *+$|(\{\{[^\n]*?\}\})", re.MULTILINE)
_SCALAR = re.compile(rb"""(?:[&!]\S*+\s++)*+(?:["']|[|>][^\n]*+\n)?""")
_TAG = re.compile(
    rb"""<(/?)([A-Za-z_][\w:.-]*+)((?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+)>(?:\s*+<!\[CDATA\[(.*?)\]\]>)?([^<]*+)"""
)
_ATTRIBUTE = re.compile(rb"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ENTRY = re.compile(
    rb"""^[ \t]*+(?:\[++([^\]\n]++)\]|["']?([\w.@\[\]-]++)["']?[ \t]*+[=:][ \t]*+(?:\\\n[ \t]*+)?(?:
        (\[[^\[\]]*+\]|\{[^{}\n]*+\}) | "{3}([^"]*+) | "((?:[^"\\\n]|\\.)*+)" | '([^'\n]*+)' | ((?:\S|[ ](?![ #;]))*+)
    ))""",
    re.MULTILINE | re.VERBOSE,
)
_INLINE = re.compile(rb"""(?:(?<![\w-])([\w-]++) *+= *+)?(?:"([^"\n]*+)"|'([^'\n]*+)')""")


def document_secrets(
    source: bytes, settings: list[DocumentEntry], above: bytes = b"", outer: Certainty = Certainty.NONE
) -> Iterator[Span]:
    """Find the secrets among settings that stand under the key `above`, whose certainty is `outer`."""
    names = (source[slice(*value)] for key, value in settings if type(value) is tuple and last_word(key) in _NAMING)
    named = max(map(certainty_of_key, names), default=Certainty.NONE)
    texts = [(key, source[slice(*value)] if type(value) is tuple else b"") for key, value in settings if outer]
    has_logins = _OF_USERS.search(above) is not None and is_table_of_logins(texts)
    for key, value in settings:
        if key == b"key" and type(value) is tuple:  # A property list has its keys and values in turn.
            named = certainty_of_key(source[slice(*value)]) if len(settings) > 4 else named
        lead, _, last = key.rpartition(b".")
        if is_value_key(last) or key == b"string":
            certainty = max(outer, named, certainty_of_key(lead))
        elif outer >= Certainty.LOGIN and (has_logins or is_user_key(key)):
            certainty = Certainty.SURE
        elif last_word(key) in _NAMING:
            certainty = certainty_of_key(key) or certainty_of_key(above + b"." + key)
        else:
            certainty = certainty_of_key(key) or (min(outer, Certainty.LIKELY) if key else outer)
        if isinstance(value, list):
            # Compose and Kubernetes list secrets by their names.
            is_listing = last_word(key) == b"secrets"
            yield from document_secrets(source, value, key, Certainty.NONE if is_listing else certainty)
        elif certainty and not is_echo(key, source[slice(*value)]):
            yield from secret_parts(source, value, certainty)


def yaml_blocks(source: bytes, names: list[Span]) -> list[Span]:
    """The parts of a YAML file that are worth reading: around each telling name, the block that it is an entry of."""
    if len(source) < _SMALL or any(_ALIAS.match(source, end) for _, end in names):
        return [(0, len(source))]
    blocks: list[Span] = []
    for start, end in names:
        if (blocks and start < blocks[-1][1]) or _PROSE.search(source, start - 2, end + 2):
            continue
        line = source.rfind(b"\n", 0, start) + 1
        depth = start - line - len(source[line:start].lstrip(b" -"))
        above = [found.end() for found in _outside(depth).finditer(source, max(0, line - _SMALL), start + 1)]
        # An entry of a very large block is read by itself.
        below = _outside(depth if above else depth + 1).search(source, end)
        blocks.append((above[-1] if above else line, below.start() if below else len(source)))
    return blocks


def _outside(depth: int) -> re.Pattern[bytes]:
    """A pattern for the start of a line that is indented less than this."""
    return re.compile(rb"\n(?! {%d}| *+[#\n])" % max(1, depth))


def read_yaml(source: bytes) -> list[DocumentEntry]:
    """Read YAML or JSON as far as it is valid, without a template's own syntax."""
    import yaml  # Takes 24 ms to import, and many projects have no YAML.

    text = _NOT_YAML.sub(lambda found: (b"x" if found[1] else b" ") * len(found[0]), source.translate(_ASCII))
    documents: list[DocumentEntry] = []
    opened: list[tuple[list[DocumentEntry], bool]] = [(documents, False)]
    anchors: dict[str, Span] = {}
    key: bytes | None = None
    with suppress(yaml.YAMLError):
        for event in yaml.parse(text, Loader=yaml.CSafeLoader):
            settings, is_mapping = opened[-1]
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append(([], isinstance(event, yaml.MappingStartEvent)))
                settings.append(DocumentEntry(key or b"", opened[-1][0]))
                key = None
                if len(opened) > _MAX_DEPTH:
                    break
            elif isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
            elif isinstance(event, yaml.NodeEvent):
                span = anchors.get(event.anchor or "", (0, 0))
                if isinstance(event, yaml.ScalarEvent) and event.start_mark and event.end_mark:
                    start, end = event.start_mark.index, event.end_mark.index
                    lead = _SCALAR.match(source, start, end)
                    is_reference = (event.tag or "").startswith("!")
                    span = (lead.end() if lead else start, end - (event.style in ("'", '"')))
                    span = anchors[event.anchor or ""] = (0, 0) if is_reference else span
                if is_mapping and key is None:
                    key = source[slice(*span)][:200]
                else:
                    settings.append(DocumentEntry(key or b"", span))
                    key = None
    return documents


def read_markup(source: bytes) -> list[DocumentEntry]:
    """Read XML or HTML, however damaged. An element's text is its `value`."""
    top: list[DocumentEntry] = []
    opened = [DocumentEntry(b"", top)]
    for tag in _TAG.finditer(source):
        if tag[1]:
            names = [each.key for each in opened]
            del opened[len(names) - 1 - names[::-1].index(tag[2]) if tag[2] in names else len(names) :]
            continue
        attributes = _ATTRIBUTE.finditer(source, *tag.span(3))
        inner = [DocumentEntry(found[1], found.span(found.lastindex or 0)) for found in attributes]
        is_open, text = not tag[3].endswith(b"/"), tag.span(4 if tag[4] else 5)
        has_text = is_open and source[slice(*text)].strip()
        parent = opened[-1].value
        assert isinstance(parent, list)
        parent.append(DocumentEntry(tag[2], text if has_text and not inner else inner))
        inner += [DocumentEntry(b"value", text)] if has_text else []
        if is_open and len(opened) < _MAX_DEPTH:
            opened.append(DocumentEntry(tag[2], inner))
    return top


def read_sections(source: bytes) -> list[DocumentEntry]:
    """Read TOML, INI or properties, however damaged."""
    top: list[DocumentEntry] = []
    section = top
    for found in _ENTRY.finditer(source):
        if found[1]:
            section = []
            top.append(DocumentEntry(found[1], section))
        elif found[3]:
            inline = _INLINE.finditer(source, *found.span(3))
            section.append(
                DocumentEntry(
                    found[2], [DocumentEntry(each[1] or b"", each.span(each.lastindex or 0)) for each in inline]
                )
            )
        else:
            section.append(DocumentEntry(found[2], found.span(found.lastindex or 0)))
    return top


def read_table(source: bytes) -> list[DocumentEntry]:
    """Read values that are separated by commas or tabs, under the names in the first line."""
    cell = re.compile(rb'(?:^|[,\t])(?:"((?:[^"\n]|"")*+)"|([^,\t\n]*+))', re.MULTILINE)
    rows: list[list[Span]] = []
    for found in cell.finditer(source):
        if not found[0].startswith((b",", b"\t")) or not rows:
            rows.append([])
        rows[-1].append(found.span(found.lastindex or 0))
    names = [source[slice(*span)] for span in rows[0]]
    return [DocumentEntry(b"", list(map(DocumentEntry, names, row))) for row in rows[1:]]
