"""Finds the handlers that a file registers, or that it defines as classes, and which messages each hears."""

from collections.abc import Iterable, Iterator
from itertools import product

from graphlin.core.extract.structs import IMPLEMENTS
from graphlin.core.facts.expressions import SUBSCRIPTION, Name
from graphlin.core.facts.file import Trait
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Values, merge
from graphlin.core.system.call_values import argument_values
from graphlin.core.system.definitions import (
    class_around,
    class_member,
    derived_classes,
    ids_of,
    methods_of,
    short_name,
)
from graphlin.core.system.dispatch.findings import MessageHandler
from graphlin.core.system.dispatch.keys import Key, field_keys, is_concrete, message_keys
from graphlin.core.system.dispatch.rules import DispatchClass, DispatchListen
from graphlin.core.system.dispatch.senders import sent_by_inherited
from graphlin.core.system.dispatch.sites import (
    DispatchSite,
    channels_of,
    classes_along,
    given_at,
    name_in_rules,
)
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.messaging.uses import is_passed
from graphlin.core.system.packs.rules import ArgumentPlace, matches


def registered_by(
    context: FileContext, rule: DispatchListen, call: DispatchSite, decorated: Values
) -> Iterator[MessageHandler]:
    site, origin = call.site, call.origin
    if not (channels := channels_of(context, rule, call)):
        return
    given = [decorated or given_at(context, site, rule.handler)] if decorated or rule.handler else []
    candidates = (_functions(context, rule.methods, each) for each in reversed(given or argument_values(context, site)))
    for function in next(filter(None, candidates), []):
        heard = _heard(context, rule, site, function)
        tested = _tested_senders(context, rule, function) if heard == [()] else []
        for channel, key in product(channels, heard + tested):
            doubtful = bool(tested) and not key
            yield MessageHandler(origin, channel, key, ids_of([function])[0], bool(rule.sender), doubtful)


def _tested_senders(context: FileContext, rule: DispatchListen, receiver: Function) -> list[Key]:
    """The classes that a receiver of all senders picks out itself, as with `issubclass(sender, Order)`."""
    file, own = receiver.file, receiver.definition
    parameters = {each.name for each in own.parameters}
    tests = (
        Site(file, call)
        for call in (context.evaluator.project.body(file, own) if rule.class_tests else ())
        if call.name in rule.class_tests and call.arguments and type(first := call.arguments[0]) is Name
        if first.name in parameters
    )
    classes = (each for test in tests for each in given_at(context, test, ArgumentPlace(1)) if type(each) is Class)
    return message_keys(context, tuple(classes))


def _heard(context: FileContext, rule: DispatchListen, site: Site, handler: Function) -> list[Key]:
    """The messages for which a call registers a handler. An empty key stands for all, and no key for unknown ones."""
    place = rule.message or rule.sender
    given = given_at(context, site, place)
    if rule.by_class:
        named = tuple(each for each in given if type(each) is Class) or tuple(classes_along(given))
        return message_keys(context, named or _taken(context, handler))
    if place is None or handler in given or not (rule.message or is_passed(site, place)):
        return [()]
    return [() if key == ("*",) else key for key in message_keys(context, given)]


def find_subscriptions(context: FileContext) -> Iterator[MessageHandler]:
    """The handlers that the file adds to an event, as in `clock.Ticked += Draw`."""
    for site in (Site(context.file, each) for each in context.file.calls if each.name == SUBSCRIPTION):
        for handler in ids_of(_functions(context, (), context.evaluator.calls.argument(site, 1))):
            events = field_keys(context, site, site.call.arguments[0])
            yield from (MessageHandler(context.origin(site), each, (), handler) for each in events)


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


def find_handler_classes(context: FileContext) -> Iterator[MessageHandler]:
    """The handlers that are methods of a class which implements a handler's generic interface, or is named like one."""
    rules, file = context.rules.all(DispatchClass), context.file
    for cls, base in _with_bases(context):
        if base.arguments and is_concrete(cls):
            for rule in (each for each in rules if matches(name_in_rules(base), each.bases)):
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
) -> Iterator[MessageHandler]:
    nearest: dict[Key, Function] = {}
    # A method that implements its interface explicitly is no member.
    own = (
        [each for each in methods_of(context, cls) if short_name(each) in rule.methods]
        if cls.file is context.file
        else []
    )
    for method in (*own, *(each for name in rule.methods for each in class_member(context, cls, name))):
        if type(method) is Function and not (
            (home := class_around(method)) and home.definition.traits & Trait.INTERFACE
        ):
            for key in message_keys(context, _taken(context, method)):
                nearest.setdefault(key, method)
    for key, method in nearest.items():
        cited = next((each for each in (method, cls) if each.file is context.file), None)
        if cited and (handled is None or key in handled):
            origin = context.origin_of(cited.index)
            passes_on = tuple(sent_by_inherited(context, method, origin)) if class_around(method) != cls else ()
            yield MessageHandler(origin, (rule.bus, *ids_of([cls])), key, ids_of([method])[0], passes_on=passes_on)
