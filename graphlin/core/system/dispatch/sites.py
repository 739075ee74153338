"""Finds the calls that send a message or register a handler, and reads which bus they use."""

from collections.abc import Iterator
from typing import NamedTuple

from graphlin.core.facts.expressions import Attribute
from graphlin.core.facts.file import Call, CallKind
from graphlin.core.link.calls import passed_at
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value, Values, merge, trail
from graphlin.core.system.call_values import flattened
from graphlin.core.system.data.calls import find_calls
from graphlin.core.system.definitions import (
    class_or_self,
    short_name,
)
from graphlin.core.system.dispatch.keys import Key, emitter_keys, field_keys, is_class
from graphlin.core.system.dispatch.rules import OWN, DispatchCall
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, listed
from graphlin.core.system.packs.rules import ArgumentPlace

_WRAPPERS = r"^(emit|publish|subscribe|listen|on$)|(event|listener)$"
"""Matches the names of the project's functions that may pass an event's name on to an emitter."""


class DispatchSite(NamedTuple):
    """A call that a rule matches, with the objects through which its messages pass."""

    site: Site
    origin: Origin
    emitters: Values
    is_own: bool
    """Whether the bus is the project's, and no library's."""


def dispatch_calls(context: FileContext) -> Iterator[tuple[RuleMatch[DispatchCall], Origin]]:
    """The file's calls that a rule matches: into libraries, into the project's own buses, and through wrappers."""
    table = context.rules.table(DispatchCall)
    yield from ((match, context.origin(match.site)) for match in find_calls(context, DispatchCall))
    for site in context.sites(listed(context.outline.functions, table.by_name.__contains__)):
        callees = (callee for each in context.callees(site) for callee in _as_foreign(context, each, site.call.name))
        found = (RuleMatch(rule, site, (callee,)) for callee in callees if (rule := table.match(callee.name)))
        # A rule for a library's class or for one kind of bus comes before a rule for any method of this name.
        if match := min(found, key=lambda each: each.rule.by_class, default=None):
            yield match, context.origin(site)
    for site in context.helpers(_WRAPPERS):
        for match in context.matches_within(site, context.callees(site), table) if site.call.arguments else ():
            yield from [(match, context.origin(site, match.site))] if match.rule.message else ()


def _as_foreign(context: FileContext, function: Value, name: str) -> Iterator[Foreign]:
    """The names by which rules know one of the project's functions: as a method of each class that its object is."""
    if type(function) is Function and type(function.receiver) is Instance:
        for cls in context.evaluator.members.lineage(function.receiver.cls):
            yield Foreign(f"{name_in_rules(cls)}().{name}", function.receiver)
    elif type(function) is Function:
        yield Foreign(f"{OWN}.{function.definition.name}")


def name_in_rules(cls: Class | Foreign) -> str:
    return f"{OWN}.{short_name(cls)}" if isinstance(cls, Class) else cls.name


def decorated_by_rules(context: FileContext) -> dict[Call, int]:
    """The definition on which, or on whose parameter, each decorator that a rule matches is written."""
    file = context.file
    if not context.matching(DispatchCall):
        return {}
    found = {each.site.call: index for index, own in context.annotated(DispatchCall).items() for each in own}
    parameters = ((index, each) for index, definition in enumerate(file.definitions) for each in definition.parameters)
    return found | {file.calls[at]: index for index, parameter in parameters for at in parameter.decorators}


def located(context: FileContext, match: RuleMatch[DispatchCall], origin: Origin) -> DispatchSite:
    place, receivers = match.rule.emitter, tuple(each.via for each in match.callees if each.via)
    emitters = given_at(context, match.site, place) if place else receivers
    return DispatchSite(match.site, origin, emitters, match.callee.name.startswith(OWN))


def given_at(context: FileContext, site: Site, place: ArgumentPlace | None) -> Values:
    """The values of an argument, or of its items. A class's name, as in `Paid.name`, stands for the class."""
    written = passed_at(site, place.position, None) if place else None
    named = written.base if type(written) is Attribute and written.name in ("name", "__name__") else None
    if classes := tuple(each for each in context.evaluator.evaluate(site.file, named) if type(each) is Class):
        return classes
    return flattened(context, context.argument(site, place)) if place else ()


def channels_of(context: FileContext, rule: DispatchCall, call: DispatchSite) -> list[Key]:
    """Identify a call's bus: by its rule, else by the object, else by the field that holds the object."""
    if rule.bus:
        # A bus that is mostly injected may also be made by hand, and two such are not the same.
        made_by_hand = () if rule.by_class else tuple(filter(_is_constructed, call.emitters))
        return [(rule.bus, *key) for key in emitter_keys(context, made_by_hand) or [()]]
    callee = call.site.call.callee
    written = callee.base if type(callee) is Attribute and callee.name in rule.calls else callee
    made = [] if rule.of_field else emitter_keys(context, call.emitters)
    return made + (field_keys(context, call.site, written) if all(map(is_class, made)) else [])


def _is_constructed(emitter: Value) -> bool:
    return type(emitter) is Foreign and emitter.site is not None and emitter.site.call.kind == CallKind.NEW


def classes_along(values: Values) -> Iterator[Class]:
    """The project's classes that a library's object comes from or is typed with, as in `Addr<Mailer>`."""
    for step in (step for each in values for step in trail(each)):
        named = merge(step.arguments) if type(step) is Foreign else (class_or_self(step),)
        yield from (each for each in named if type(each) is Class)
