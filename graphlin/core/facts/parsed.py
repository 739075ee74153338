"""A file's facts in the form that is cached: with each string literal cut out, and noted by its position instead.

So nothing that is stored gives a literal back without the file itself. Names, such as a variable's, are stored.
"""

import re
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from itertools import accumulate, count, pairwise

from isal import isal_zlib as zlib
from msgspec import Struct, json, msgpack
from msgspec.structs import astuple, replace

from graphlin.core.facts.expressions import Record, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.privacy.spans import Span, TooCostly, line_shapes, spans_of, strings_at, surviving_text
from graphlin.core.snippets import digest_lines
from graphlin.core.text import decode_text

_TEXT, _TEMPLATE, _RECORD = (kind.__struct_config__.tag for kind in (Text, Template, Record))
_STRING = re.compile(rb'"([^"\\]*+(?:\\.[^"\\]*+)*+)"')
_LITERALS = re.compile(rf'(\[(?:{_TEXT},|{_TEMPLATE},\[|{_RECORD},\[))((?:(?:"(?:[^"\\]++|\\.)*+"|null),?)++)'.encode())
"""In the JSON of a file's tables, the first field of each expression that holds text from the file."""
_TABLES = ("definitions", "bindings", "calls", "uses", "imports", "exports", "stores")
_NO_TABLES = {name: getattr(FileFacts(""), name) for name in _TABLES}


class _Blanked(Struct, array_like=True):
    """JSON with `%s` in place of some strings. `order` says which of the `spans` fills each blank."""

    form: bytes
    order: list[int]
    spans: list[Span]


_blanked = msgpack.Decoder(_Blanked).decode
_heading = msgpack.Decoder(FileFacts).decode
_tables = json.Decoder(FileFacts).decode


class ParsedFile(Struct, array_like=True, frozen=True, gc=False):
    """The facts of one version of a file. All but `text` may be stored."""

    key: bytes
    """Identifies the path and the content."""
    is_damaged: bool
    _heading: bytes
    _tables: bytes = b""
    _settings: bytes = b""
    _settings_hashes: dict[str, str] = {}
    _line_shapes: bytes = b""
    is_storable: bool = True
    """False if the literals could not be traced in the file, and so `text` is the literals themselves."""
    is_plain: bool = False
    """Whether the file's content is its text already, as for most files, and needs no decoding."""
    text: bytes = b""
    """The file's text as UTF-8, from which the literals are read."""

    def outline(self) -> FileFacts:
        """Decode what needs no text: no tables, no settings, and only hashes for the index values that those give."""
        return _heading(self._heading)

    def heading(self) -> FileFacts:
        """Decode the general facts, such as the language and the settings. The large tables are left empty."""
        facts = self.outline()
        if self._settings:
            facts.settings, values = json.decode(self._filled(self._settings))
            facts.provides = tuple((key, value) for (key, _), value in zip(facts.provides, values, strict=True))
        return facts

    def facts(self) -> FileFacts:
        facts = self.heading()
        if self._tables:
            tables = _tables(self._filled(self._tables))
            for name in _TABLES:
                setattr(facts, name, getattr(tables, name))
        return facts

    def comparable(self) -> FileFacts:
        """Decode the facts with a hash for each reader's settings, which holds even where some text is lost."""
        return replace(self.facts(), settings=self._settings_hashes)

    def literals(self) -> list[bytes]:
        """List the strings that were cut out, as JSON writes them."""
        parts = (_blanked(zlib.decompress(part)) for part in (self._tables, self._settings) if part)
        return [string for part in parts for string in strings_at(part.spans, self.text)]

    def with_text(self, text: bytes) -> "ParsedFile":
        return replace(self, text=text)

    def with_content(self, content: bytes) -> "ParsedFile":
        """Join facts that were stored without their text to the content of their file."""
        return self.with_text(content if self.is_plain else text_of(content)) if self.is_storable else self

    def seen_through(self, later: "ParsedFile | None") -> "ParsedFile":
        """Stand in for a version whose text is gone. A literal on a line that the later one lacks equals no other."""
        outline, text = self.outline(), later.text if later else b""
        shapes = array("I", zlib.decompress(self._line_shapes) if self._line_shapes else b"")
        if self._settings:
            values = {_hash(value): value for _, value in later.heading().provides} if later else {}
            outline.provides = tuple((key, values.get(hashed, "\0")) for key, hashed in outline.provides)
        known = surviving_text(outline.digests, shapes, text, digest_lines(text))
        return _EarlierVersion(*astuple(replace(self, _heading=msgpack.encode(outline), _settings=b"", text=known)))

    def _filled(self, part: bytes) -> bytes:
        blanked = _blanked(zlib.decompress(part))
        strings = self._strings(blanked.spans)
        return blanked.form % tuple(map(strings.__getitem__, blanked.order))

    def _strings(self, spans: Iterable[Span]) -> list[bytes]:
        return strings_at(spans, self.text)


class _EarlierVersion(ParsedFile, frozen=True):
    """A parsed file whose text is only partly known."""

    def _strings(self, spans: Iterable[Span]) -> list[bytes]:
        return [b"\\u0000" if b"\0" in string else string for string in strings_at(spans, self.text)]


def file_key(path: str, version: str) -> bytes:
    return blake2b(f"{path}\0{version}".encode(), digest_size=16).digest()


def text_of(content: bytes) -> bytes:
    """Give a file's text as UTF-8 with LF, which is what the parsers read and positions count in."""
    return decode_text(content).encode(errors="replace")


def parsed_file(facts: FileFacts, version: str, text: bytes = b"", *, is_plain: bool = False) -> ParsedFile:
    """Encode a file's facts. `version` is the hash of its content, or says why it was not read."""
    key, heading = file_key(facts.path, version), replace(facts, settings={}, **_NO_TABLES)
    if not facts.line_count:
        return ParsedFile(key, bool(facts.damaged_lines), msgpack.encode(heading), is_plain=is_plain)
    tables = _cut_literals(json.encode(FileFacts("", **{name: getattr(facts, name) for name in _TABLES})))
    settings = (
        _cut_strings(json.encode((facts.settings, [value for _, value in facts.provides]))) if facts.settings else None
    )
    if settings:
        heading.provides = tuple((key, _hash(value)) for key, value in facts.provides)
    strings = [*dict.fromkeys((*tables[1], *(settings[1] if settings else ())))]
    try:
        spans, is_storable = spans_of(strings, text), True
    except TooCostly:
        spans, is_storable = list(pairwise(accumulate(map(len, strings), initial=0))), False
        text = b"".join(strings)
    span_of = dict(zip(strings, spans, strict=True))

    def packed(form: bytes, blanks: list[bytes]) -> bytes:
        numbers = dict(zip(dict.fromkeys(blanks), count()))
        blanked = _Blanked(form, [*map(numbers.__getitem__, blanks)], [*map(span_of.__getitem__, numbers)])
        return zlib.compress(msgpack.encode(blanked), 1)

    return ParsedFile(
        key,
        bool(facts.damaged_lines),
        msgpack.encode(heading),
        packed(*tables),
        packed(*settings) if settings else b"",
        {name: _hash(data) for name, data in facts.settings.items()},
        zlib.compress(array("I", line_shapes(text)).tobytes(), 1),
        is_storable,
        is_plain,
        text,
    )


def _hash(value: object) -> str:
    return blake2b(json.encode(value), digest_size=12).hexdigest()


def _cut_strings(encoded: bytes) -> tuple[bytes, list[bytes]]:
    """Replace every string in some JSON with a blank, and list them."""
    parts = _STRING.split(encoded)
    return b'"%s"'.join(parts[::2]), parts[1::2]


def _cut_literals(encoded: bytes) -> tuple[bytes, list[bytes]]:
    """Replace the literals in the JSON of a file's tables with blanks, and list them."""
    parts = _LITERALS.split(encoded)
    form, strings = _cut_strings(b"\0".join(parts[2::3]))
    parts[::3] = [part.replace(b"%", b"%%") for part in parts[::3]] if b"%" in encoded else parts[::3]
    parts[2::3] = form.split(b"\0") if len(parts) > 1 else []
    return b"".join(parts), strings
