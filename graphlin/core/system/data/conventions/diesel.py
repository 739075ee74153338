"""Recognises the tables that Diesel's generated Rust modules stand for."""

import re
from collections.abc import Iterator

from graphlin.core.link.values import Foreign
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.findings import TableAccess, TableRef
from graphlin.core.system.data.naming import in_schema
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.packs.rules import FIRST
from graphlin.model.graph import Relation

_SCHEMA = re.compile(r"\bschema(?:\.|::)(?:(\w+)(?:\.|::)(?=\w+(?:\.|::)(?:table|dsl)\b)(?!dsl\b))?(\w+)")
"""Finds a table's module in a path. In a database with several schemas, it lies within the schema's."""


def schema_queries(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find Diesel's reads and writes of tables, such as `users::table.load(…)` and `insert_into(users::table)`."""
    context = tables.context
    if context.packages.isdisjoint(rule.packages):
        return
    imported = {found[2] for each in context.file.imports if (found := _SCHEMA.search(each.specifier))}
    for site, callees in context.every_call():
        writes = site.call.name in rule.writes
        if not writes and site.call.name not in rule.reads:
            continue
        given = context.argument(site, FIRST) if writes or site.call.name.endswith("join") else ()
        for value in given if writes else (*callees, *given):
            if type(value) is Foreign:
                found, root = _SCHEMA.search(value.name), value.name.partition(".")[0]
                if found or root in imported:
                    relation = Relation.WRITES if writes else Relation.READS
                    table = in_schema(found[1] or "", found[2]) if found else root
                    yield TableAccess(call_origin(context, site), relation, TableRef(table=table))
