"""Represents partly known strings: text with references to settings, which are filled in later for each service."""

from __future__ import annotations

import re
from functools import lru_cache

from msgspec import Struct

from graphlin.core.privacy import holds_secret

HOLE = "{}"
"""What stands in text for a part that only the running program knows."""
MAX_NAME = 100
_NAME = re.compile(r"[\w./:{}*<>@#,+|-]+")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_ROLES = re.compile(r"s?(service|svc|srv|api|server|app|base|url|uri|host|addr|address|endpoint){0,4}$")


class SettingRef(Struct, frozen=True):
    """An environment variable, or a key of the application's settings such as `spring.datasource.url`."""

    name: str
    fallback: PartialString | None = None
    is_exact: bool = False
    """Whether only a variable of exactly this name counts, as for `os.getenv`."""


PartialString = tuple[str | SettingRef, ...]
PartialStrings = tuple[PartialString, ...]
"""The strings that one value may be. There are none if nothing is known of it."""


def plain(string: PartialString) -> str:
    """Turn a partly known string into text, writing each setting as its default, or as `{}` if it has none."""
    return "".join(part if isinstance(part, str) else plain(part.fallback or (HOLE,)) for part in string)


def shown(string: PartialString) -> str:
    """Like `plain`, for text that becomes a name on the map: a secret's default gives way to its name, in braces."""
    texts = ((part, plain((part,))) for part in string)
    return "".join(
        f"{{{part.name}}}"
        if isinstance(part, SettingRef) and is_known(text) and holds_secret(part.name, text)
        else text
        for part, text in texts
    )


def is_known(text: str) -> bool:
    return bool(text) and HOLE not in text


def is_name(text: str) -> bool:
    """Whether a string may be the name of something, such as a topic or an image. Prose and data may not."""
    return _NAME.fullmatch(text) is not None


def setting_key(name: str) -> str:
    """A setting's name without case or punctuation, since frameworks read `Db__Host` and `DB_HOST` alike."""
    return "".join(filter(str.isalnum, name)).lower()


@lru_cache(1 << 14)
def words_in(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, whether it is written `apiBaseURL` or `API_BASE_URL`."""
    return tuple(map(str.lower, _WORD.findall(name[:MAX_NAME])))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def name_stem(name: str) -> str:
    """A name without the words for its role, so that `OrdersService`, `order-api` and `ORDERS_BASE_URL` agree."""
    key = setting_key(name)
    return _ROLES.sub("", key[:MAX_NAME]) or key


def interpolated(text: str) -> PartialString:
    """Parse the references in a text: `${NAME}`, `${NAME:-fallback}` and `${name:fallback}`, which may nest."""
    before, opened, rest = text.partition("${")
    depth = 1
    for position, character in enumerate(rest):
        depth += (character == "{") - (character == "}")
        if not depth:
            inside = rest[:position]
            name, colon, fallback = inside.partition(":")
            if not colon and name.partition("-")[0].isupper():
                name, colon, fallback = inside.partition("-")
            has_fallback = colon and not fallback.startswith(("?", "+"))
            variable = SettingRef(
                name.partition("?")[0], interpolated(fallback.removeprefix("-")) if has_fallback else None
            )
            return (before, variable, *interpolated(rest[position + 1 :]))
    return (before + opened + rest,)
