"""Reads which messages a call sends."""

from collections.abc import Iterator

from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Function, Instance, Site, merge
from graphlin.core.system.call_values import first_assigned
from graphlin.core.system.data.calls import match_call
from graphlin.core.system.definitions import (
    class_or_self,
    ids_of,
)
from graphlin.core.system.dispatch.findings import SentMessage
from graphlin.core.system.dispatch.keys import message_keys
from graphlin.core.system.dispatch.rules import DispatchCall, DispatchSend
from graphlin.core.system.dispatch.sites import (
    DispatchSite,
    channels_of,
    classes_along,
    given_at,
    located,
)
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, matches


def sent_by(context: FileContext, rule: DispatchSend, call: DispatchSite) -> Iterator[SentMessage]:
    site, origin, emitters, is_own = call
    if rule.signals:
        keys = tuple(message_keys(context, tuple(classes_along(emitters))[-1:], with_bases=True))
        yield from (SentMessage(origin, (each,), keys) for each in rule.signals if keys)
        return
    prefixes = (
        message_keys(context, given_at(context, site, FIRST)) if rule.prefixed and site.call.arguments[1:] else []
    )
    messages = given_at(context, site, ArgumentPlace(1) if prefixes else rule.message or rule.sender)
    by_class = rule.by_class or (rule.message is not None and any(type(each) is Instance for each in messages))
    messages = tuple(_sent_classes(context, site)) if by_class else messages
    keys = tuple(message_keys(context, messages, with_bases=True))
    keys = tuple((f"{prefix[0]}/{key[0]}",) for prefix in prefixes for key in keys) or keys
    keys = tuple(key for key in keys if not matches(key[0], rule.ignores))
    if by_class and not keys:
        return
    # The project's own bus may hand an object on to any library's.
    channels = channels_of(context, rule, call) + ([()] if by_class and is_own else [])
    if rule.to_receiver and (actors := [each for each in ids_of(classes_along(emitters)) if (each,) not in keys]):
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


def sent_by_inherited(context: FileContext, method: Function, subclass: Origin) -> Iterator[SentMessage]:
    """What an inherited handler sends where a subclass decides the type, as when it unpacks an `Envelope<T>`."""
    evaluator, table = context.evaluator, context.rules.table(DispatchCall)
    for call in evaluator.project.body(method.file, method.definition):
        site = Site(method.file, call, evaluator.calls.frame(method, None))
        match = match_call(table, site, evaluator.calls.callees(site)) if call.name in table.by_name else None
        if match and isinstance(match.rule, DispatchSend):
            origin = Origin(subclass.path, ids_of([method])[0], context.origin(site).evidence + subclass.evidence)
            yield from sent_by(context, match.rule, located(context, match, origin))
