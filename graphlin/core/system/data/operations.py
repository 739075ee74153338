"""Finds the tables that a file's calls to an ORM, a query builder or a document store read and write."""

import re
from collections.abc import Iterator

from attrs import evolve

from graphlin.core.facts.expressions import Attribute
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Values, trail
from graphlin.core.system.data.calls import FIRST, MatchedCall, argument_texts, call_origin
from graphlin.core.system.data.clients import connection_of
from graphlin.core.system.data.findings import TableAccess, TableRef
from graphlin.core.system.data.prisma import nested_uses
from graphlin.core.system.data.rules import TableOperation
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.packs.calls import ArgumentPlace
from graphlin.core.system.strings import plain
from graphlin.core.system.technologies import SQL

MAX_HELPERS = 2
_HELPER = r"^(save|create|update|delete|remove|insert|add|get|find|list)(_?(one|all|by_?id|multi))?(async)?$"
"""The usual names of the project's generic helpers, whichever library they call."""

Operation = MatchedCall[TableOperation]


def find_operations(tables: TableResolver) -> Iterator[TableAccess]:
    context = tables.context
    for call in tables.rules.operations.calls(context):
        found = tables.of_call(call)
        is_collection = call.rule.technology != SQL and "ollection" in call.callees[0].name
        is_nameless = not found and (is_collection or not call.rule.table_from)
        yield from _accesses(tables, call, [TableRef()] if is_nameless else found)
    for site in context.helpers(_HELPER):
        for call in _helper_operations(tables, site, context.callees(site), 1):
            unbound = Site(call.site.file, call.site.call)
            callees = tuple(each for each in context.evaluator.calls.callees(unbound) if type(each) is Foreign)
            # The caller acts only where it is the one to say which model is meant.
            anyway = tables.of_call(MatchedCall(call.rule, unbound, callees))
            yield from _accesses(tables, call, [each for each in tables.of_call(call) if each not in anyway], site)


def _helper_operations(tables: TableResolver, site: Site, callees: Values, depth: int) -> Iterator[Operation]:
    """The operations inside a generic helper, such as a mixin's `save` or a base repository's `get`."""
    calls, operations = tables.context.evaluator.calls, tables.rules.operations
    for function in (each for each in callees if type(each) is Function and _may_be_generic(each)):
        for call in tables.project.body(function.file, function.definition):
            if call.name in operations.typed.by_name or re.match(_HELPER, call.name, re.IGNORECASE):
                inner = Site(function.file, call, calls.frame(function, site))
                found = calls.callees(inner)
                if operation := operations.match(inner, found):
                    yield operation
                elif depth < MAX_HELPERS:
                    yield from _helper_operations(tables, inner, found, depth + 1)


def _may_be_generic(function: Function) -> bool:
    """Whether a function's model may depend on its caller: by an argument, a subclass or a constructor."""
    receiver = function.receiver
    cls = receiver.cls if type(receiver) is Instance else receiver
    if type(cls) is not Class:
        return bool(function.definition.parameters)
    is_inherited = cls.file is not function.file or cls.index != function.definition.parent
    return is_inherited or bool(cls.arguments) or (type(receiver) is Instance and receiver.site is not None)


def _accesses(tables: TableResolver, call: Operation, found: list[TableRef], *callers: Site) -> Iterator[TableAccess]:
    context, rule = tables.context, call.rule
    for ref in found:
        connection = connection_of(context, call.callees, tables.rules.clients, rule.technology)
        access = TableAccess(call_origin(context, *callers, call.site), rule.relation, ref, connection)
        access = evolve(access, links_rows=rule.links_rows, needs_client=call.is_untyped and rule.technology != SQL)
        if ref.fields or not rule.links_rows:
            yield access
        for related in _related(tables, call, rule.related, ref) if rule.related else ():
            yield evolve(access, ref=related)
        if rule.prisma_options:
            for relation, fields, links_rows in nested_uses(context, context.argument(call.site, FIRST)):
                yield evolve(access, relation=relation, ref=evolve(ref, fields=fields), links_rows=links_rows)


def _related(tables: TableResolver, call: Operation, wanted: ArgumentPlace, ref: TableRef) -> Iterator[TableRef]:
    """The relations that a call loads too, named by it, by an earlier call of its chain, or by `x => x.Author`."""
    context = tables.context
    earlier = [step.site for step in trail(call.callees[0]) if type(step) is Foreign and step.site]
    naming = [*((site, FIRST) for site in earlier if site.call.name in wanted.keywords), (call.site, wanted)]
    for string in (each for site, argument in naming for each in argument_texts(context, site, argument)):
        path = plain(string).replace("__", ".").split(".")
        yield from (evolve(ref, fields=(*ref.fields, *path[: end + 1])) for end in range(len(path)))
    for value in context.argument(call.site, wanted) if ref.key in tables.classes else ():
        for returned in value.definition.returns if type(value) is Function else ():
            if type(returned) is Attribute:
                yield from tables.of(tables.members.of(Instance(tables.classes[ref.key]), returned.name))
