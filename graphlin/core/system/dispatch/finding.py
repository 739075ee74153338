"""Finds one file's calls that send a message, and the handlers that it defines or registers."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from graphlin.core.extract.structs import IMPLEMENTS
from graphlin.core.facts.file import Call, Trait
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value, Values, merge, trail
from graphlin.core.system.call_values import argument_values, first_assigned, flattened
from graphlin.core.system.data.calls import find_calls, match_call
from graphlin.core.system.definitions import (
    class_around,
    class_member,
    class_or_self,
    derived_classes,
    ids_of,
    short_name,
)
from graphlin.core.system.dispatch.findings import MessageHandler, SentMessage
from graphlin.core.system.dispatch.keys import Key, emitter_keys, is_concrete, message_keys
from graphlin.core.system.dispatch.rules import OWN, DispatchCall, DispatchClass, DispatchListen, DispatchSend
from graphlin.core.system.dispatch.tables import find_tables_of_handlers
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, listed
from graphlin.core.system.messaging.uses import is_passed
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, matches

_WRAPPERS = r"^(emit|publish|subscribe|listen|on$)|(event|listener)$"
"""Matches the names of the project's functions that may pass an event's name on to an emitter."""


class _DispatchSite(NamedTuple):
    """A call that a rule matches, with the objects through which its messages pass."""

    site: Site
    origin: Origin
    emitters: Values
    is_own: bool
    """Whether the bus is the project's, and no library's."""


def find_dispatch(context: FileContext) -> Iterator[SentMessage | MessageHandler]:
    decorated = _decorated(context)
    for match, origin in _calls(context):
        rule, site, call = match.rule, match.site, _located(context, match, origin)
        subject = (context.evaluator.defined(context.file, decorated[site.call]),) if site.call in decorated else ()
        if isinstance(rule, DispatchListen):
            yield from _registered(context, rule, call, subject)
        elif subject:  # A generic function, which passes its calls on to those that are registered with it.
            yield SentMessage(context.origin_of(subject[0].index), ids_of(subject), ())
        elif isinstance(rule, DispatchSend):
            yield from _sent(context, rule, call)
    yield from _of_classes(context)
    yield from find_tables_of_handlers(context)


def _located(context: FileContext, match: RuleMatch[DispatchCall], origin: Origin) -> _DispatchSite:
    place, receivers = match.rule.emitter, tuple(each.via for each in match.callees if each.via)
    emitters = _given(context, match.site, place) if place else receivers
    return _DispatchSite(match.site, origin, emitters, match.callee.name.startswith(OWN))


def _calls(context: FileContext) -> Iterator[tuple[RuleMatch[DispatchCall], Origin]]:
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
            yield Foreign(f"{_class_name(cls)}().{name}", function.receiver)
    elif type(function) is Function:
        yield Foreign(f"{OWN}.{function.definition.name}")


def _class_name(cls: Class | Foreign) -> str:
    return f"{OWN}.{short_name(cls)}" if isinstance(cls, Class) else cls.name


def _decorated(context: FileContext) -> dict[Call, int]:
    """The definition on which, or on whose parameter, each decorator that a rule matches is written."""
    file = context.file
    if not context.matching(DispatchCall):
        return {}
    found = {each.site.call: index for index, own in context.annotated(DispatchCall).items() for each in own}
    parameters = ((index, each) for index, definition in enumerate(file.definitions) for each in definition.parameters)
    return found | {file.calls[at]: index for index, parameter in parameters for at in parameter.decorators}


def _given(context: FileContext, site: Site, place: ArgumentPlace | None) -> Values:
    return flattened(context, context.argument(site, place)) if place else ()


def _channels(context: FileContext, rule: DispatchCall, emitters: Values) -> list[Key]:
    return [(rule.bus,)] if rule.bus else emitter_keys(context, emitters)


# Senders


def _sent(context: FileContext, rule: DispatchSend, call: _DispatchSite) -> Iterator[SentMessage]:
    site, origin, emitters, is_own = call
    if rule.signals:
        keys = tuple(message_keys(context, tuple(_classes_along(emitters))[-1:], with_bases=True))
        yield from (SentMessage(origin, (each,), keys) for each in rule.signals if keys)
        return
    prefixes = message_keys(context, _given(context, site, FIRST)) if rule.prefixed and site.call.arguments[1:] else []
    messages = _given(context, site, ArgumentPlace(1) if prefixes else rule.message or rule.sender)
    by_class = rule.by_class or (rule.message is not None and any(type(each) is Instance for each in messages))
    messages = tuple(_sent_classes(context, site)) if by_class else messages
    keys = tuple(message_keys(context, messages, with_bases=True))
    keys = tuple((f"{prefix[0]}/{key[0]}",) for prefix in prefixes for key in keys) or keys
    if by_class and not keys:
        return
    # The project's own bus may hand an object on to any library's.
    channels = [()] if by_class and is_own else _channels(context, rule, emitters)
    if rule.to_receiver and (actors := [each for each in ids_of(_classes_along(emitters)) if (each,) not in keys]):
        channels = [(*channel, actor) for channel in channels for actor in actors]
    yield from (SentMessage(origin, channel, keys, rule.sender is not None) for channel in channels)


def _sent_classes(context: FileContext, site: Site) -> Iterator[Class]:
    """The classes of the objects that a call is given. An own function that takes just that class is no bus for it."""
    evaluator = context.evaluator
    own = [each for each in evaluator.calls.callees(site) if type(each) is Function]
    taken = {
        ids_of([kind.cls])
        for function in own
        for parameter in function.definition.parameters
        for kind in evaluator.instances(function.file, parameter.declared)
        if type(kind) is Instance
    }
    for written in arguments_of(site.call):
        # `IEvent placed = new Placed()` declares less than it holds.
        values = merge(
            evaluator.evaluate(site.file, each, site.frame) for each in (written, first_assigned(site.file, written))
        )
        yield from (each for each in map(class_or_self, values) if type(each) is Class and ids_of([each]) not in taken)


def _classes_along(values: Values) -> Iterator[Class]:
    """The project's classes that a library's object comes from or is typed with, as in `Addr<Mailer>`."""
    for step in (step for each in values for step in trail(each)):
        named = merge(step.arguments) if type(step) is Foreign else (class_or_self(step),)
        yield from (each for each in named if type(each) is Class)


# Handlers


def _registered(
    context: FileContext, rule: DispatchListen, call: _DispatchSite, decorated: Values
) -> Iterator[MessageHandler]:
    site, origin, emitters, _ = call
    if not (channels := _channels(context, rule, emitters)):
        return
    given = [decorated or _given(context, site, rule.handler)] if decorated or rule.handler else []
    candidates = (_functions(context, rule.methods, each) for each in reversed(given or argument_values(context, site)))
    for function in next(filter(None, candidates), []):
        for key in _heard(context, rule, site, function):
            yield from (
                MessageHandler(origin, each, key, ids_of([function])[0], bool(rule.sender)) for each in channels
            )


def _heard(context: FileContext, rule: DispatchListen, site: Site, handler: Function) -> list[Key]:
    """The messages for which a call registers a handler. An empty key stands for all, and no key for unknown ones."""
    place = rule.message or rule.sender
    given = _given(context, site, place)
    if rule.by_class:
        named = tuple(each for each in given if type(each) is Class) or tuple(_classes_along(given))
        return message_keys(context, named or _taken(context, handler))
    if place is None or handler in given or not (rule.message or is_passed(site, place)):
        return [()]
    return [() if key == ("*",) else key for key in message_keys(context, given)]


def _functions(context: FileContext, methods: Iterable[str], values: Values) -> list[Function]:
    """The functions among some values, and the methods of these names that the classes and objects have."""
    members = context.evaluator.members
    objects = [Instance(each) if type(each) is Class else each for each in values if isinstance(each, Class | Instance)]
    found = (*values, *(method for name in methods for method in members.of_all(tuple(objects), name)))
    return [each for each in found if type(each) is Function]


def _taken(context: FileContext, function: Function) -> Values:
    """The message that a handler takes: its first parameter of one of the project's types, or else its first."""
    evaluator, frame = context.evaluator, context.evaluator.calls.frame(function, None)
    kinds = [evaluator.instances(function.file, each.declared, frame) for each in function.definition.parameters]
    return next((each for each in kinds if each and type(each[0]) is Instance), kinds[0] if kinds else ())


def _of_classes(context: FileContext) -> Iterator[SentMessage | MessageHandler]:
    """The handlers that are methods of a class which implements a handler's generic interface, or is named like one."""
    rules, file = context.rules.all(DispatchClass), context.file
    for cls, base in _with_bases(context):
        if base.arguments and is_concrete(cls):
            for rule in (each for each in rules if matches(_class_name(base), each.bases)):
                yield from _of_class(context, rule, cls, message_keys(context, merge(base.arguments)))
    for rule in (each for each in rules if each.classes):
        for cls in (Class(file, index) for index, each in enumerate(file.definitions) if each.traits & Trait.CLASS):
            if not cls.definition.bases and matches(short_name(cls), rule.classes):
                yield from _of_class(context, rule, cls, None)


def _with_bases(context: FileContext) -> Iterator[tuple[Class, Class | Foreign]]:
    """Each of the file's classes with each of its ancestors, and each type with a trait that the file gives it."""
    file, evaluator = context.file, context.evaluator
    yield from ((cls, base) for cls in derived_classes(context) for base in evaluator.members.lineage(cls)[1:])
    for binding in (
        file.bindings[at] for name, own in file.exports.items() if name.startswith(IMPLEMENTS) for at in own
    ):
        pairs = product(evaluator.evaluate(file, binding.value), evaluator.evaluate(file, binding.declared))
        yield from ((cls, base) for cls, base in pairs if type(cls) is Class and type(base) is Foreign)


def _of_class(
    context: FileContext, rule: DispatchClass, cls: Class, handled: list[Key] | None
) -> Iterator[SentMessage | MessageHandler]:
    nearest: dict[Key, Function] = {}
    for method in (each for name in rule.methods for each in class_member(context, cls, name)):
        if type(method) is Function and not (
            (home := class_around(method)) and home.definition.traits & Trait.INTERFACE
        ):
            for key in message_keys(context, _taken(context, method)):
                nearest.setdefault(key, method)
    for key, method in nearest.items():
        cited = next((each for each in (method, cls) if each.file is context.file), None)
        if cited and (handled is None or key in handled):
            origin = context.origin_of(cited.index)
            yield MessageHandler(origin, (rule.bus, *ids_of([cls])), key, ids_of([method])[0])
            yield from _sent_on(context, method, origin) if class_around(method) != cls else ()


def _sent_on(context: FileContext, method: Function, subclass: Origin) -> Iterator[SentMessage]:
    """What an inherited handler sends where a subclass decides the type, as when it unpacks an `Envelope<T>`."""
    evaluator, table = context.evaluator, context.rules.table(DispatchCall)
    for call in evaluator.project.body(method.file, method.definition):
        site = Site(method.file, call, evaluator.calls.frame(method, None))
        match = match_call(table, site, evaluator.calls.callees(site)) if call.name in table.by_name else None
        if match and isinstance(match.rule, DispatchSend):
            origin = Origin(subclass.path, ids_of([method])[0], context.origin(site).evidence + subclass.evidence)
            yield from _sent(context, match.rule, _located(context, match, origin))
