"""Lets a pack describe the project's own wrapper as it would a third party's library."""

from attrs import frozen

from graphlin.core.system.packs.calls import matches
from graphlin.core.system.packs.rule_set import RuleSet


@frozen(kw_only=True)
class OwnLibrary:
    """Gives some of the project's files a library's name, by which rules then match what those files define."""

    name: str
    files: tuple[str, ...]
    """Patterns for their paths."""


def library_of(rules: RuleSet, path: str) -> str | None:
    """The name of the library that a pack says this file belongs to."""
    return next((library.name for library in rules.all(OwnLibrary) if matches(path, library.files)), None)
