"""Rules that match a call into a library, and the table that looks them up."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Generic, TypeVar

from attrs import frozen


@frozen
class ArgumentPlace:
    """Where a call takes a value: at a position counted from 0, under a keyword, or as a field of an options record."""

    position: int | None = None
    keywords: tuple[str, ...] = ()
    """Each is tried as a keyword, then as a field of any record passed, before the position is."""


@frozen(kw_only=True)
class CallRule:
    """Matches calls by their resolved name, such as `redis.Redis().rpush`. A subclass says what such a call means."""

    on: tuple[str, ...] = ()
    """Patterns for all that stands before the last dot."""
    bare: bool = False
    """Whether it matches the name with nothing before it too, as a global function or a default export is called."""
    calls: tuple[str, ...]
    """The names after the last dot."""

    def __attrs_post_init__(self) -> None:
        if not (self.on or self.bare):
            raise ValueError('it needs `on`, such as on = ["redis.Redis()"], or else bare = true')


R = TypeVar("R", bound=CallRule)


class RuleTable(Generic[R]):
    """Finds the first of some rules that matches a call's resolved name."""

    def __init__(self, rules: Iterable[R]) -> None:
        self.by_name: dict[str, list[R]] = {}
        for rule in rules:
            for name in rule.calls:
                self.by_name.setdefault(name, []).append(rule)
        self.match: Callable[[str], R | None] = lru_cache(1024)(self._match)

    def _match(self, callee: str) -> R | None:
        receiver, _, name = callee.rpartition(".")
        for rule in self.by_name.get(name, ()):
            if (rule.bare and not receiver) or matches(receiver, rule.on):
                return rule
        return None


def matches(text: str, patterns: tuple[str, ...]) -> bool:
    """Whether the whole text fits one of a pack's patterns, in which `*` stands for anything."""
    return text.startswith(_starts(patterns)) and _compiled(patterns).fullmatch(text) is not None


@cache
def _starts(patterns: tuple[str, ...]) -> tuple[str, ...]:
    # Trying these first spares compiling the many patterns for libraries that a project does not use.
    return tuple(pattern.partition("*")[0] for pattern in patterns)


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(_translate, patterns)))


def _translate(pattern: str) -> str:
    first, *rest = map(re.escape, pattern.split("*"))
    # Atomic groups keep a pattern with many stars from taking exponential time.
    return first + "".join(f"(?>.*?{part})" for part in rest[:-1]) + "".join(f".*{part}" for part in rest[-1:])
