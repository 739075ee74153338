"""Finds what one file sets a library's named settings to, in any of the ways in which they may be written."""

from collections.abc import Callable, Iterator, Set
from functools import cache, lru_cache

from graphlin.core.facts.expressions import KEYED, Expression, Index, Record, Text
from graphlin.core.facts.file import Trait
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.limits import Limit
from graphlin.core.link.values import Literal, Values
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.messaging.rules import MessagingNames
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.strings import PartialStrings

_ENTRIES = Limit(5_000, "values within one setting")


def configured(context: FileContext, names: Set[str]) -> Iterator[tuple[str, int, Values]]:
    """List the settings with these names that the file gives a value, each with its line and that value."""
    file, evaluator = context.file, context.evaluator
    assigned = [(name, index) for name in sorted(names & file.exports.keys()) for index in file.exports[name]]
    assigned += [(name, store.binding) for name in sorted(names & file.stores.keys()) for store in file.stores[name]]
    for store in file.stores.get(KEYED, ()) if names else ():
        if type(store.base) is Index and type(key := store.base.keys[0]) is Text and key.value in names:
            assigned.append((str(key.value), store.binding))
    # Looking through all of a file's classes, keywords and dictionaries is too slow to do for every file.
    patterns = context.rules.joined(MessagingNames).configured_in
    is_searched = bool(names and patterns) and any(map(_fits(patterns), (file.path, *context.packages)))
    for definition in file.definitions if is_searched else ():
        members = (definition.members or {}) if definition.traits & Trait.CLASS else {}
        assigned += [(name, index) for name in sorted(names & members.keys()) for index in members[name]]
    for name, index in assigned:
        yield name, file.bindings[index].line, evaluator.binding(file, index, None)
    for name, line, written in _entries(context) if is_searched else ():
        if name in names:
            yield name, line, evaluator.evaluate(file, written)


def texts_within(context: FileContext, values: Values) -> PartialStrings:
    """All the strings in a setting's value, at any depth of its dictionaries and lists."""
    pending = dict.fromkeys(values)
    found = list(pending)
    for value in found:
        inner = [each for each in context.texts.items(value) if each not in pending] if type(value) is Literal else []
        pending |= dict.fromkeys(inner)
        found += inner if _ENTRIES.allows(len(found)) else ()
    return tuple(string for each in found for string in context.texts.of((each,)))


@cache
def _fits(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    return lru_cache(1024)(lambda name: matches(name, patterns))


def _entries(context: FileContext) -> Iterator[tuple[str, int, Expression | None]]:
    """List the file's keyword arguments, and the entries of the dictionaries that it assigns or passes."""
    file = context.file
    pending: list[tuple[str | None, int, Expression | None]] = [(None, each.line, each.value) for each in file.bindings]
    for call in (each for each in file.calls if not is_inline_test(file, each.owner)):
        pending += [(None, call.start_line, each) for each in call.arguments]
        pending += [(name, call.start_line, each) for name, each in (call.keywords or {}).items()]
    for name, line, written in pending:
        if type(written) is Record:
            pending += [(key, line, each) for key, each in zip(written.keys, written.values, strict=True)]
        if name:
            yield name, line, written
