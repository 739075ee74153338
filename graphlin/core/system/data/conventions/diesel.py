"""Recognises the tables that Diesel's generated Rust modules stand for."""

import re
from collections.abc import Iterator

from graphlin.core.link.values import Foreign
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.findings import TableAccess, TableRef
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.packs.rules import FIRST
from graphlin.model.graph import Relation

_SCHEMA = re.compile(r"\bschema(?:\.|::)(?:\w+(?:\.|::)(?=\w+(?:\.|::)(?:table|dsl)\b)(?!dsl\b))?(\w+)")
"""Finds a table's module in a path. In a database with several schemas, it lies within the schema's."""


def schema_queries(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find Diesel's reads and writes of tables, such as `users::table.load(…)` and `insert_into(users::table)`."""
    context = tables.context
    if context.packages.isdisjoint(rule.packages):
        return
    imported = {found[1] for each in context.file.imports if (found := _SCHEMA.search(each.specifier))}
    for site, callees in context.every_call():
        writes = site.call.name in rule.writes
        for value in context.argument(site, FIRST) if writes else callees if site.call.name in rule.reads else ():
            if type(value) is Foreign:
                found, root = _SCHEMA.search(value.name), value.name.partition(".")[0]
                if found or root in imported:
                    relation = Relation.WRITES if writes else Relation.READS
                    yield TableAccess(call_origin(context, site), relation, TableRef(table=found[1] if found else root))
