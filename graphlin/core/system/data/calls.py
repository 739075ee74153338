"""Matches a file's calls against the rules for databases and brokers, and reads their arguments."""

import re
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from attrs import evolve, frozen

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Items, Name, Record, Result, Template, Text
from graphlin.core.facts.file import CallKind, FileFacts, Trait
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values, merge, trail
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.packs.calls import ArgumentPlace, CallRule, RuleTable, matches
from graphlin.core.system.packs.rule_set import RuleSet
from graphlin.core.system.strings import PartialStrings

MAX_CHAIN = 12
MAX_NESTING = 3
_ADDS_ROUTE = re.compile(r"(map)?(get|post|put|patch|delete)|all|any|route|handle(func)?", re.IGNORECASE)
FIRST = ArgumentPlace(0)
NO_ARGUMENT = ArgumentPlace()


@frozen(kw_only=True)
class LibraryCall(CallRule):
    """A rule for a database's or broker's calls, which may also match where the receiver's type is unknown."""

    on_untyped: tuple[str, ...] = ()
    """Patterns for such a receiver as it is written: `*session` fits `session.add(…)` and `self.session.add(…)`."""


@frozen(kw_only=True)
class ArgumentHolder:
    """Patterns for the calls whose result stands for their first argument, such as `List.of("orders")`."""

    callees: tuple[str, ...]


L = TypeVar("L", bound=LibraryCall, covariant=True)


@frozen
class MatchedCall(Generic[L]):
    """A call, with the rule that it matches."""

    rule: L
    site: Site
    callees: tuple[Foreign, ...]
    """What the call reaches. A declared type and an assigned value each give one."""
    is_untyped: bool = False
    """Whether it matched by `on_untyped`, so that a model or the service's client has to bear it out."""


class CallMatcher(Generic[L]):
    """Matches calls against some rules: by the receiver's type, or else by how the receiver is written."""

    def __init__(self, rules: Sequence[L]) -> None:
        self.typed = RuleTable(rules)
        self._untyped = RuleTable(evolve(rule, on=rule.on_untyped, bare=False) for rule in rules if rule.on_untyped)

    def calls(self, context: FileContext) -> Iterator[MatchedCall[L]]:
        """The file's own calls that a rule matches."""
        found: dict[Site, MatchedCall[L]] = {}
        for match in context.matches(self.typed):
            first = found.get(match.site) or MatchedCall(match.rule, match.site, ())
            found[match.site] = evolve(first, callees=(*first.callees, match.callee))
        yield from found.values()
        for site in context.named(self._untyped.by_name):
            if site not in found and (call := self._match_untyped(site)) and _is_untyped(context.callees(site)):
                yield call

    def match(self, site: Site, callees: Values) -> MatchedCall[L] | None:
        """Match one call, which may be in another file."""
        foreign = tuple(each for each in callees if type(each) is Foreign)
        rule = next(filter(None, (self.typed.match(each.name) for each in foreign)), None)
        return MatchedCall(rule, site, foreign) if rule else self._match_untyped(site) if _is_untyped(callees) else None

    def _match_untyped(self, site: Site) -> MatchedCall[L] | None:
        callee = as_written(site.file, site.call.callee)
        rule = self._untyped.match(callee.name)
        return MatchedCall(rule, site, (callee,), is_untyped=True) if rule else None

    def results(self, value: Value) -> Iterator[tuple[L, Site]]:
        """The matching calls on the way to a value, nearest first."""
        for step in trail(value):
            if type(step) is Foreign and step.site is not None and (rule := self.rule_for(step.name)):
                yield rule, step.site

    def rule_for(self, result: str) -> L | None:
        """The rule for the call that gave a result of this name."""
        return (self._untyped if result.startswith("?") else self.typed).match(result.removesuffix("()"))


def _is_untyped(callees: Values) -> bool:
    """Whether nothing that a call reaches is known to be the project's own code or a library's object."""
    return all(
        type(each) is Foreign and not (each.certain and "()" in each.name and "<unknown>" not in each.name)
        for each in callees
    )


def as_written(file: FileFacts, expression: Expression | None, depth: int = 0) -> Foreign:
    """A stand-in for a value of unknown type, named by how it is written: `?.db.query().first()`."""
    if type(expression) is Name:
        value = file.bindings[expression.bindings[-1]].value if expression.bindings else None
        if type(value) is not Result or type(file.calls[value.call].callee) is not Attribute:
            return Foreign(f"?.{expression.name}")
        expression = value
    if depth < MAX_CHAIN and type(expression) is Attribute:
        base = as_written(file, expression.base, depth + 1)
        return Foreign(f"{base.name}.{expression.name}", base)
    if depth < MAX_CHAIN and type(expression) is Result:
        call = file.calls[expression.call]
        callee = as_written(file, call.callee, depth + 1)
        return Foreign(f"{callee.name}()", callee, Site(file, call))
    return Foreign("?")


def call_origin(context: FileContext, site: Site, *also: Site, may_decorate: bool = False) -> Origin:
    """The origin of a finding that a call shows. Other calls, such as a wrapper's own, add their lines.

    With `may_decorate`, Python's `@bus.on("orders")` counts as a decorator, though only its result is one.
    """
    may_decorate = may_decorate or site.call.kind in (CallKind.DECORATOR, CallKind.ANNOTATION)
    owner = named_owner(site.file, decorated_definition(site) if may_decorate else site.call.owner)
    return evolve(context.origin(site, *also), owner=code_id(site.file, owner))


def line_origin(context: FileContext, line: int, owner: int = MODULE) -> Origin:
    """The origin of a finding that one line of the file shows, such as an assignment."""
    file = context.file
    return Origin(file.path, code_id(file, named_owner(file, owner)), (context.cite(file, line, line),))


def decorated_definition(site: Site) -> int:
    """The definition that a call decorates, itself or by its result. For any other call, the one that makes it."""
    file = site.file
    for index, definition in enumerate(file.definitions):
        for call in (file.calls[at] for at in definition.decorators):
            if call is site.call or (type(call.callee) is Result and file.calls[call.callee.call] is site.call):
                return index
    return site.call.owner


def named_owner(file: FileFacts, owner: int) -> int:
    """The function that an edge starts at: an anonymous callback counts as the function around it."""
    while owner != MODULE and (definition := file.definitions[owner]).traits & Trait.ANONYMOUS:
        call = None if definition.passed_to is None else file.calls[definition.passed_to]
        # A route's handler is an entry point, so it acts for itself.
        is_handler = (
            call
            and call.arguments
            and _ADDS_ROUTE.fullmatch(call.name)
            and isinstance(call.arguments[0], Text | Template)
        )
        if definition.parent == MODULE or is_handler:
            break
        owner = definition.parent
    return owner


def keyword(name: str) -> ArgumentPlace:
    return ArgumentPlace(keywords=(name,))


def argument_texts(context: FileContext, site: Site, wanted: ArgumentPlace, depth: int = 0) -> PartialStrings:
    """The strings that an argument may hold, even deep in an options record, a request object or a builder."""
    found = _strings(context, context.argument(site, wanted), wanted.keywords, depth)
    if found or not wanted.keywords or depth > MAX_NESTING:
        return found
    calls = context.evaluator.calls
    others = [calls.argument(site, position) for position in range(len(site.call.arguments))]
    holders = [value for values in (*others, calls.argument(site, None, "**")) for value in values]
    return tuple(string for value in holders for string in _within(context, value, wanted.keywords, depth + 1))


def _strings(context: FileContext, values: Values, keywords: tuple[str, ...], depth: int) -> PartialStrings:
    if depth > MAX_NESTING:
        return ()
    evaluator = context.evaluator
    lists = [value for value in values if type(value) is Literal and type(value.expression) is Items]
    if lists:
        items = containers.items(evaluator, evaluator.resolver(lists[0].file.language), lists[0])
        return tuple(string for item in items for string in _strings(context, (item,), keywords, depth + 1))
    if strings := context.texts.of(values):
        return strings
    for step in (step for value in values for step in trail(value)):
        if type(step) is Foreign and step.site and matches(step.name, context.rules.derived(_holders)):
            return argument_texts(context, step.site, ArgumentPlace(0, keywords), depth + 1)
    return tuple(string for value in values for string in _within(context, value, keywords, depth + 1))


def _holders(rules: RuleSet) -> tuple[str, ...]:
    return tuple(f"{callee}()" for rule in rules.all(ArgumentHolder) for callee in rule.callees)


def _within(context: FileContext, holder: Value, keywords: tuple[str, ...], depth: int) -> PartialStrings:
    """The strings that a record, or a call on the way to an object, gives to one of these keywords."""
    if type(holder) is Literal and type(holder.expression) is Record:
        fields = (containers.field(context.evaluator, holder, name) for name in keywords)
        return _strings(context, next(filter(None, fields), ()), keywords, depth)
    for step in trail(holder):
        if type(step) is Foreign and step.site is not None:
            is_setter = step.site.call.name in keywords
            if found := argument_texts(context, step.site, ArgumentPlace(0 if is_setter else None, keywords), depth):
                return found
    return ()


def fields_of(context: FileContext, records: Values, name: str) -> Values:
    """What the records among these values hold under one name."""
    return merge(containers.field(context.evaluator, each, name) or () for each in records if type(each) is Literal)
