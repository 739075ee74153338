"""Finds the tables behind JPA's classes and Spring Data's repositories, and the relations of JPA and TypeORM."""

from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute
from graphlin.core.facts.file import Trait
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.findings import (
    Association,
    ModelAlias,
    ModelParent,
    TableAccess,
    TableInheritance,
    TableRef,
)
from graphlin.core.system.data.naming import TableName, TableNaming, written_name
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.sql import parse_table, table_uses
from graphlin.core.system.data.statements import statement_texts
from graphlin.core.system.data.table_resolver import TableResolver, annotations
from graphlin.core.system.definitions import short_name
from graphlin.core.system.packs.rules import ArgumentPlace, keyword, matches
from graphlin.model.graph import Relation

Uses = list[tuple[Relation, TableRef]]


def repository_methods(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find the tables that a Spring Data repository's methods, such as `findByName`, and their callers use."""
    for cls in tables.own_classes():
        entities = _entities(tables, rule, cls)
        for method, origin in tables.methods(cls) if entities else ():
            yield from (TableAccess(origin, *use) for use in _declared_uses(tables, rule, method, entities))
    for site, callees in tables.context.every_call():
        callee = callees[0] if callees else None
        receiver = callee.via if type(callee) is Foreign else callee.receiver if type(callee) is Function else None
        if type(receiver) is Instance and (entities := _entities(tables, rule, receiver.cls)):
            if type(callee) is Function:
                uses = _declared_uses(tables, rule, callee, entities)
            else:
                uses = _uses_by_name(rule, site.call.name, entities)
            yield from (TableAccess(call_origin(tables.context, site), *use) for use in uses)


def _entities(tables: TableResolver, rule: ConventionKeys, cls: Class) -> list[TableRef]:
    """The model that a repository stores, as `Order` in `JpaRepository<Order, Long>`. Other classes give none."""
    for base in tables.members.lineage(cls):
        if type(base) is Foreign and base.arguments:
            # A name that came by a wildcard import has no package.
            bases = rule.bases if "." in base.name else tuple(each.rpartition(".")[2] for each in rule.bases)
            if matches(base.name, bases):
                return tables.of(base.arguments[0])
    return []


def _declared_uses(tables: TableResolver, rule: ConventionKeys, method: Function, entities: list[TableRef]) -> Uses:
    """Find the tables that a repository's method reads or writes, from its `@Query` or else from its name."""
    marks = _annotations(method)
    if "Query" not in marks:
        has_own_code = tables.project.body(method.file, method.definition) and not marks
        return [] if has_own_code else _uses_by_name(rule, short_name(method), entities)
    uses = [use for text in statement_texts(tables.context, marks["Query"]) for use in table_uses(text)]
    if uses:
        return [(relation, TableRef(f"jpa:{table}", table)) for relation, table in uses]
    is_write = "Modifying" in marks or "Update" in marks or "delete" in (marks["Query"].call.keywords or ())
    relation = Relation.WRITES if is_write else Relation.READS
    return [(relation, each) for each in tables.of((method,)) or entities]


def _uses_by_name(rule: ConventionKeys, method: str, entities: list[TableRef]) -> Uses:
    verbs = () if method.startswith("getClass") else ((Relation.READS, rule.reads), (Relation.WRITES, rule.writes))
    return [(relation, each) for relation, patterns in verbs if matches(method, patterns) for each in entities]


def entity_names(tables: TableResolver, rule: ConventionKeys) -> Iterator[ModelAlias | ModelParent]:
    """Note the name that JPQL queries use for each `@Entity` class, and where a subclass's rows are kept."""
    for cls in tables.own_classes():
        if "Entity" in _annotations(cls):
            key = tables.key(cls)
            yield ModelAlias(cls.file.path, f"jpa:{_entity_name(tables, cls)}", key)
            if bases := [base for base in tables.ancestors(cls) if "Entity" in _annotations(base)]:
                inheritance = _annotations(bases[-1]).get("Inheritance")
                given = tables.context.argument(inheritance, keyword("strategy")) if inheritance else ()
                strategy = " ".join(each.name for each in given if type(each) is Foreign)
                if "JOINED" in strategy:
                    yield ModelParent(key, tables.key(bases[0]), TableInheritance.JOINED)
                elif "TABLE_PER_CLASS" not in strategy:
                    yield ModelAlias(cls.file.path, key, tables.key(bases[-1]))
                else:
                    abstract = (base for base in bases if base.definition.traits & Trait.ABSTRACT)
                    yield from (ModelParent(key, tables.key(base), TableInheritance.ABSTRACT) for base in abstract)


def _entity_name(tables: TableResolver, cls: Class) -> str:
    entity = _annotations(cls).get("Entity")
    return (entity and tables.text(entity, keyword("name"))) or short_name(cls)


def _annotations(value: Class | Function) -> dict[str, Site]:
    return annotations(value.file, value.definition.decorators)


def typeorm_relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[Association]:
    """TypeORM's relations, which have a join table only where `@JoinTable` asks for one."""
    for _, relation, site, marks in _relations(tables, rule):
        if "JoinTable" in marks:
            written = written_name(tables.text(marks["JoinTable"], keyword("name")), TableNaming.SNAKE)
            yield replace(relation, join_table=written or TableName("{owner}_{field}_{target}", TableNaming.SNAKE))
            continue
        # The other side is named by a string, or by a function such as `post => post.tags`.
        place = ArgumentPlace(1)
        functions = (each for each in tables.context.argument(site, place) if type(each) is Function)
        fields = (
            each.name for function in functions for each in function.definition.returns if type(each) is Attribute
        )
        yield replace(relation, inverse_of=next(fields, "") or tables.text(site, place))


def jpa_relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[Association]:
    """Find the relations that JPA's annotations, such as `@ManyToMany`, declare, with any join tables."""
    for cls, relation, site, marks in _relations(tables, rule):
        kind, mark = site.call.name, marks.get("JoinTable") or marks.get("CollectionTable")
        inverse_of, join = tables.text(site, keyword("mappedBy")), ""
        if kind == "ElementCollection":
            join = f"{_entity_name(tables, cls)}_{relation.field}"
        elif mark or (kind.endswith("ToMany") and "mappedBy" not in (site.call.keywords or ())):
            join = "" if marks.keys() & {"JoinColumn", "JoinColumns"} else "{owner}_{field}"
        written = written_name(parse_table(tables.text(mark, keyword("name"))), TableNaming.JPA) if mark else None
        default = TableName(join, TableNaming.JPA) if join else None
        yield replace(relation, join_table=written or default, inverse_of=inverse_of)


def _relations(
    tables: TableResolver, rule: ConventionKeys
) -> Iterator[tuple[Class, Association, Site, dict[str, Site]]]:
    """List each model's fields that are marked as relations, with that annotation (`@OneToMany`) and all the others."""
    for cls in (each for each in tables.own_classes() if each.definition.decorators):
        # A base that is no entity lends its fields to each subclass.
        for holder in (cls, *takewhile(lambda base: "Entity" not in _annotations(base), tables.ancestors(cls))):
            for field, binding in tables.fields(holder):
                marks = annotations(holder.file, binding.decorators)
                for kind in (
                    sorted(marks.keys() & rule.calls) if field.isidentifier() else ()
                ):  # No accessor of Lombok's.
                    targets = tables.of_declared(holder.file, binding) or tables.of_argument(marks[kind], 0)
                    origin, target = tables.origin(holder, binding), targets[0].key if targets else ""
                    yield cls, Association(origin, tables.key(cls), field, target), marks[kind], marks
