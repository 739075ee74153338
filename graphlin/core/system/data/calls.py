"""Matches a file's calls against the rules for databases and brokers, and reads their arguments."""

import re
from collections.abc import Iterator
from functools import lru_cache

from graphlin.core.facts.expressions import (
    MODULE,
    Attribute,
    Expression,
    Items,
    Name,
    Record,
    Result,
    Spread,
    Template,
    Text,
)
from graphlin.core.facts.file import Call, CallKind, FileFacts, Trait
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values, trail
from graphlin.core.system.definitions import written_decorator
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch
from graphlin.core.system.packs.rules import UNTYPED, ArgumentPlace, R, RuleTable, matches
from graphlin.core.system.settings.rules import ArgumentHolder
from graphlin.core.system.strings import PartialStrings

_CHAIN = Limit(300, "steps in a chain of calls on a value of unknown type")
_NESTING = Limit(20, "levels of lists and options around a name")
_SEARCHED_CALLS = 2
"""An option is looked for in a call, in the calls that make its arguments, and so on, to this depth."""
_ADDS_ROUTE = re.compile(r"(map)?(get|post|put|patch|delete)|all|any|route|handle(func)?", re.IGNORECASE)


def find_calls(context: FileContext, kind: type[R]) -> Iterator[RuleMatch[R]]:
    """Find the file's calls that a rule of this kind matches, by the receiver's type or, if unknown, its name."""
    table = context.rules.table(kind)
    found: dict[Site, RuleMatch[R]] = {}
    for match in context.matches(table):
        # A declared type and an assigned value each give a callee.
        first = found.get(match.site)
        found[match.site] = RuleMatch(first.rule, match.site, (*first.callees, match.callee)) if first else match
    yield from found.values()
    for site in context.named(table.untyped_names):
        if site not in found and (call := _match_untyped(table, site)) and _is_untyped(context.callees(site)):
            yield call


def match_call(table: RuleTable[R], site: Site, callees: Values) -> RuleMatch[R] | None:
    """Find the rule in the table that matches one call, which may be in another file."""
    foreign = tuple(each for each in callees if type(each) is Foreign)
    rule = next(filter(None, (table.match(each.name) for each in foreign)), None)
    return RuleMatch(rule, site, foreign) if rule else _match_untyped(table, site) if _is_untyped(callees) else None


def _match_untyped(table: RuleTable[R], site: Site) -> RuleMatch[R] | None:
    callee = as_written(site.file, site.call.callee)
    rule = table.match(callee.name)
    return RuleMatch(rule, site, (callee,)) if rule else None


def _is_untyped(callees: Values) -> bool:
    """Whether a call's receiver is of unknown type, as `db` may be in `db.query()`, judging by its possible callees."""
    return all(
        type(each) is Foreign and not (each.certain and "()" in each.name and "<unknown>" not in each.name)
        for each in callees
    )


def as_written(file: FileFacts, expression: Expression | None) -> Foreign:
    """Name a value of unknown type by its source text, as in `?.db.query()`, so that rules can still match it."""
    steps: dict[Attribute | Result, None] = {}
    value = Foreign(UNTYPED)
    while expression not in steps and _CHAIN.allows(len(steps)):
        if type(expression) is Name:
            held = file.bindings[expression.bindings[-1]].value if expression.bindings else None
            if type(held) is not Result or type(file.calls[held.call].callee) is not Attribute or held in steps:
                value = Foreign(f"{UNTYPED}.{expression.name}")
                break
            expression = held
        if not isinstance(expression, Attribute | Result):
            break
        steps[expression] = None
        expression = expression.base if isinstance(expression, Attribute) else file.calls[expression.call].callee
    for step in reversed(steps):
        if isinstance(step, Attribute):
            value = Foreign(f"{value.name}.{step.name}", value)
        else:
            value = Foreign(f"{value.name}()", value, Site(file, file.calls[step.call]))
    return value


def call_origin(context: FileContext, site: Site, *also: Site, may_decorate: bool = False) -> Origin:
    """Say which function makes a call, and cite the call's lines and those in `also`, as evidence for a finding.

    With `may_decorate`, a call such as `@bus.on("orders")` is credited to the function that it decorates.
    """
    may_decorate = may_decorate or site.call.kind in (CallKind.DECORATOR, CallKind.ANNOTATION)
    owner = named_owner(site.file, decorated_definition(site) if may_decorate else site.call.owner)
    return Origin(site.file.path, code_id(site.file, owner), context.origin(site, *also).evidence)


def line_origin(context: FileContext, line: int, owner: int = MODULE) -> Origin:
    """Cite one line of the file, such as an assignment, as the evidence for a finding about `owner`."""
    return context.origin_at(named_owner(context.file, owner), line)


def decorated_definition(site: Site) -> int:
    """The index of the function or class that a call decorates or, if it is no decorator, that contains it."""
    return _decorated_by_call(site.file).get(site.call, site.call.owner)


@lru_cache(1)
def _decorated_by_call(file: FileFacts) -> dict[Call, int]:
    decorated: dict[Call, int] = {}
    for index, definition in enumerate(file.definitions):
        for call in (file.calls[at] for at in definition.decorators):
            decorated.setdefault(call, index)
            decorated.setdefault(written_decorator(file, call), index)
    return decorated


def named_owner(file: FileFacts, owner: int) -> int:
    """The function to credit with what `owner` does: an anonymous callback counts as the function around it."""
    while owner != MODULE and (definition := file.definitions[owner]).traits & Trait.ANONYMOUS:
        call = None if definition.passed_to is None else file.calls[definition.passed_to]
        # A route's handler is an entry point, so it acts for itself.
        is_given_path = call and call.arguments and isinstance(call.arguments[0], Text | Template)
        if definition.parent == MODULE or (call and is_given_path and _ADDS_ROUTE.fullmatch(call.name)):
            break
        owner = definition.parent
    return owner


def is_true(values: Values) -> bool:
    return any(containers.constant((each,)) == 1 for each in values)


def switch(context: FileContext, site: Site, name: str) -> bool | None:
    """Whether a call turns an option on, by a keyword or in its last argument. It is None if it does not say."""
    calls = context.evaluator.calls
    if name in (site.call.keywords or ()):
        return is_true(calls.argument(site, None, name))
    records = calls.argument(site, len(site.call.arguments) - 1) if site.call.arguments else ()
    given = [containers.field(context.evaluator, each, name) for each in records if type(each) is Literal]
    return next((is_true(each) for each in given if each is not None), None)


def arguments_from(context: FileContext, site: Site, start: int) -> list[Values]:
    """The values of each of a call's arguments from a position on. An unpacked list stays a list."""
    found, is_shifted = [], False
    for position, written in enumerate(site.call.arguments[start:], start):
        is_shifted |= type(written) is Spread
        if is_shifted:
            found.append(
                context.evaluator.evaluate(site.file, written.base if type(written) is Spread else written, site.frame)
            )
        else:
            found.append(context.argument(site, ArgumentPlace(position)))
    return found


def argument_texts(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """The strings that an argument may hold, even deep in an options record, a request object or a builder."""
    return _OptionSearch(context, wanted.keywords).in_call(site, wanted.position)


def value_texts(context: FileContext, values: Values, keywords: tuple[str, ...] = ()) -> PartialStrings:
    """The strings that values are, or that they hold as the items of a list or under one of these keywords."""
    return _OptionSearch(context, keywords).in_values(values)


class _OptionSearch:
    """One search for the strings that are given under some keywords. It looks at each value once."""

    def __init__(self, context: FileContext, keywords: tuple[str, ...]) -> None:
        self._context, self._keywords = context, keywords
        self._seen: set[Value] = set()

    def in_call(self, site: Site, position: int | None, depth: int = 0, calls: int = 0) -> PartialStrings:
        context = self._context
        found = self.in_values(context.argument(site, ArgumentPlace(position, self._keywords)), depth, calls)
        if found or not self._keywords or calls > _SEARCHED_CALLS:
            return found
        others = (*arguments_from(context, site, 0), context.evaluator.calls.argument(site, None, "**"))
        return tuple(
            string for values in others for value in values for string in self._within(value, depth, calls + 1)
        )

    def in_values(self, values: Values, depth: int = 0, calls: int = 0) -> PartialStrings:
        if not values or not _NESTING.allows(depth):
            return ()
        single = tuple(each for each in values if not (type(each) is Literal and type(each.expression) is Items))
        if found := self._context.texts.of(single):
            values = tuple(each for each in values if each not in single)
        return found + tuple(string for value in values for string in self._held(value, depth + 1, calls))

    def _held(self, value: Value, depth: int, calls: int) -> PartialStrings:
        """The strings in a list, or in an object that stands for a name, as `new ChannelTopic("a")` does."""
        context, holders = self._context, self._context.rules.joined(ArgumentHolder)
        if type(value) is Literal and type(value.expression) is Items and value not in self._seen:
            self._seen.add(value)
            return tuple(
                string for item in context.texts.items(value) for string in self.in_values((item,), depth, calls)
            )
        for step in trail(value):
            if type(step) is Foreign and step.site and step.name.endswith("()") and step not in self._seen:
                if matches(step.name[:-2], holders.lists):
                    self._seen.add(step)
                    items = arguments_from(context, step.site, 0)
                    return tuple(string for item in items for string in self.in_values(item, depth, calls))
                if matches(step.name[:-2], holders.callees):
                    self._seen.add(step)
                    return self.in_call(step.site, 0, depth, calls)
        return self._within(value, depth, calls)

    def _within(self, holder: Value, depth: int, calls: int) -> PartialStrings:
        """Find the strings that an options object holds, as `{topic: "a"}` or `.topic("a")` do."""
        if holder in self._seen or not self._keywords:
            return ()
        self._seen.add(holder)
        if type(holder) is Literal and type(holder.expression) is Record:
            fields = (containers.field(self._context.evaluator, holder, name) for name in self._keywords)
            return self.in_values(next(filter(None, fields), ()), depth, calls)
        for step in trail(holder):
            if type(step) is Foreign and step.site is not None:
                is_setter = step.site.call.name in self._keywords
                if found := self.in_call(step.site, 0 if is_setter else None, depth, calls):
                    return found
        return ()
