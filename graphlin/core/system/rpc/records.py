"""Finds the records that declare procedures by their shape: GraphQL's resolver maps, and a project's own tools."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Record
from graphlin.core.facts.manifests import DEPENDENCIES
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.values import Literal, Values
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.rpc.findings import RpcServed
from graphlin.core.system.rpc.handlers import served
from graphlin.core.system.rpc.rules import RpcRecordRule, RpcRootRule
from graphlin.core.system.rpc.values import entries, handlers_in, member, names_in, origin_of, root_of


def find_records(context: FileContext) -> Iterator[RpcServed]:
    file = context.file
    rules = [each for each in context.rules.all(RpcRecordRule) if matches(file.path, each.files)]
    if not rules:
        return
    # A library may make a tool of a record, but what it is given under GraphQL's root types may be anything.
    calls = range(len(file.calls)) if any(each.fields for each in rules) else context.outline.given_data
    passed = (each for site in context.sites(calls) for each in site.call.arguments)
    returned = (each for definition in file.definitions for each in definition.returns)
    records = [each for each in (*(each.value for each in file.bindings), *passed, *returned) if type(each) is Record]
    roots = {each.name for each in context.rules.all(RpcRootRule)}
    for rule in rules:
        fields = set(rule.fields)
        fitting = [
            each for each in records if (fields.issubset(each.keys) if fields else not roots.isdisjoint(each.keys))
        ]
        for record in (Literal(file, each) for each in fitting) if fitting and _applies(context, rule) else ():
            for owner, name, values in _declared(context, rule, record):
                if handlers := handlers_in(context, values):
                    yield from served(context, rule, origin_of(context, handlers[0]), name, handlers, owner)


def _declared(context: FileContext, rule: RpcRecordRule, record: Literal) -> Iterator[tuple[str, str, Values]]:
    """The type, name and handler of each procedure. A type such as `PageQuery` groups some of a root's fields."""
    if rule.fields:
        return (("", name, (record,)) for name in names_in(context, member(context, record, rule.name_field)))
    types = ((owner, table) for owner, table in entries(context, (record,)) if root_of(context, owner))
    return ((owner, name, values) for owner, table in types for name, values in entries(context, table))


def _applies(context: FileContext, rule: RpcRecordRule) -> bool:
    row, folders = context.evaluator.project.row, (*(f"{each}/" for each in folders_of(context.file.path)), "")
    needed = (row(f"{folder}package.json", DEPENDENCIES, each) for folder in folders for each in rule.dependencies)
    return (not rule.dependencies or any(needed)) and not any(
        matches(each, rule.unless_imports) for each in context.packages
    )
