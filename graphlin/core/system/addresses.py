"""Finds the host in a URL, a connection string or a bare `host:port`, past any credentials and options."""

import re
from functools import lru_cache
from typing import NamedTuple

from graphlin.core.system.strings import PartialString, plain, setting_key, words_in

LOOPBACK = frozenset(
    {"localhost", "127.0.0.1", "0.0.0.0", "host.docker.internal", "host.containers.internal", "10.0.2.2"}
)
"""The names of a developer's own machine, as it, a container or Android's emulator sees it."""
PLACEHOLDER = re.compile(r"(%(?:\(\w+\)|\d\$)?[sv]|%(?:\d\$)?[df](?![0-9A-Fa-f])|\{\w*\})")
"""Matches a field of a format, such as `%s` or `{id}`."""
_HOST = r"(?P<host>[\w.{}-]*)(?::(?P<port>[\w{}]*))?"
_FORMS = (
    re.compile(rf"(?P<scheme>[\w+:.{{}}-]*):///?(?:[^/@]*@)?{_HOST}(?:,[^/]*)?(?P<path>/.*)?"),
    re.compile(rf"(?:^|.*[;: ])(?i:server|host|hostaddr|data ?source|address)=(?:tcp:)?{_HOST}(?:[;, \\].*)?"),
    re.compile(rf"(?:.*@)?tcp\({_HOST}\).*"),
    re.compile(r"(?P<scheme>file|sqlite|jdbc:\w+):(?!\d+$).*"),
    re.compile(rf"{_HOST}(?:,.*|(?P<path>/.*))?"),
)
_PLAIN_FILE = re.compile(r"file:(?!\d|.*(\.db|\.sqlite|memory|\{))")
"""Matches a `file:` address that is no SQLite database, such as that of a folder for uploads."""
_NAMES_AN_ADDRESS = re.compile("host|ur[li]|addr|endpoint|server|broker|dsn|connect|service|node|zone")
_NAMES_SOMETHING_ELSE = re.compile(
    "origin|cors|allow|redirect|callback|public|advertised|listener|trusted|issuer|(?<!host)name$"
)
_ENDS_A_URL_NAME = frozenset({"host", "hostname", "addr", "address", "backend", "server", "api", "base", "instance"})
_IN_A_URL_NAME = frozenset({"url", "uri", "endpoint", "baseurl", "apiurl"})
_NAMES_A_LOGIN = re.compile(r"(pass(word|wd|phrase)?|pwd?|secret|token|key)s?\d*$")

_URL = re.compile(r"(?P<scheme>(?:[A-Za-z{][\w+.:{}\0-]{0,40})?://)(?P<rest>\S*+|[^\s/@]*+[^/@]*+@\S*+)")
_CREDENTIALS = re.compile(r"(?![^/@]*+(?<=[0-9}])/|[^/:]*+/).*@")
"""Passwords often hold an unescaped `/`, `#` or `@`, so the last `@` ends them, unless a host and a path come first."""
_GO_DSN = re.compile(r"(?:\S*@)?((?:tcp|unix)\([^\s()]*+\)/[\w{}\0-]*+)\S*+")
_HOST_WITH_OPTIONS = re.compile(r"([\w.{}\0-]++(?::[0-9{}\0]++)?),\w++=.*")
_OPTION = re.compile(r"(?:^|(?<=[; ,]))\s?((?:(?:Data|Initial|User) )?\w++) ?= ?([^;\s]*+)")
_ADDRESS_OPTION = re.compile("server|host|hostaddr|data ?source|address|port|database|dbname|initial catalog")
_WITH_QUERY = re.compile(r"((?:[A-Z]{3,7} ++)?\S*?)\?(?:[\w.\[\]-]++=|\{[}\0]).*")
_HAS_EXTRAS = re.compile(r"[@?=#;]")
_DOMAIN = re.compile(r"[^.]+\.((com?|org|gov|net|ac)\.(?=..$))?[^.]+$")
_REFERENCE = re.compile(r"(\{\0\d+\})")


class Address(NamedTuple):
    """The parts of a network address. A missing part is empty, and `{}` marks text that is not known."""

    scheme: str = ""
    host: str = ""
    port: int | None = None
    path: str = ""


def bare_address(string: PartialString) -> PartialString:
    """Reduce a URL, a path or a connection string to what says where it leads. Any other string stays as it is.

    The settings that its credentials, query and options refer to go too, since they are no evidence of that.
    """
    references = {f"{{\0{at}}}": part for at, part in enumerate(string) if not isinstance(part, str)}
    text = "".join(part if isinstance(part, str) else f"{{\0{at}}}" for at, part in enumerate(string))
    bare = _bare(text)
    return string if bare == text else tuple(references.get(part, part) for part in _REFERENCE.split(bare) if part)


def resolved_url(base: PartialString, relative: PartialString) -> PartialString:
    """Join two URLs as a browser does: a whole URL replaces the base, and `/path` replaces the base's path."""
    start = plain(relative)
    if re.match(r"[\w+.-]+://", start):
        return relative
    if base and isinstance(last := base[-1], str):
        path = re.search(r"(?<![:/])/(?!/).*" if start.startswith("/") else r"(?<![:/])/[^/]*$", last)
        base = (*base[:-1], last[: path.start()]) if path else base
    return (*base, *relative) if start.startswith("/") else (*base, "/", *relative)


def _bare(text: str) -> str:
    if not _HAS_EXTRAS.search(text):
        return text
    if url := _URL.fullmatch(text):
        credentials = _CREDENTIALS.match(url["rest"])
        return url["scheme"] + re.split("[?#;]", url["rest"][credentials.end() if credentials else 0 :])[0]
    if found := _GO_DSN.fullmatch(text) or _HOST_WITH_OPTIONS.fullmatch(text) or _WITH_QUERY.fullmatch(text):
        return found[1]
    options = _OPTION.findall(text) if _OPTION.match(text) else ()
    kept = [f"{key}={value}" for key, value in options if _ADDRESS_OPTION.fullmatch(key.lower())]
    return (";" if ";" in text else " ").join(kept) or text


def parse_address(text: str) -> Address:
    if _PLAIN_FILE.match(text):
        return Address("path")
    text = _bare(text)
    for form in _FORMS:
        if found := form.fullmatch(text):
            parts = {name: value or "" for name, value in found.groupdict().items()}
            digits = parts.get("port", "")
            port = int(digits) if digits.isdecimal() and len(digits) < 6 else None
            return Address(parts.get("scheme", ""), parts.get("host", "").lower(), port, parts.get("path", ""))
    return Address()


def domain_of(host: str) -> str:
    """The domain that a host's owner has registered, such as `acme.co.uk`."""
    return found[0] if (found := _DOMAIN.search(host)) else host


def is_address_setting(name: str, value: str) -> bool:
    """Whether a setting holds an address. `POSTGRES_USER=postgres` does not, even where a service is called that."""
    key = setting_key(name)
    may_be_address = ":" in value or "=" in value or bool(_NAMES_AN_ADDRESS.search(key))
    return may_be_address and not _NAMES_SOMETHING_ELSE.search(key) and ("://" in value or not is_login_setting(name))


@lru_cache(1 << 14)
def is_url_name(name: str) -> bool:
    """Whether a variable, field or function is named as one that gives a web address is, such as `apiBaseUrl`."""
    words = words_in(name)
    return bool(words) and (words[-1] in _ENDS_A_URL_NAME or not _IN_A_URL_NAME.isdisjoint(words))


def is_login_setting(name: str) -> bool:
    """Whether a setting is named as a password or a key is. Its value is no host, even if a service is called that."""
    return _NAMES_A_LOGIN.search(setting_key(name)) is not None
