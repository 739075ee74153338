"""Finds secrets by their place in a URL, a Kubernetes manifest, an SQL statement, a command or a call that logs in."""

import re
from collections.abc import Iterator

from graphlin.core.privacy.anchored import Anchored
from graphlin.core.privacy.shapes import Span, looks_generated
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

# Unescaped `/`, `#` and `@` are common in passwords, so the last `@` before the host ends the credentials.
_CREDENTIALS = re.compile(
    rb"""://(?P<user>(?:\$\{[^}\s]{1,80}\}|[^\s:/"'`<>?\#\\]){0,256})
    (?::(?![0-9]{1,5}[/?]|\$?\{[\w.:-]{0,40}\}/)(?P<password>(?:(?!://)[^\s"'`\\]){1,512}))?@(?=[\w$\[{%/<-])""",
    re.VERBOSE,
)
_URL = Anchored({b"://": rb"""[^\s/"'`<>?\\]*+(?P<rest>(?:(?!://)[^\s"'`<>\\])*+)"""})
_PART = re.compile(rb"[\w%+~:.-]{8,}+")
_WEBHOOK = re.compile(rb"(?:hooks\.slack\.com/\w+/\w+/\w+|/api/webhooks/[0-9]+)/([\w-]{8,}+)")
_GO_DSN = Anchored({b"@tcp(": b"", b"@unix(": b""})
_GO_DSN_PASSWORD = re.compile(rb"""(?<![\w.-])[\w.-]++:([^\s"'`]++)\Z""")


def placed_secrets(source: bytes, lowered: bytes) -> Iterator[Span]:
    spans = _found(_IN_COMMANDS, lowered)
    spans += (span for span in _found(_IN_CALLS, lowered) if not is_harmless(b"password", source[span[0] : span[1]]))
    if b"kind: Secret" in source:
        spans += _secret_objects(source)
    spans += (found.span(1) for found in _VALUE_THEN_NAME.finditer(source) if suspicion(found[2]) is Suspicion.ANY)
    return (span for span in spans if not is_reference(source[span[0] : span[1]]))


def url_secrets(source: bytes) -> Iterator[Span]:
    """Find the secrets in URLs: the password, a token as the user, and tokens in the path or the query."""
    for url in _URL.finditer(source):
        start = url.start("rest")
        if found := _CREDENTIALS.match(source, url.start()):
            start = max(start, found.end())
            if found["password"] and not is_reference(found["password"]):
                yield found.span("password")
            if looks_generated(found["user"]):
                yield found.span("user")
        if found := _WEBHOOK.search(source, url.start(), url.end()):
            yield found.span(1)
        yield from (part.span() for part in _PART.finditer(source, start, url.end()) if looks_generated(part[0]))
    for address in _GO_DSN.finditer(source):
        found = _GO_DSN_PASSWORD.search(source, max(0, address.start() - 128), address.start())
        if found and not is_reference(found[1]):
            yield found.span(1)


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
