"""Recognises the tables that the generated Rust code of Diesel and SeaORM stands for."""

import re
from collections.abc import Iterator
from posixpath import basename, splitext

from graphlin.core.facts.expressions import MODULE, Attribute, Imported, Name
from graphlin.core.link.values import Foreign
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.findings import ModelAlias, TableAccess, TableRef
from graphlin.core.system.data.naming import in_schema
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.packs.rules import FIRST
from graphlin.model.graph import Relation

_ENTITY = re.compile(r"(\w+)(?:\.|::)Entity$")
_SCHEMA = re.compile(r"\bschema(?:\.|::)(?:(\w+)(?:\.|::)(?=\w+(?:\.|::)(?:table|dsl)\b)(?!dsl\b))?(\w+)")
"""Finds a table's module in a path. In a database with several schemas, it lies within the schema's."""
_WHOLE_SCHEMA = re.compile(r"\bschema(::\*)?$")


def schema_queries(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find Diesel's reads and writes of tables, such as `users::table.load(…)` and `insert_into(users::table)`."""
    context = tables.context
    if context.packages.isdisjoint(rule.packages):
        return
    imported = {found[2] for each in context.file.imports if (found := _SCHEMA.search(each.specifier))}
    has_all = any(_WHOLE_SCHEMA.search(each.specifier) for each in context.file.imports)
    for site, callees in context.every_call():
        writes = site.call.name in rule.writes
        if not writes and site.call.name not in rule.reads:
            continue
        given = context.argument(site, FIRST) if writes or site.call.name.endswith("join") else ()
        for value in given if writes else (*callees, *given):
            if type(value) is Foreign:
                found, root = _SCHEMA.search(value.name), value.name.partition(".")[0]
                if found or root in imported or (has_all and value.name.startswith(f"{root}.table")):
                    relation = Relation.WRITES if writes else Relation.READS
                    table = in_schema(found[1] or "", found[2]) if found else root
                    yield TableAccess(call_origin(context, site), relation, TableRef(table=table))


def entity_modules(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess | ModelAlias]:
    """Find SeaORM's queries, such as `cake::Entity::find()`. A macro makes `Entity` from the `Model` in its module."""
    context, file = tables.context, tables.context.file
    if context.packages.isdisjoint(rule.packages):
        return
    module = splitext(basename(file.path.removesuffix("/mod.rs")))[0]
    for cls in (each for each in tables.own_classes() if each.definition.name == "Model"):
        yield ModelAlias(file.path, f"entity:{module}", tables.key(cls))
    for site in context.named({*rule.reads, *rule.writes}):
        holder = site.call.callee.base if type(site.call.callee) is Attribute else None
        if type(holder) is Name and holder.bindings:
            holder = file.bindings[holder.bindings[0]].value
        path = file.imports[holder.statement] if type(holder) is Imported else None
        written = "::".join(filter(None, (path.specifier, path.member))) if path else ""
        if site.call.owner != MODULE and file.definitions[site.call.owner].name.startswith("Entity."):
            written = f"{module}::Entity" if written.startswith("Self") or not written else written
        if found := _ENTITY.search(written):
            relation = Relation.WRITES if site.call.name in rule.writes else Relation.READS
            yield TableAccess(call_origin(context, site), relation, TableRef(f"entity:{found[1]}"))
