"""Finds one file's database clients, models, migrations and uses of tables."""

from collections.abc import Iterator

from graphlin.core.link.values import Class, Foreign, Values
from graphlin.core.system.data.calls import call_origin, decorated_definition, fields_of
from graphlin.core.system.data.clients import Connection, connection_of, find_clients
from graphlin.core.system.data.conventions import CONVENTIONS, DatabaseConvention
from graphlin.core.system.data.findings import Model, NameSource, SchemaChange
from graphlin.core.system.data.operations import find_operations
from graphlin.core.system.data.rules import ModelBase, NamedTable
from graphlin.core.system.data.statements import find_statements
from graphlin.core.system.data.table_resolver import TableResolver, short_name
from graphlin.core.system.data.tables import draw_tables
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.calls import matches
from graphlin.core.system.recogniser import Recogniser
from graphlin.core.system.strings import is_known, plain


def _find(context: FileContext) -> Iterator[object]:
    tables = TableResolver(context)
    yield from find_clients(context, tables.rules.clients)
    yield from find_statements(context)
    yield from find_operations(tables)
    yield from _declarations(tables)
    for base in context.rules.all(ModelBase):
        if not base.packages or not context.packages.isdisjoint(base.packages):
            yield from _subclasses(tables, base)
    # These come last, since GORM's models are the classes that the file's operations were given.
    for convention in context.rules.all(DatabaseConvention):
        yield from CONVENTIONS[convention.name](tables, convention)


def _declarations(tables: TableResolver) -> Iterator[Model | SchemaChange]:
    """The tables that the file's calls and annotations declare, drop or rename."""
    context, rules = tables.context, tables.rules
    for made in rules.values.calls(context):
        rule, site = made.rule, made.site
        if not isinstance(rule, NamedTable) or not rule.declares or len(site.call.arguments) < rule.declaring_arguments:
            continue
        if ref := tables.named(rule, site):
            connection = connection_of(context, made.callees, rules.clients, rule.technology)
            yield Model(call_origin(context, site), ref.key, ref.table, connection=connection)
    for mark in rules.annotations.calls(context):
        origin = call_origin(context, mark.site, may_decorate=True)
        if origin.owner.startswith("class:"):
            cls, written = Class(context.file, decorated_definition(mark.site)), tables.text(mark.site, mark.rule.table)
            table = written or mark.rule.naming.apply(short_name(cls))
            source = NameSource.DECLARED if written else NameSource.CONVENTION
            yield Model(origin, origin.owner, table, source, Connection(mark.rule.technology))
    for step in rules.migrations.calls(context):
        before, after = (tables.text(step.site, each) for each in (step.rule.old_name, step.rule.new_name))
        if before or after:
            yield SchemaChange(call_origin(context, step.site), before.rpartition(".")[2], after.rpartition(".")[2])


def _subclasses(tables: TableResolver, rule: ModelBase) -> Iterator[Model]:
    """The file's classes that are models because of what they extend."""
    context = tables.context
    for cls in (each for each in tables.own_classes() if each.definition.bases):
        lineage = tables.members.lineage(cls)[1 : 2 if rule.table else None]
        if any(type(base) is Foreign and matches(base.name, rule.bases) for base in lineage):
            values: Values = (cls,)
            for name in rule.table_attribute.split("."):
                values = fields_of(context, values, name) or tables.members.of_all(values, name)
            written = filter(is_known, map(plain, context.texts.of(context.evaluator.calls.produced(values))))
            table = rule.table or next(written, "") or rule.naming.apply(short_name(cls))
            yield Model(tables.origin(cls), tables.key(cls), table, connection=Connection(rule.technology))


TABLES = Recogniser(_find, draw_tables)
