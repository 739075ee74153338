"""The relations and join tables that TypeORM and JPA declare by annotating a field."""

from collections.abc import Iterator

from attrs import evolve
from inflection import underscore

from graphlin.core.facts.file import Call
from graphlin.core.link.values import Site
from graphlin.core.system.data.calls import keyword
from graphlin.core.system.data.findings import Association
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver, annotations


def typeorm_relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[Association]:
    """TypeORM's relations, which have a join table only where `@JoinTable` asks for one."""
    for relation, _, join_annotation in _relations(tables, rule):
        default = f"{{owner}}_{underscore(relation.field)}_{{target}}" if join_annotation else ""
        yield evolve(relation, join_table=relation.join_table or default)


def jpa_relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[Association]:
    """JPA's relations, which keep a collection in a table of its own unless the other side declares it."""
    for relation, call, _ in _relations(tables, rule):
        is_joined = call.name in ("ManyToMany", "ElementCollection") and "mappedBy" not in (call.keywords or ())
        default = f"{{owner}}_{underscore(relation.field)}" if is_joined else ""
        yield evolve(relation, join_table=relation.join_table or default)


def _relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[tuple[Association, Call, Site | None]]:
    """Each annotated field as a relation, with its annotation and the one for its join table, if it has one."""
    for cls in tables.own_classes():
        for field, binding in tables.fields(cls) if cls.definition.decorators else ():
            marks = annotations(cls.file, binding.decorators)
            for kind in sorted(marks.keys() & rule.calls) if field.isidentifier() else ():  # Not Lombok's accessors.
                targets = tables.of_declared(cls.file, binding) or tables.of_argument(marks[kind], 0)
                table = marks.get("JoinTable") or marks.get("CollectionTable")
                join = tables.text(table, keyword("name")) if table else ""
                origin, target = tables.origin(cls, binding), targets[0].key if targets else ""
                yield Association(origin, tables.key(cls), field, target, join), marks[kind].call, table
