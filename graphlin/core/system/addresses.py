"""Finds the host in a URL, a connection string or a bare `host:port`."""

import re

from attrs import frozen

LOOPBACK = frozenset({"localhost", "127.0.0.1", "0.0.0.0", "host.docker.internal"})
_HOST = r"(?P<host>[\w.{}-]*)(?::(?P<port>[\w{}]*))?"
_FORMS = (
    re.compile(rf"(?P<scheme>[\w+:.{{}}-]*):///?(?:[^/@]*@)?{_HOST}(?:,[^/]*)?(?P<path>/.*)?"),
    re.compile(rf"(?:^|.*[;: ])(?i:server|host|hostaddr|data ?source|address)=(?:tcp:)?{_HOST}(?:[;, \\].*)?"),
    re.compile(rf"(?:.*@)?tcp\({_HOST}\).*"),
    re.compile(r"(?P<scheme>file|sqlite|jdbc:\w+):(?!\d+$).*"),
    re.compile(rf"{_HOST}(?:,.*|(?P<path>/.*))?"),
)


@frozen
class Address:
    scheme: str = ""
    host: str = ""
    port: int | None = None
    path: str = ""


def parse_address(text: str) -> Address:
    for form in _FORMS:
        if found := form.fullmatch(text):
            parts = {name: value or "" for name, value in found.groupdict().items()}
            port = parts.get("port", "")
            return Address(
                parts.get("scheme", ""),
                parts.get("host", "").lower(),
                int(port) if port.isdecimal() and len(port) < 6 else None,
                parts.get("path", ""),
            )
    return Address()
