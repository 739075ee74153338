"""Declarative tables of library calls."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Generic, TypeVar

from attrs import frozen


@frozen
class Argument:
    """Where a call takes something: at a position, under a keyword, or as a field of an options record.

    `keywords` are separated by spaces. Each is tried as a keyword, then as a field of any record passed.
    """

    position: int | None = None
    keywords: str = ""


@frozen
class Rule:
    """Matches a foreign callee such as `redis.Redis().rpush`. Tables subclass it to say what the call means."""

    on: str
    """Patterns, separated by spaces, for all before the last dot. `*` matches anything; `-` matches a bare name."""
    names: str
    """The last names, separated by spaces."""


R = TypeVar("R", bound=Rule)


class RuleTable(Generic[R]):
    def __init__(self, rules: Iterable[R]) -> None:
        self.by_name: dict[str, list[R]] = {}
        for rule in rules:
            for name in rule.names.split():
                self.by_name.setdefault(name, []).append(rule)
        self.match: Callable[[str], R | None] = lru_cache(1024)(self._match)
        """The first rule for a foreign name."""

    def _match(self, callee: str) -> R | None:
        receiver, _, name = callee.rpartition(".")
        for rule in self.by_name.get(name, ()):
            if receiver.startswith(_starts(rule.on)) and _pattern(rule.on).fullmatch(receiver):
                return rule
        return None


@cache
def _starts(patterns: str) -> tuple[str, ...]:
    """Spares compiling the many patterns for libraries that a project does not use."""
    return tuple("" if pattern == "-" else pattern.partition("*")[0] for pattern in patterns.split() or "-")


@cache
def _pattern(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(_translate, patterns.split())))


def _translate(pattern: str) -> str:
    return "" if pattern == "-" else ".*".join(map(re.escape, pattern.split("*")))
