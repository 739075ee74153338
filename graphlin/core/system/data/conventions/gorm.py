"""Finds the Go structs that GORM, Bun or XORM stores, and the names of their tables."""

import re
from collections.abc import Iterator

from graphlin.core.facts.file import Binding
from graphlin.core.link.values import Class, Function, Instance, Site
from graphlin.core.system.data.calls import argument_texts
from graphlin.core.system.data.findings import Association, Model, named_model
from graphlin.core.system.data.naming import TableName, TableNaming
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.sql import parse_table
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.definitions import short_name
from graphlin.core.system.packs.rules import keyword
from graphlin.core.system.strings import plain

_TAG = keyword("gorm", "bun")
_TABLE = re.compile(r"\btable:([\w.]+)")
_JOIN_TABLE = re.compile(r"many2many:(\w+)")


def models(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | Association]:
    """Find the tables and relations of the structs that the file passes to GORM, which alone marks them as models."""
    for match in tables.matches(rule):
        for position in range(len(match.site.call.arguments)):
            tables.of_argument(match.site, position)  # This adds the struct to `tables.classes`.
    for key, cls in list(tables.classes.items()):
        tags = {field: _tags(tables, cls, binding) for field, binding in tables.fields(cls)}
        if tagged := _TABLE.search(" ".join(tags.values())):
            yield Model(tables.origin(cls), key, parse_table(tagged[1]))
        elif not any(type(each) is Function for each in tables.members.of(Instance(cls), "TableName")):
            naming = tables.struct_namings.get(key, TableNaming.GORM)
            yield named_model(tables.origin(cls), key, TableName(short_name(cls), naming))
        elif written := parse_table(tables.member_text(Instance(cls), "TableName")):
            yield Model(tables.origin(cls), key, written)
        for field, binding in tables.fields(cls):
            if targets := tables.of_declared(cls.file, binding):
                found = _JOIN_TABLE.search(tags[field])
                join = TableName(found[1], TableNaming.GORM, is_written=found[1].islower()) if found else None
                yield Association(tables.origin(cls, binding), key, field, targets[0].key, join)


def _tags(tables: TableResolver, cls: Class, field: Binding) -> str:
    sites = (Site(cls.file, cls.file.calls[index]) for index in field.decorators)
    return " ".join(plain(tag) for site in sites for tag in argument_texts(tables.context, site, _TAG))
