"""All the packs in force, indexed for the recognisers."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from attrs import frozen

from graphlin.core.system.packs.calls import R, RuleTable

T = TypeVar("T")


@frozen
class Pack:
    """The rules of one TOML file."""

    path: str
    languages: tuple[str, ...]
    """Those of the files that it applies to. With none, it applies to all."""
    rules: tuple[object, ...]


class RuleSet:
    """The rules of some packs. Where two rules match the same thing, the one in the earlier pack wins."""

    def __init__(self, packs: Iterable[Pack]) -> None:
        self.packs = tuple(packs)
        self._memo: dict[object, Any] = {}

    def __reduce__(self) -> tuple[type["RuleSet"], tuple[object, ...]]:
        return RuleSet, (self.packs,)

    def for_language(self, language: str | None) -> "RuleSet":
        """The rules that apply to files of one language."""
        applying = (pack for pack in self.packs if not pack.languages or language in pack.languages)
        return self._once(language, lambda: RuleSet(applying))

    def all(self, kind: type[T]) -> tuple[T, ...]:
        """The rules of one kind, in order."""
        rules = (rule for pack in self.packs for rule in pack.rules if isinstance(rule, kind))
        return self._once(kind, lambda: tuple(rules))

    def table(self, kind: type[R]) -> RuleTable[R]:
        """The call rules of one kind and of its subclasses, ready for matching."""
        return self._once((RuleTable, kind), lambda: RuleTable(self.all(kind)))

    def derived(self, build: Callable[["RuleSet"], T]) -> T:
        """Something that follows from the rules alone, such as an index. A top-level `build` runs only once."""
        return self._once(build, lambda: build(self))

    def _once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = make()
        value: T = self._memo[key]
        return value
