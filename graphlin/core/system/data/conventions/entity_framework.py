"""Finds the tables of Entity Framework Core, and the reads and writes of them that call rules cannot match."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Element
from graphlin.core.facts.file import Trait
from graphlin.core.link.values import Foreign, Values
from graphlin.core.system.data.calls import call_origin, line_origin
from graphlin.core.system.data.findings import (
    Model,
    ModelParent,
    NameSource,
    TableAccess,
    TableInheritance,
    named_model,
)
from graphlin.core.system.data.naming import TableName, in_schema
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.definitions import short_name
from graphlin.core.system.packs.rules import ArgumentPlace, matches
from graphlin.model.graph import Relation

_OTHER_BUILDER = re.compile(r"\.(OwnsOne|OwnsMany|UsingEntity)\(\)")
"""After these calls, `ToTable` names the table of an owned type or of a join, and not the entity's."""


def entity_sets(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | ModelParent | TableAccess]:
    """Find the table that each `DbSet` property declares, and its reads with no call, as in a `foreach`."""
    context, file, evaluator = tables.context, tables.context.file, tables.context.evaluator
    for cls in tables.own_classes():
        if cls.definition.bases and any(matches(base, rule.bases) for base in tables.foreign_bases(cls)):
            for name, binding in tables.fields(cls):
                for entity in tables.of(_sets(tables.members.of(cls, name))):
                    yield named_model(tables.origin(cls, binding), entity.key, TableName(name))
                    yield from _parents(tables, entity.key)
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


def _parents(tables: TableResolver, key: str) -> Iterator[ModelParent]:
    """An entity's base classes. By default it is kept in the table of one that is an entity too."""
    for base in tables.ancestors(tables.classes[key]) if key in tables.classes else ():
        yield ModelParent(key, tables.key(base), TableInheritance.SHARED)


def split_hierarchies(tables: TableResolver, rule: ConventionKeys) -> Iterator[ModelParent]:
    """Find the entities whose subclasses have tables of their own, as after `UseTptMappingStrategy()`."""
    for match in tables.matches(rule):
        for entity in tables.of((match.callee.via,) if match.callee.via else ()):
            is_abstract = entity.key in tables.classes and tables.classes[entity.key].definition.traits & Trait.ABSTRACT
            apart = TableInheritance.ABSTRACT if is_abstract else TableInheritance.SEPARATE
            yield ModelParent("", entity.key, apart if "Tpc" in match.site.call.name else TableInheritance.JOINED)


def entity_types(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | ModelParent]:
    """Find the classes that `Entity<T>()` or a configuration class maps to tables, by default of the same names."""
    context = tables.context
    mapped = [
        (call_origin(context, each.site), context.evaluator.calls.result(each.site)) for each in tables.matches(rule)
    ]
    for own in (each for each in tables.own_classes() if each.definition.bases):
        bases = (each for each in tables.members.lineage(own) if type(each) is Foreign and each.arguments)
        mapped += ((tables.origin(own), base.arguments[0]) for base in bases if matches(base.name, rule.bases))
    for origin, values in mapped:
        for entity in tables.of(values):
            if cls := tables.classes.get(entity.key):
                model = named_model(origin, entity.key, TableName(short_name(cls)))
                yield replace(model, name_source=NameSource.CLASS)
                yield from _parents(tables, entity.key)


def configured_tables(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model]:
    """Find the table names that `ToTable("orders")` gives to classes. They override names from anywhere else."""
    for match in tables.matches(rule):
        schema = tables.text(match.site, ArgumentPlace(1, ("schema",)))
        table = in_schema(schema, tables.text(match.site, ArgumentPlace(0, ("name",))))
        origin = call_origin(tables.context, match.site)
        if table and _OTHER_BUILDER.search(match.callee.name):
            yield Model(origin, f"table:{table}", table)
        elif table and match.callee.via:
            yield from (
                Model(origin, each.key, table, NameSource.CONFIGURED) for each in tables.of((match.callee.via,))
            )


def saved_changes(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find the tables that a `SaveChanges` call writes: those of the objects that the calling function changes."""
    for site in tables.context.named(rule.calls):
        for changed in tables.changed(site):
            yield TableAccess(call_origin(tables.context, site), Relation.WRITES, changed)
