"""Finds the Go structs that GORM stores, and the names of their tables."""

import re
from collections.abc import Iterator

from inflection import pluralize, underscore

from graphlin.core.link.values import Instance, Site
from graphlin.core.system.data.calls import argument_texts
from graphlin.core.system.data.findings import Association, Model, NamingStrategy
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver, short_name
from graphlin.core.system.packs.rules import keyword
from graphlin.core.system.strings import plain

MAX_MODELS = 200
_TAG = keyword("gorm")
_JOIN_TABLE = re.compile(r"many2many:(\w+)")


def naming_strategies(tables: TableResolver, rule: ConventionKeys) -> Iterator[NamingStrategy]:
    """Find where the file configures GORM to give table names a prefix (`TablePrefix`) or to keep them singular."""
    for site in (match.site for match in tables.matches(rule)):
        is_singular = "SingularTable" in (site.call.name, *(site.call.keywords or ()))
        yield NamingStrategy(site.file.path, tables.text(site, keyword("TablePrefix")), is_singular)


def models(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | Association]:
    """Find the tables and relations of the structs that the file passes to GORM, which alone marks them as models."""
    for match in tables.matches(rule):
        for position in range(len(match.site.call.arguments)):
            tables.of_argument(match.site, position)  # This adds the struct to `tables.classes`.
    for key, cls in list(tables.classes.items())[:MAX_MODELS]:
        written, singular = tables.member_text(Instance(cls), "TableName"), underscore(short_name(cls))
        yield Model(tables.origin(cls), key, written or pluralize(singular), singular="" if written else singular)
        for field, binding in tables.fields(cls):
            if targets := tables.of_declared(cls.file, binding):
                sites = (Site(cls.file, cls.file.calls[index]) for index in binding.decorators)
                tags = (tag for site in sites for tag in argument_texts(tables.context, site, _TAG))
                join = _JOIN_TABLE.search(" ".join(map(plain, tags)))
                yield Association(tables.origin(cls, binding), key, field, targets[0].key, join[1] if join else "")
