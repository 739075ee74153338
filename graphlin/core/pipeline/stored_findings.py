"""Encodes a file's findings for the cache, with each word that a literal holds replaced by where that literal is.

A finding may hold any string from the code, such as an address with its password, and most never reach the map.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any

from msgspec import Struct, convert, msgpack, to_builtins

from graphlin.core.link.project import ProjectFacts
from graphlin.core.system.assembly import Findings

_WORD = re.compile(r"[^\W_]+")
_ESCAPE = re.compile(r"\\(?:u....|.)")
_ON_THE_MAP = ("class:", "function:", "module:")


class _Quote(Struct, array_like=True):
    """A word of a file's literals, by its place among them. `case` has the bits in which the wanted word differs."""

    path: str
    number: int
    case: bytes = b""


class _StoredFindings(Struct, array_like=True):
    """For each recogniser, the class and fields of each finding. Strings are templates with a field for each quote."""

    findings: list[list[tuple[str, Any]]]
    quotes: list[_Quote]


_decode = msgpack.Decoder(_StoredFindings).decode


def encode_findings(findings: Findings, files: ProjectFacts, paths: Sequence[str]) -> tuple[bytes, set[str]]:
    """Encode findings that may draw on the literals of the files at `paths`, and say which of those they quote."""
    quotes: list[_Quote] = []

    @cache
    def field(word: str) -> str:
        for path in paths:
            words, numbers = _words(files, path)
            if (number := numbers.get(word.encode().lower())) is not None:
                quotes.append(_Quote(path, number, _xor(words[number], word.encode()).rstrip(b"\0")))
                return f"{{{len(quotes) - 1}}}"
        return word

    @cache
    def template(text: str) -> str:
        escaped = text.replace("{", "{{").replace("}", "}}")
        is_id = text.startswith(_ON_THE_MAP) and text.partition(":")[2].partition("#")[0] in files
        return escaped if is_id or text in files else _WORD.sub(lambda word: field(word[0]), escaped)

    encoded = [[(type(each).__name__, _changed(to_builtins(each), template)) for each in group] for group in findings]
    return msgpack.encode(_StoredFindings(encoded, quotes)) if findings else b"", {quote.path for quote in quotes}


def decode_findings(encoded: bytes, files: ProjectFacts) -> Findings:
    """Decode findings. The files that they quote must be as they were."""
    if not encoded:
        return ()
    stored = _decode(encoded)
    words = [_xor(_words(files, quote.path)[0][quote.number], quote.case).decode() for quote in stored.quotes]
    filled, kinds = cache(lambda template: template.format(*words)), _kinds()
    return tuple(
        tuple(convert(_changed(each, filled), kinds[kind]) for kind, each in group) for group in stored.findings
    )


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    """Apply a function to every string in a finding but for its origin, which holds only a path, an id and hashes."""
    if type(value) is str:
        return change(value)
    if type(value) is dict:
        return {key: each if key == "origin" else _changed(each, change) for key, each in value.items()}
    return [_changed(each, change) for each in value] if type(value) in (list, tuple) else value


def _words(files: ProjectFacts, path: str) -> tuple[list[bytes], dict[bytes, int]]:
    """The words of a file's literals, and the place of each in that list by its lower case."""
    if (key := (_words, path)) not in files.shared:
        text = _ESCAPE.sub(" ", b" ".join(files.parsed[path].literals()).decode())
        words = [word.encode() for word in dict.fromkeys(_WORD.findall(text))]
        files.shared[key] = words, {word.lower(): number for number, word in enumerate(words)}
    found: tuple[list[bytes], dict[bytes, int]] = files.shared[key]
    return found


def _xor(word: bytes, other: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip_longest(word, other, fillvalue=0)) if other else word


@cache
def _kinds() -> dict[str, type]:
    """The classes of findings by name. No two classes of Graphlin share one."""
    return {kind.__name__: kind for kind in Struct.__subclasses__() if kind.__module__.startswith("graphlin.")}
