"""Matches a file's calls against the rules for databases and brokers, and reads their arguments."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Items, Name, Record, Result, Template, Text
from graphlin.core.facts.file import CallKind, FileFacts, Trait
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values, trail
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch
from graphlin.core.system.packs.rules import UNTYPED, ArgumentPlace, R, RuleTable, matches
from graphlin.core.system.settings.rules import ArgumentHolder
from graphlin.core.system.strings import PartialStrings

MAX_CHAIN = 12
MAX_NESTING = 3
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


def as_written(file: FileFacts, expression: Expression | None, depth: int = 0) -> Foreign:
    """Name a value of unknown type by its source text, as in `?.db.query()`, so that rules can still match it."""
    if type(expression) is Name:
        value = file.bindings[expression.bindings[-1]].value if expression.bindings else None
        if type(value) is not Result or type(file.calls[value.call].callee) is not Attribute:
            return Foreign(f"{UNTYPED}.{expression.name}")
        expression = value
    if depth < MAX_CHAIN and type(expression) is Attribute:
        base = as_written(file, expression.base, depth + 1)
        return Foreign(f"{base.name}.{expression.name}", base)
    if depth < MAX_CHAIN and type(expression) is Result:
        call = file.calls[expression.call]
        callee = as_written(file, call.callee, depth + 1)
        return Foreign(f"{callee.name}()", callee, Site(file, call))
    return Foreign(UNTYPED)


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
    file = site.file
    for index, definition in enumerate(file.definitions):
        for call in (file.calls[at] for at in definition.decorators):
            if call is site.call or (type(call.callee) is Result and file.calls[call.callee.call] is site.call):
                return index
    return site.call.owner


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
    lists = [value for value in values if type(value) is Literal and type(value.expression) is Items]
    if lists:
        items = context.texts.items(lists[0])
        return tuple(string for item in items for string in _strings(context, (item,), keywords, depth + 1))
    if strings := context.texts.of(values):
        return strings
    holders = context.rules.joined(ArgumentHolder).callees
    for step in (step for value in values for step in trail(value)):
        if type(step) is Foreign and step.site and step.name.endswith("()") and matches(step.name[:-2], holders):
            return argument_texts(context, step.site, ArgumentPlace(0, keywords), depth + 1)
    return tuple(string for value in values for string in _within(context, value, keywords, depth + 1))


def _within(context: FileContext, holder: Value, keywords: tuple[str, ...], depth: int) -> PartialStrings:
    """Find the strings that an options object holds under these keywords, as `{topic: "a"}` or `.topic("a")` do."""
    if type(holder) is Literal and type(holder.expression) is Record:
        fields = (containers.field(context.evaluator, holder, name) for name in keywords)
        return _strings(context, next(filter(None, fields), ()), keywords, depth)
    for step in trail(holder):
        if type(step) is Foreign and step.site is not None:
            is_setter = step.site.call.name in keywords
            if found := argument_texts(context, step.site, ArgumentPlace(0 if is_setter else None, keywords), depth):
                return found
    return ()
