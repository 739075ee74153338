"""Keeps secrets out of the strings that become names on the map, such as a route's path or an import's specifier.

A name is judged by its own text, never by the code around it, so `/resetPassword` stays whatever it is assigned to.
"""

import re
from functools import lru_cache

from graphlin.core.privacy.masking import MARK, hide
from graphlin.core.privacy.places import url_secrets
from graphlin.core.privacy.shapes import looks_generated, provider_tokens
from graphlin.core.privacy.values import is_secret_value, suspicion, words_of

_QUERY = re.compile(rb"\?((?=[^?]*=).+?)(?=![\w.@-]*/|\Z)|://[^?]*\?(.+)")
"""A bundler's `loader?option=1!./file` goes on after its query."""
_SEGMENT = re.compile(rb"[\w%+~=-]{12,}+")
_SHORTEST_SECRET = 12


@lru_cache(maxsize=4096)
def redact_name(name: str, *, may_be_generated: bool = False) -> str:
    """Replace a provider's token, or a URL's credentials or query, in a name.

    Other text that looks random goes too, unless the name `may_be_generated`, as a host's or a file's may.
    """
    if len(name) < _SHORTEST_SECRET and "?" not in name:
        return name
    text = name.encode(errors="replace")
    spans = [*provider_tokens(text), *(url_secrets(text) if b"://" in text else ())]
    spans += (found.span(found.lastindex or 0) for found in _QUERY.finditer(text))
    if not may_be_generated:
        spans += (found.span() for found in _SEGMENT.finditer(text) if looks_generated(found[0]))
    return re.sub("\x1a+", MARK, hide(text, spans).decode(errors="replace")) if spans else name


class NameRedactor:
    """Redacts the names of one map. Names that differ only in their secrets are numbered, so that none merge."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[str, int]] = {}

    def __call__(self, name: str, *, may_be_generated: bool = False) -> str:
        shown = redact_name(name, may_be_generated=may_be_generated)
        if shown == name:
            return name
        alike = self._numbers.setdefault(shown, {})
        number = alike.setdefault(name, len(alike) + 1)
        return shown if number == 1 else shown.replace(MARK, f"{MARK}-{number}", 1)


def holds_secret(variable: str, value: str) -> bool:
    """Whether a variable's value must not become part of a name, as `HOOK_SECRET`'s in `/hook/${HOOK_SECRET}`.

    A path does not count, nor do words that echo the variable's own, as in `changePassword = "update-password"`.
    """
    name, text = variable.encode(errors="replace"), value.encode(errors="replace")
    if not is_secret_value(name, suspicion(name), text) or value.startswith("/") or "://" in value:
        return False
    return any(map(str.isdigit, value)) or {*words_of(name).split(b"_")}.isdisjoint(words_of(text).split(b"_"))
