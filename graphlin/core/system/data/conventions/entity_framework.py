"""How Entity Framework Core names its tables, and the ways to use them that are no plain call."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Attribute, Element
from graphlin.core.link.values import Foreign, Values
from graphlin.core.system.data.calls import call_origin, line_origin
from graphlin.core.system.data.findings import Model, NameSource, TableAccess
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver, short_name
from graphlin.core.system.packs.rules import ArgumentPlace, matches
from graphlin.model.graph import Relation


def entity_sets(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | TableAccess]:
    """The table that each `DbSet` of a context is named for, and the reads of a set that involve no call."""
    context, file, evaluator = tables.context, tables.context.file, tables.context.evaluator
    for cls in tables.own_classes():
        if cls.definition.bases and any(matches(base, rule.bases) for base in tables.foreign_bases(cls)):
            for name, binding in tables.fields(cls):
                for entity in tables.of(_sets(tables.members.of(cls, name))):
                    yield Model(tables.origin(cls, binding), entity.key, name, NameSource.CONVENTION)
    for binding in file.bindings:  # A `foreach` or a query expression.
        if type(binding.value) is Element and type(binding.value.base) is Attribute:
            for entity in tables.of(_sets(evaluator.evaluate(file, binding.value.base))):
                yield TableAccess(line_origin(context, binding.line, binding.owner), Relation.READS, entity)
    for index, method in enumerate(file.definitions):  # A method that returns a set as a sequence.
        for written in (each for each in method.returns if type(each) is Attribute):
            if not _sets(evaluator.instances(file, method.declared)):
                for entity in tables.of(_sets(evaluator.evaluate(file, written))):
                    yield TableAccess(context.origin_of(index), Relation.READS, entity)


def _sets(values: Values) -> Values:
    return tuple(each for each in values if type(each) is Foreign and each.name.endswith("DbSet()"))


def entity_types(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model]:
    """The classes that `Entity<T>()` adds to the model. Each is its own table's name, unless anything else names it."""
    for site in (match.site for match in tables.matches(rule)):
        for entity in tables.of(tables.context.evaluator.calls.result(site)):
            if cls := tables.classes.get(entity.key):
                yield Model(call_origin(tables.context, site), entity.key, short_name(cls), NameSource.CLASS)


def configured_tables(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model]:
    """The names that `ToTable` gives, which win over all others."""
    for match in tables.matches(rule):
        table = tables.text(match.site, ArgumentPlace(0, ("name",)))
        for entity in tables.of((match.callee.via,)) if table and match.callee.via else ():
            yield Model(call_origin(tables.context, match.site), entity.key, table, NameSource.CONFIGURED)


def saved_changes(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """The writes that `SaveChanges` makes. Any receiver counts, since it is often the project's own interface."""
    for site in tables.context.named(rule.calls):
        for changed in tables.changed(site):
            yield TableAccess(call_origin(tables.context, site), Relation.WRITES, changed)
