"""Rules that are still written in Python."""

from typing import Any

from attrs import frozen

from graphlin.core.system.packs.calls import Argument, R, RuleTable

__all__ = ["Argument", "R", "Rule", "RuleTable"]

_Base: Any = object


@frozen
class Rule(_Base):  # type: ignore[misc]
    written_on: str
    names: str

    on = property(lambda self: tuple(each for each in self.written_on.split() if each != "-"))
    bare = property(lambda self: "-" in self.written_on.split())
    calls = property(lambda self: self.names.split())
