"""Draws a call from each sender of a message to each handler that hears it in the same process."""

from collections.abc import Iterator, Mapping, Sequence

from graphlin.core.system.definitions import (
    ids_of,
)
from graphlin.core.system.dispatch.findings import MessageHandler, SentMessage
from graphlin.core.system.dispatch.handlers import find_handler_classes, find_subscriptions, registered_by
from graphlin.core.system.dispatch.keys import is_class
from graphlin.core.system.dispatch.matching import HandlerIndex
from graphlin.core.system.dispatch.rules import DispatchListen, DispatchSend
from graphlin.core.system.dispatch.senders import sent_by
from graphlin.core.system.dispatch.sites import (
    decorated_by_rules,
    dispatch_calls,
    located,
)
from graphlin.core.system.dispatch.tables import find_tables_of_handlers
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import CALLBACK, DISPATCHED, Relation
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
    handlers = HandlerIndex(findings)

    def draw(origin: Origin, sent: SentMessage, details: Mapping[str, str], seen: set[MessageHandler]) -> None:
        for handler, doubtful in handlers.hearing(sent):
            is_other = handler.function != origin.owner and handler not in seen
            if is_other and _share_a_process(system, sent.origin.path, handler.origin.path):
                evidence = (*origin.evidence, *sent.origin.evidence, *handler.origin.evidence)
                marks = {**details, **CALLBACK} if handlers.is_for_one_caller(sent, handler) else details
                drawing.edge(
                    origin.path, origin.owner, Relation.CALLS, handler.function, evidence, doubtful, None, marks
                )
                # What a handler unpacks belongs to the code that packed it, as a callback does.
                for inner in () if doubtful else handler.passes_on:
                    seen.add(handler)
                    draw(origin, inner, details, seen)

    for each in findings:
        origin = each.origin
        if isinstance(each, SentMessage):
            draw(origin, each, DISPATCHED, set())
            continue
        for inner in each.passes_on:
            draw(inner.origin, inner, DISPATCHED | CALLBACK, set())
        # A receiver may name its model nowhere else.
        if each.by_sender and is_class(each.message[:1]):
            drawing.edge(origin.path, each.function, Relation.DEPENDS_ON, NodeId(each.message[0]), origin.evidence)


def _share_a_process(system: SystemContext, one: str, other: str) -> bool:
    """Whether one program may run both files. Services that only share a message's class do not hear each other."""
    here, there = ({part.folder for part in system.runners_of_file(path)} for path in (one, other))
    return not (here and there) or not here.isdisjoint(there)
