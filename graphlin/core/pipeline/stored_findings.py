"""Encodes a file's findings for the cache, with each word that a literal holds replaced by where that literal is.

A finding may hold any string from the code, such as an address with its password, and most never reach the map.
"""

import re
from collections.abc import Callable, Container, Sequence
from functools import cache
from typing import Any

from msgspec import Struct, convert, msgpack, structs

from graphlin.core.link.project import ProjectFacts
from graphlin.core.privacy.spans import Span, spans_of, strings_at
from graphlin.core.system.assembly import Findings

_WORD = re.compile(r"[^\W_]+")
_ESCAPE = re.compile(r"\\(?:u....|.)")
_MAX_JOINED_BYTES = 500
_ON_THE_MAP = ("class:", "function:", "module:")


class _Quote(Struct, array_like=True):
    """A word by its position in a file. `case` has the bits in which the wanted word differs from the one there."""

    path: str
    span: Span
    case: bytes = b""


class _StoredFindings(Struct, array_like=True):
    """For each recogniser, the class and fields of each finding. Strings are templates with a field for each quote."""

    findings: list[list[tuple[str, Any]]]
    quotes: list[_Quote]


_decode = msgpack.Decoder(_StoredFindings).decode


def encode_findings(
    findings: Findings, files: ProjectFacts, own_path: str, others: Sequence[str]
) -> tuple[bytes, set[str]]:
    """Encode a file's findings, which may draw on the literals of `others` too. Also say which files they quote."""
    quotes: list[_Quote] = []
    own_text, names = files.parsed[own_path].text, _WORD.findall(own_path)
    lowered = own_text.lower()

    @cache
    def literal_words() -> dict[bytes, tuple[str, bytes]]:
        return {key: (path, word) for path in (*others, own_path) for key, word in _words(files, path).items()}

    def quoted(path: str, span: Span, word: bytes, written: bytes) -> str:
        quotes.append(_Quote(path, span, _xor(word, written)))
        return f"{{{len(quotes) - 1}}}"

    def from_literal(piece: bytes) -> str:
        path, written = literal_words()[piece.lower()]
        return quoted(path, spans_of([written], files.parsed[path].text)[0], piece, written)

    @cache
    def field(text: str) -> str:
        word = text.encode()
        # Any place in its own file will do. To quote another file is to be linked again at each edit of it.
        nearby = quotes[-1].span[0] if quotes and quotes[-1].path == own_path else 0  # Findings mostly come in order.
        if (start := lowered.find(word.lower(), nearby)) >= 0 or (start := lowered.find(word.lower())) >= 0:
            return quoted(own_path, (start, start + len(word)), word, own_text[start : start + len(word)])
        pieces = () if text in names else _split(word, literal_words())
        return (
            "".join(each.decode() if each.lower() not in literal_words() else from_literal(each) for each in pieces)
            or text
        )

    @cache
    def template(text: str) -> str:
        escaped = text.replace("{", "{{").replace("}", "}}")
        is_id = text.startswith(_ON_THE_MAP) and text.partition(":")[2].partition("#")[0] in files
        return escaped if is_id or text in files else _WORD.sub(lambda word: field(word[0]), escaped)

    encoded = [[(type(each).__name__, _templated(each, template)) for each in group] for group in findings]
    return msgpack.encode(_StoredFindings(encoded, quotes)) if findings else b"", {quote.path for quote in quotes}


def decode_findings(encoded: bytes, files: ProjectFacts) -> Findings:
    """Decode findings. The files that they quote must be as they were."""
    if not encoded:
        return ()
    stored = _decode(encoded)
    words = [
        _xor(strings_at([each.span], files.parsed[each.path].text)[0], each.case).decode() for each in stored.quotes
    ]
    fill, kinds = cache(lambda template: template.format(*words)), _kinds()
    return tuple(tuple(convert(_filled(each, fill), kinds[kind]) for kind, each in group) for group in stored.findings)


def _split(word: bytes, known: Container[bytes]) -> tuple[bytes, ...]:
    """Split a word into known words and numbers, since strings may be joined. Give nothing if that fails."""
    splits: dict[int, tuple[bytes, ...]] = {0: ()}
    for start in range(min(len(word), _MAX_JOINED_BYTES)):
        for end in range(start + 1, min(len(word), _MAX_JOINED_BYTES) + 1) if start in splits else ():
            if (piece := word[start:end]).lower() in known or piece.isdigit():
                splits.setdefault(end, (*splits[start], piece))
    return (word,) if word.lower() in known else splits.get(len(word), ())


def _templated(value: object, template: Callable[[str], str]) -> object:
    """Replace each string in a finding. An origin, which holds only a path, an id and hashes, is left as it is."""
    if type(value) is str:
        return template(value)
    if isinstance(value, Struct):
        fields = structs.asdict(value).items()
        return {name: each if name == "origin" else _templated(each, template) for name, each in fields}
    return [_templated(each, template) for each in value] if isinstance(value, tuple | frozenset) else value


def _filled(value: Any, fill: Callable[[str], str]) -> Any:
    if type(value) is dict:
        return {name: each if name == "origin" else _filled(each, fill) for name, each in value.items()}
    if type(value) is list:
        return [_filled(each, fill) for each in value]
    return fill(value) if type(value) is str else value


def _words(files: ProjectFacts, path: str) -> dict[bytes, bytes]:
    """The words of a file's literals, each by its lower case."""
    if (key := (_words, path)) not in files.shared:
        text = _ESCAPE.sub(" ", b" ".join(files.parsed[path].literals()).decode())
        files.shared[key] = {word.lower(): word for word in map(str.encode, _WORD.findall(text))}
    found: dict[bytes, bytes] = files.shared[key]
    return found


def _xor(word: bytes, other: bytes) -> bytes:
    """Combine two words of one length bit by bit. Empty bytes stand for all zeros."""
    return b"" if word == other else bytes(a ^ b for a, b in zip(word, other, strict=True)) if other else word


@cache
def _kinds() -> dict[str, type]:
    """The classes of findings by name. No two classes of Graphlin share one."""
    return {kind.__name__: kind for kind in Struct.__subclasses__() if kind.__module__.startswith("graphlin.")}
