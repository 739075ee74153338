"""Finds a library's calls, also where the client came through an untyped parameter, and reads their options."""

import re
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from attrs import evolve, field, frozen

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Items, Name, Record, Result, Template, Text
from graphlin.core.facts.file import CallKind, FileFacts, Trait
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values, merge, trail
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import PartialStrings

MAX_CHAIN = 12
MAX_NESTING = 3
_ADDS_ROUTE = re.compile(r"(map)?(get|post|put|patch|delete)|all|any|route|handle(func)?", re.IGNORECASE)
_HOLDS_ITS_ARGUMENT = re.compile(
    r"(ProducerRecord|TopicPartition|Record\.to|singleton(List)?|asList|\.of|ParseURL|ParseConfig|Options\.Parse"
    r"|aws\.String|ChannelTopic|RedisChannel(\.Literal)?|ApplyURI|Queue)\(\)$"
)


@frozen
class LibraryRule(Rule):
    written: str = field(default="", kw_only=True)
    """Patterns for a receiver of unknown type, as it is written: `session` in `self.session.add(…)` is `*session`."""


L = TypeVar("L", bound=LibraryRule)


@frozen
class Known(Generic[L]):
    rule: L
    site: Site
    callees: tuple[Foreign, ...]
    """A declared type and an assigned value each give one."""
    is_guessed: bool = False
    """The receiver's type is unknown, so something else must bear the match out: a model, or the service's client."""


class Library(Generic[L]):
    def __init__(self, rules: Iterable[L]) -> None:
        listed = list(rules)
        self.typed = RuleTable(listed)
        self._untyped = RuleTable(evolve(rule, written_on=rule.written) for rule in listed if rule.written)

    def calls(self, context: FileContext) -> Iterator[Known[L]]:
        found: dict[Site, Known[L]] = {}
        for match in context.matches(self.typed):
            first = found.get(match.site) or Known(match.rule, match.site, ())
            found[match.site] = evolve(first, callees=(*first.callees, match.callee))
        yield from found.values()
        for site in context.named(self._untyped.by_name):
            if site not in found and (known := self._guessed(site)) and _is_untyped(context.callees(site)):
                yield known

    def known(self, site: Site, callees: Values) -> Known[L] | None:
        foreign = tuple(each for each in callees if type(each) is Foreign)
        rule = next(filter(None, (self.typed.match(each.name) for each in foreign)), None)
        return Known(rule, site, foreign) if rule else self._guessed(site) if _is_untyped(callees) else None

    def _guessed(self, site: Site) -> Known[L] | None:
        callee = as_written(site.file, site.call.callee)
        rule = self._untyped.match(callee.name)
        return Known(rule, site, (callee,), is_guessed=True) if rule else None

    def results(self, value: Value) -> Iterator[tuple[L, Site]]:
        """The known calls on the way to a value, nearest first."""
        for step in trail(value):
            if type(step) is Foreign and step.site is not None and (rule := self.rule_for(step.name)):
                yield rule, step.site

    def rule_for(self, result: str) -> L | None:
        return (self._untyped if result.startswith("?") else self.typed).match(result.removesuffix("()"))


def _is_untyped(callees: Values) -> bool:
    return all(
        type(each) is Foreign and not (each.certain and "()" in each.name and "<unknown>" not in each.name)
        for each in callees
    )


def as_written(file: FileFacts, expression: Expression | None, depth: int = 0) -> Foreign:
    """Stands in for a value of unknown type, named by the way to it: `?.db.query().first()`."""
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


def acting(context: FileContext, site: Site, *also: Site) -> Origin:
    return evolve(context.origin(site, *also), owner=code_id(site.file, actor(site.file, bearer(site))))


def bearer(site: Site) -> int:
    """The definition that an annotation or decorator is on; for any other call, the one that makes it."""
    file, call = site.file, site.call
    marked = enumerate(file.definitions) if call.kind in (CallKind.DECORATOR, CallKind.ANNOTATION) else ()
    return next((at for at, each in marked for index in each.decorators if file.calls[index] is call), call.owner)


def actor(file: FileFacts, owner: int) -> int:
    """A callback acts for the function around it, unless it is a route's handler."""
    while owner != MODULE and (definition := file.definitions[owner]).traits & Trait.ANONYMOUS:
        call = None if definition.passed_to is None else file.calls[definition.passed_to]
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


def option(context: FileContext, site: Site, wanted: Argument, depth: int = 0) -> PartialStrings:
    """The strings of an argument, which may lie deep in an options record, a request object or a builder's chain."""
    found = _strings(context, context.argument(site, wanted), wanted.keywords, depth)
    if found or not wanted.keywords or depth > MAX_NESTING:
        return found
    calls = context.evaluator.calls
    others = [calls.argument(site, position) for position in range(len(site.call.arguments))]
    holders = [value for values in (*others, calls.argument(site, None, "**")) for value in values]
    return tuple(phrase for value in holders for phrase in _within(context, value, wanted.keywords, depth + 1))


def _strings(context: FileContext, values: Values, keywords: tuple[str, ...], depth: int) -> PartialStrings:
    if depth > MAX_NESTING:
        return ()
    evaluator = context.evaluator
    lists = [value for value in values if type(value) is Literal and type(value.expression) is Items]
    if lists:
        items = containers.items(evaluator, evaluator.resolver(lists[0].file.language), lists[0])
        return tuple(phrase for item in items for phrase in _strings(context, (item,), keywords, depth + 1))
    if phrases := context.texts.of(values):
        return phrases
    for step in (step for value in values for step in trail(value)):
        if type(step) is Foreign and step.site and _HOLDS_ITS_ARGUMENT.search(step.name):
            return option(context, step.site, Argument(0, keywords), depth + 1)
    return tuple(phrase for value in values for phrase in _within(context, value, keywords, depth + 1))


def _within(context: FileContext, holder: Value, keywords: tuple[str, ...], depth: int) -> PartialStrings:
    if type(holder) is Literal and type(holder.expression) is Record:
        fields = (containers.field(context.evaluator, holder, keyword) for keyword in keywords)
        return _strings(context, next(filter(None, fields), ()), keywords, depth)
    for step in trail(holder):
        if type(step) is Foreign and step.site is not None:
            is_setter = step.site.call.name in keywords
            if found := option(context, step.site, Argument(0 if is_setter else None, keywords), depth):
                return found
    return ()


def fields_of(context: FileContext, records: Values, name: str) -> Values:
    return merge(containers.field(context.evaluator, each, name) or () for each in records if type(each) is Literal)


def with_async(names: str) -> str:
    return " ".join(f"{name} {name}Async" for name in names.split())
