"""Finds secrets by their place in a Kubernetes manifest, an SQL statement, a command or a call that logs in."""

import re
from collections.abc import Iterator

from graphlin.core.privacy.anchored import Anchored
from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.values import Suspicion, is_harmless, is_reference, suspicion

_VALUE_THEN_NAME = Anchored({b"- value: ": rb""" *+["']?([^\r\n]{0,512}?)["']?\r?\n ++name: ++["']?([\w.-]++)"""})
_DOCUMENT = re.compile(rb"(?:^(?!---).*+\n?)++", re.MULTILINE)
_IS_SECRET = re.compile(rb"^kind: Secret\s", re.MULTILINE)
_DATA = re.compile(rb"^(?:data|stringData):\s*?\n((?:[ \r].*+\n?|\n)++)", re.MULTILINE)
_ENTRY = re.compile(rb"""^( ++)(?:[\w.-]++: ++(?:[|>][+-]?\r?$|["']?(.*?)["']?\r?$)|(.++))""", re.MULTILINE)
_WORD = rb"""([^\s"'`\\,;)\]}]{1,256}+)"""
_ARGUMENT = rb"""\s{0,200}+(?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|[\w.]{1,80}+),"""
_JOINED = rb"\s{0,200}+[+.]?\s{0,200}+"
_PASSWORD = rb"""\s{0,200}+(?:"([^"\\\n]{1,256}+)"|'([^'\\\n]{1,256}+)')\s{0,200}+[,)]"""
_IN_COMMANDS = Anchored(
    {
        b"password '": rb"([^'\n]{1,256}+)'(?=[;\"]| [a-z]|\s*+\Z)",
        b"identified by '": rb"([^'\n]{1,256}+)'",
        b"curl ": rb"""[^\n]{0,200}?(?<= )(?:-u|--user) ["']?[\w.@-]++:([^\s"'\\]++)""",
        b"mysql": rb"""(?:admin|dump)?["', ][^\n|&;]{0,200}?(?<=[ "'])-p(?![0-9]{1,5}\b)["']?""" + _WORD,
        b"redis-cli": rb"""[^\n|&;]{0,200}?(?<=[ "'])-a["', ]{1,5}+""" + _WORD,
        b"neo4j_auth": rb"""["':= ]{1,5}+neo4j/""" + _WORD,
        b"://": rb"""[\w.-]{0,80}+:["']""" + _JOINED + rb"""["']([^"'\n]{1,256}+)["']""" + _JOINED + rb"""["']@""",
        b"jdbc:oracle:": rb"""\w++:\w++/([^\s"'@]{1,256}+)@""",
    }
)
_IN_CALLS = Anchored(
    {
        b"auth": rb"(?: ?= ?)?\(" + _ARGUMENT + _PASSWORD,
        b"login": rb"\(" + _ARGUMENT + _PASSWORD,
        b"credential": rb"s?\(" + _ARGUMENT + _PASSWORD,
        b"connect": rb"(?:ion)?\(" + _ARGUMENT * 2 + _PASSWORD,
        **dict.fromkeys((b"sequelize(", b"pdo(", b"mysqli("), _ARGUMENT * 2 + _PASSWORD),
    }
)


def placed_secrets(source: bytes, lowered: bytes) -> Iterator[Span]:
    spans = _found(_IN_COMMANDS, lowered)
    spans += (span for span in _found(_IN_CALLS, lowered) if not is_harmless(b"password", source[span[0] : span[1]]))
    if b"kind: Secret" in source:
        spans += _secret_objects(source)
    spans += (found.span(1) for found in _VALUE_THEN_NAME.finditer(source) if suspicion(found[2]) is Suspicion.ANY)
    return (span for span in spans if not is_reference(source[span[0] : span[1]]))


def _found(patterns: Anchored, lowered: bytes) -> list[Span]:
    return [found.span(found.lastindex or 0) for found in patterns.finditer(lowered)]


def _secret_objects(source: bytes) -> Iterator[Span]:
    for document in _DOCUMENT.finditer(source):
        if _IS_SECRET.search(source, *document.span()):
            for data in _DATA.finditer(source, *document.span()):
                entries = list(_ENTRY.finditer(source, *data.span(1)))
                for entry in entries:
                    if len(entry[1]) > len(entries[0][1]):
                        yield entry.end(1), entry.end()
                    elif entry[2]:
                        yield entry.span(2)
