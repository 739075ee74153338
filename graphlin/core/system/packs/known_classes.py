"""Says which classes of libraries the rule packs describe, for languages whose imports may not name the class."""

from functools import cached_property, lru_cache

from attrs import astuple

from graphlin.core.link.resolver import PackKnowledge
from graphlin.core.system.packs.rules import CallRule, RuleSet, matches
from graphlin.core.system.vendors.rules import LibraryLists

_OTHER = "\0"
"""A class name that only a `*` in a pattern can fit."""


class KnownClasses:
    """Looks up a class in the patterns of one language's rules, by its package and its name."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self.knowledge = lru_cache(4096)(self._knowledge)

    @cached_property
    def _patterns(self) -> list[str]:
        """Every dotted pattern of every rule, up to its first call."""
        # The vendors' recogniser tries the opened packages itself, and has too many names to match one by one.
        rules = (rule for pack in self._rules.packs for rule in pack.rules if not isinstance(rule, LibraryLists))
        fields = (field for rule in rules for field in astuple(rule, recurse=False))
        patterns = {each for field in fields if type(field) is tuple for each in field if type(each) is str}
        return [each.partition("(")[0] for each in patterns if "." in each]

    def _knowledge(self, package: str, name: str) -> PackKnowledge:
        whole = f"{package}.{name}"
        fitting = [each for each in self._patterns if matches(whole, (each,)) or each.startswith(f"{whole}.")]
        by_name = self._rules.table(CallRule).by_name
        is_called = any(matches(package, rule.on) and "*" not in rule.on for rule in by_name.get(name, ()))
        if is_called or any(not matches(f"{package}.{_OTHER}", (each,)) for each in fitting):
            return PackKnowledge.CLASS
        return PackKnowledge.PACKAGE if fitting else PackKnowledge.NONE
