"""Tells which database engine an import, a library's value or a dialect's name points to."""

import re
from collections.abc import Iterable
from functools import lru_cache

from graphlin.core.facts.file import FileFacts
from graphlin.core.system.packs.rules import Rule, RuleSet, as_regex
from graphlin.core.system.technologies import SQL


class SqlDriver(Rule):
    """A rule that lists the words, such as `psycopg`, that show a library to be a driver for one SQL engine."""

    technology: str = SQL
    names: tuple[str, ...]
    for_development: bool = False
    max_name_length: int = 0


class SqlDrivers:
    """Tells from a library's name which SQL engine it talks to. Get it with `rules.derived(SqlDrivers)`."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = [rule for rule in rules.all(SqlDriver) if rule.names]
        groups = ("|".join(as_regex(name, r"\w") for name in rule.names) for rule in self._rules)
        self._pattern = re.compile(rf"\b(?:{'|'.join(f'({group})' for group in groups)})\b")
        self.technology = lru_cache(4096)(self._technology)

    def _technology(self, *names: str) -> str | None:
        """Name the database engine that library names such as `psycopg` point to: `SQL` if any may do, else None."""
        groups = (match.lastindex for name in names for match in self._pattern.finditer(name))
        found = [self._rules[group - 1].technology for group in groups if group]
        return next((each for each in found if each != SQL), SQL if found else None)

    def engines(self, names: Iterable[str]) -> list[str]:
        """The engines that these dialects or imports point to, each once."""
        return [each for each in dict.fromkeys(map(self.technology, names)) if each and each != SQL]

    def imported_by(self, file: FileFacts) -> str | None:
        """The one engine whose driver a file imports, `SQL` if that is not clear, or None if it imports none."""
        found = {self.technology(each.specifier) for each in file.imports if not each.specifier.startswith(".")}
        engines = found - {SQL, None}
        return engines.pop() if len(engines) == 1 else SQL if any(found) else None
