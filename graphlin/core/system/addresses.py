"""Finds the host in a URL, a connection string or a bare `host:port`."""

import re
from typing import NamedTuple

from graphlin.core.system.strings import setting_key

LOOPBACK = frozenset({"localhost", "127.0.0.1", "0.0.0.0", "host.docker.internal"})
_HOST = r"(?P<host>[\w.{}-]*)(?::(?P<port>[\w{}]*))?"
_FORMS = (
    re.compile(rf"(?P<scheme>[\w+:.{{}}-]*):///?(?:[^/@]*@)?{_HOST}(?:,[^/]*)?(?P<path>/.*)?"),
    re.compile(rf"(?:^|.*[;: ])(?i:server|host|hostaddr|data ?source|address)=(?:tcp:)?{_HOST}(?:[;, \\].*)?"),
    re.compile(rf"(?:.*@)?tcp\({_HOST}\).*"),
    re.compile(r"(?P<scheme>file|sqlite|jdbc:\w+):(?!\d+$).*"),
    re.compile(rf"{_HOST}(?:,.*|(?P<path>/.*))?"),
)
_NAMES_AN_ADDRESS = re.compile("host|ur[li]|addr|endpoint|server|broker|dsn|connect|service|node|zone")
_NAMES_SOMETHING_ELSE = re.compile(
    "origin|cors|allow|redirect|callback|public|advertised|listener|trusted|issuer|(?<!host)name$"
)


class Address(NamedTuple):
    """The parts of a network address. A missing part is empty, and `{}` marks text that is not known."""

    scheme: str = ""
    host: str = ""
    port: int | None = None
    path: str = ""

    @property
    def is_in_cluster(self) -> bool:
        return self.host.endswith((".svc", ".cluster.local", ".default"))


def parse_address(text: str) -> Address:
    for form in _FORMS:
        if found := form.fullmatch(text):
            parts = {name: value or "" for name, value in found.groupdict().items()}
            digits = parts.get("port", "")
            port = int(digits) if digits.isdecimal() and len(digits) < 6 else None
            return Address(parts.get("scheme", ""), parts.get("host", "").lower(), port, parts.get("path", ""))
    return Address()


def is_address_setting(name: str, value: str) -> bool:
    """Whether a setting holds an address. `POSTGRES_USER=postgres` does not, even where a service is called that."""
    key = setting_key(name)
    may_be_address = ":" in value or "=" in value or bool(_NAMES_AN_ADDRESS.search(key))
    return may_be_address and not _NAMES_SOMETHING_ELSE.search(key)
