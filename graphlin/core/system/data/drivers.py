"""Tells which database engine an import, a library's value or a dialect's name points to."""

import re
from functools import lru_cache

from attrs import frozen

from graphlin.core.facts.file import FileFacts
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.core.system.technologies import SQL


@frozen(kw_only=True)
class SqlDriver:
    """The words by which libraries that run SQL on one engine are known."""

    technology: str = SQL
    names: tuple[str, ...]
    for_development: bool = False


class SqlDrivers:
    """Searches names for the words of all drivers. Get it with `rules.derived(SqlDrivers)`."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = [rule for rule in rules.all(SqlDriver) if rule.names]
        groups = (f"({'|'.join(map(_word_pattern, rule.names))})" for rule in self._rules)
        self._pattern = re.compile(rf"\b(?:{'|'.join(groups)})\b")
        self.technology = lru_cache(4096)(self._technology)

    def _technology(self, *names: str) -> str | None:
        """The first engine that the names mention, `SQL` if their library serves several, or None."""
        groups = (match.lastindex for name in names for match in self._pattern.finditer(name))
        found = [self._rules[group - 1].technology for group in groups if group]
        return next((each for each in found if each != SQL), SQL if found else None)

    def imported_by(self, file: FileFacts) -> str | None:
        """The one engine whose driver a file imports, `SQL` if that is not clear, or None if it imports none."""
        found = {self.technology(each.specifier) for each in file.imports if not each.specifier.startswith(".")} - {
            None
        }
        engines = found - {SQL}
        return engines.pop() if len(engines) == 1 else SQL if found else None


def _word_pattern(name: str) -> str:
    first, *rest = map(re.escape, name.split("*"))
    # Atomic groups keep a pattern with many stars from taking exponential time.
    return first + "".join(rf"(?>\w*?{part})" for part in rest[:-1]) + "".join(rf"\w*{part}" for part in rest[-1:])
