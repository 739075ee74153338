"""Finds the library calls that stand behind the project's own subclasses, decorators and wrapper functions."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE, Name
from graphlin.core.facts.file import Call, FileFacts, Trait
from graphlin.core.link.values import Class, Foreign, Function, Site, Values
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.definitions import decorator_sites
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, listed
from graphlin.core.system.messaging.rules import BrokerCall, MessagingNames
from graphlin.core.system.packs.rules import R, RuleSet, RuleTable, as_regex

Found = TypeVar("Found")
_SEARCHED_DECORATORS = 2
"""A library's decorator is looked for in the project's own, and in what that calls, to this depth."""


class Decoration(Struct, Generic[R], frozen=True):
    """A library's decorator that a function bears, directly or through one of the project's own."""

    rule: R
    site: Site
    """The decorator as it is written on the function."""
    options: tuple[Site, ...]
    """The calls that may give the library its options, innermost first."""


def through_wrappers(
    context: FileContext, table: RuleTable[R], read: Callable[[FileContext, RuleMatch[R], Origin], Iterable[Found]]
) -> Iterator[Found]:
    """Follow the file's calls of wrappers to the library calls that a rule matches, and `read` each as the caller's.

    A finding is given only if the caller's arguments make it differ from what the wrapper alone gives.
    """
    for site in context.sites(listed(context.outline.functions, context.rules.derived(wrapper_test))):
        for inner, callees in context.within(site, context.callees(site), table.by_name):
            if call := _typed_match(table, inner, callees):
                origin, alone = call_origin(context, site, inner), Site(inner.file, inner.call)
                usual = _typed_match(table, alone, context.evaluator.calls.callees(alone))
                anyway = list(read(context, usual or replace(call, site=alone), origin))
                yield from (each for each in read(context, call, origin) if each not in anyway)


def _typed_match(table: RuleTable[R], site: Site, callees: Values) -> RuleMatch[R] | None:
    """Match a call by its callees. A declared type and an assigned value each give one, and both are kept."""
    foreign = tuple(each for each in callees if type(each) is Foreign and table.match(each.name))
    rule = table.match(foreign[0].name) if foreign else None
    return RuleMatch(rule, site, foreign) if rule else None


def wrapper_test(rules: RuleSet) -> Callable[[str], object]:
    """Make a test for the names of the project's functions that may pass a topic or a job on to a library."""
    patterns: set[str] = set()
    for pack in rules.packs:
        stated = [name for each in pack.rules if isinstance(each, MessagingNames) for name in each.wrappers]
        with_topic = (each for each in pack.rules if isinstance(each, BrokerCall) and each.topic)
        patterns.update(stated or (f"*{name}*" for each in with_topic for name in each.calls))
    return lru_cache(1 << 14)(re.compile("|".join(map(as_regex, sorted(patterns))), re.IGNORECASE).fullmatch)


def subclass_matches(context: FileContext, table: RuleTable[R]) -> Iterator[RuleMatch[R]]:
    """The file's calls that construct one of the project's subclasses of a class that a rule matches."""
    for site in context.sites(context.outline.classes):
        for callee in _in_libraries(context, context.callees(site)):
            if rule := table.match(callee.name):
                yield RuleMatch(rule, site, (callee,))
                break


def _in_libraries(context: FileContext, callees: Values) -> list[Foreign]:
    """The libraries' functions and classes among some callees, and the libraries' classes that the others extend."""
    lineage = context.evaluator.members.lineage
    found = (each for callee in callees for each in (lineage(callee) if type(callee) is Class else (callee,)))
    return [each for each in found if type(each) is Foreign]


def decorated(context: FileContext) -> list[Function]:
    """The file's functions and classes that have decorators, apart from those that only stand in for another."""
    file = context.file
    found = (Function(file, index) for index, each in enumerate(file.definitions) if each.decorators)
    return [each for each in found if not each.definition.traits & Trait.TEST and not forwarded(context, each)]


def forwarded(context: FileContext, function: Function) -> list[tuple[int, int]]:
    """The parameters of enclosing functions that a nested function calls, each as a definition and a position."""
    file, own = function.file, function.definition
    found, outer = [], own.parent
    while outer != MODULE:
        for position, parameter in enumerate(context.evaluator.project.flows(file, file.definitions[outer])):
            calls = (file.calls[index] for index in parameter.called_in)
            if any(type(each.callee) is Name and _lies_in(file, each, function.index) for each in calls):
                found.append((outer, position))
        outer = file.definitions[outer].parent
    return found


def _lies_in(file: FileFacts, call: Call, definition: int) -> bool:
    owner = call.owner
    while owner > definition:
        owner = file.definitions[owner].parent
    return owner == definition


def decorations(context: FileContext, function: Function, table: RuleTable[R]) -> Iterator[Decoration[R]]:
    """The decorators of a function, in any file, that a rule in the table matches."""
    for written in decorator_sites(function):
        for rule, options in _behind(context, written, table, 0):
            yield Decoration(rule, written, options)
            break


def _behind(context: FileContext, site: Site, table: RuleTable[R], depth: int) -> Iterator[tuple[R, tuple[Site, ...]]]:
    calls = context.evaluator.calls
    callees = calls.callees(site)
    for callee in _in_libraries(context, callees):
        if rule := table.match(callee.name) or table.match(callee.name.removesuffix("()")):
            yield rule, (callee.site or site,)
    for outer in (each for each in callees if type(each) is Function and depth < _SEARCHED_DECORATORS):
        frame = calls.frame(outer, site)
        returned = (each for each in calls.returned(outer, site) if type(each) is Function and each.closure is frame)
        for function in (outer, *returned):
            for call in context.evaluator.project.body(function.file, function.definition):
                if call.name in table.by_name or context.rules.derived(wrapper_test)(call.name):
                    for rule, options in _behind(context, Site(function.file, call, frame), table, depth + 1):
                        yield rule, (*options, site)
