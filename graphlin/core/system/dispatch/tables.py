"""Finds the handlers that a store lists by name in nested tables, as Vuex's actions and mutations are."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Record
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.values import Function, Literal, Module, Site, Values
from graphlin.core.system.data.calls import is_true
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.dispatch.findings import MessageHandler, SentMessage
from graphlin.core.system.dispatch.keys import message_keys
from graphlin.core.system.dispatch.rules import DispatchTable
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import FIRST, keyword

MODULES = Limit(8, "levels of modules in one store")


def find_tables_of_handlers(context: FileContext) -> Iterator[SentMessage | MessageHandler]:
    members = context.evaluator.members
    for match in context.matching(DispatchTable):
        rule, origin = match.rule, context.origin(match.site)
        pending = [(context.argument(match.site, FIRST), "", 1)]
        for options, prefix, depth in pending:
            for table in rule.tables:
                for name, values in _entries(context, members.of_all(options, table)):
                    for function in (each for each in values if type(each) is Function):
                        yield MessageHandler(origin, (table,), (prefix + name,), ids_of([function])[0])
                        yield from _sent_within(context, rule, function, prefix)
            for name, inner in _entries(context, members.of_all(options, rule.modules)):
                if MODULES.allows(depth + 1):
                    has_prefix = is_true(members.of_all(inner, rule.prefixed_by))
                    pending.append((inner, f"{prefix}{name}/" if has_prefix else prefix, depth + 1))


def _entries(context: FileContext, tables: Values) -> Iterator[tuple[str, Values]]:
    """The names and values in tables that are written as records, or as the exports of a module."""
    evaluator = context.evaluator
    for table in tables:
        if type(table) is Module:
            yield from (
                (name, evaluator.members.of(table, name)) for name in evaluator.project.whole(table.file).exports
            )
        elif type(table) is Literal and type(table.expression) is Record:
            yield from ((key, containers.field(evaluator, table, key) or ()) for key in table.expression.keys if key)


def _sent_within(context: FileContext, rule: DispatchTable, handler: Function, prefix: str) -> Iterator[SentMessage]:
    """What a handler sends by the functions that the store passes to it. The names are within its own module."""
    file, own = context.evaluator.project.whole(handler.file), handler.definition
    tables = dict(zip(rule.senders, rule.tables, strict=False))
    for call in (
        each for each in file.calls if each.name in tables and own.start_line <= each.start_line <= own.end_line
    ):
        site = Site(file, call)
        is_absolute = is_true(context.argument(site, keyword(rule.unprefixed_by)))
        names = tuple(
            (name if is_absolute else prefix + name,)
            for name, *_ in message_keys(context, context.argument(site, FIRST))
        )
        yield SentMessage(context.origin(site), (tables[call.name],), names)
