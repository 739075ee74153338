"""Secrets known by their place in a Kubernetes manifest, an SQL statement or a command."""

import re
from collections.abc import Iterator

from graphlin.core.privacy.shapes import Span
from graphlin.core.privacy.values import Suspicion, is_reference, suspicion

_VALUE_THEN_NAME = re.compile(rb"""- value: ++["']?([^\r\n]{0,512}?)["']?\r?\n ++name: ++["']?([\w.-]++)""")
_DOCUMENT = re.compile(rb"(?:^(?!---).*+\n?)++", re.MULTILINE)
_IS_SECRET = re.compile(rb"^kind: Secret\s", re.MULTILINE)
_DATA = re.compile(rb"^(?:data|stringData):\s*?\n((?:[ \r].*+\n?|\n)++)", re.MULTILINE)
_ENTRY = re.compile(rb"""^( ++)(?:[\w.-]++: ++(?:[|>][+-]?\r?$|["']?(.*?)["']?\r?$)|(.++))""", re.MULTILINE)
_IN_COMMANDS = [
    re.compile(rb"password '([^'\n]{1,256}+)'(?=[;\"]| [a-z]|\s*+\Z)"),
    re.compile(rb"identified by '([^'\n]{1,256}+)'"),
    re.compile(rb"""curl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[\w.@-]++:([^\s"'\\]++)"""),
]


def placed_secrets(source: bytes, lowered: bytes) -> Iterator[Span]:
    spans = [found.span(1) for pattern in _IN_COMMANDS for found in pattern.finditer(lowered)]
    if b"kind: Secret" in source:
        spans += _secret_objects(source)
    spans += (found.span(1) for found in _VALUE_THEN_NAME.finditer(source) if suspicion(found[2]) is Suspicion.ANY)
    return (span for span in spans if not is_reference(source[span[0] : span[1]]))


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
