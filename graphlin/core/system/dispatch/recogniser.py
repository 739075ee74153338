"""Draws a call from each sender of a message to each handler that hears it in the same process."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from graphlin.core.system.definitions import (
    ids_of,
)
from graphlin.core.system.dispatch.findings import MessageHandler, SentMessage
from graphlin.core.system.dispatch.handlers import find_handler_classes, find_subscriptions, registered_by
from graphlin.core.system.dispatch.keys import fit
from graphlin.core.system.dispatch.rules import DispatchListen, DispatchSend
from graphlin.core.system.dispatch.senders import sent_by
from graphlin.core.system.dispatch.sites import (
    decorated_by_rules,
    dispatch_calls,
    located,
)
from graphlin.core.system.dispatch.tables import find_tables_of_handlers
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import DISPATCHED, Relation
from graphlin.model.ids import NodeId


def find_dispatch(context: FileContext) -> Iterator[SentMessage | MessageHandler]:
    decorated = decorated_by_rules(context)
    for match, origin in dispatch_calls(context):
        rule, site, call = match.rule, match.site, located(context, match, origin)
        subject = (context.evaluator.defined(context.file, decorated[site.call]),) if site.call in decorated else ()
        if isinstance(rule, DispatchListen):
            yield from registered_by(context, rule, call, subject)
        elif subject:  # A generic function, which passes its calls on to those that are registered with it.
            yield SentMessage(context.origin_of(subject[0].index), ids_of(subject), ())
        elif isinstance(rule, DispatchSend):
            yield from sent_by(context, rule, call)
    yield from find_subscriptions(context)
    yield from find_handler_classes(context)
    yield from find_tables_of_handlers(context)


def draw_dispatch(findings: Sequence[SentMessage | MessageHandler], system: SystemContext, drawing: Drawing) -> None:
    by_message: defaultdict[str, list[MessageHandler]] = defaultdict(list)
    by_channel: defaultdict[str, list[MessageHandler]] = defaultdict(list)
    for handler in (each for each in findings if type(each) is MessageHandler):
        by_channel[handler.channel[0]].append(handler)
        name = handler.message[0] if handler.message else "*"
        by_message[f"*{handler.channel[0]}" if "*" in name else name].append(handler)
        if handler.by_sender and name.startswith("class:"):  # A receiver may name its model nowhere else.
            origin = handler.origin
            drawing.edge(origin.path, handler.function, Relation.DEPENDS_ON, NodeId(name), origin.evidence)
    for sent in (each for each in findings if type(each) is SentMessage):
        is_unknown = sent.reaches_any and not sent.messages
        origin = sent.origin
        for handler in by_channel[sent.channel[0]] if is_unknown else _hearing(sent, by_message):
            if (
                fit(sent.channel, handler.channel)
                and handler.function != origin.owner
                and _share_a_process(system, origin.path, handler.origin.path)
            ):
                evidence, doubtful = (*origin.evidence, *handler.origin.evidence), is_unknown and bool(handler.message)
                drawing.edge(
                    origin.path, origin.owner, Relation.CALLS, handler.function, evidence, doubtful, details=DISPATCHED
                )


def _hearing(sent: SentMessage, by_message: defaultdict[str, list[MessageHandler]]) -> Iterator[MessageHandler]:
    """The handlers of a message, and those of its channel that hear every message or a pattern such as `order.*`."""
    for key in sent.messages:
        yield from (each for each in by_message[key[0]] if fit(key, each.message))
    for each in by_message[f"*{sent.channel[0]}"] if sent.channel else ():
        # With no name to agree on, an emitter's class alone would join all its objects.
        is_one_object = not any(key[-1].startswith("class:") for key in (sent.channel, each.channel))
        if any(matches(key[0], each.message) for key in sent.messages) if each.message else is_one_object:
            yield each


def _share_a_process(system: SystemContext, one: str, other: str) -> bool:
    """Whether one program may run both files. Services that only share a message's class do not hear each other."""
    here, there = ({part.folder for part in system.runners_of_file(path)} for path in (one, other))
    return not (here and there) or not here.isdisjoint(there)
