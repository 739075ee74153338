"""Finds secrets in URLs: the password, a token as the user, and tokens in the path or the query."""

import re
from collections.abc import Iterator

from graphlin.core.privacy.anchored import Anchored
from graphlin.core.privacy.shapes import Span, looks_generated
from graphlin.core.privacy.values import is_reference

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


def url_secrets(source: bytes) -> Iterator[Span]:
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
