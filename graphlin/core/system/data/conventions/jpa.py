"""Finds the tables behind JPA's classes and Spring Data's repositories, and the relations of JPA and TypeORM."""

from collections.abc import Iterator

from inflection import underscore
from msgspec.structs import replace

from graphlin.core.facts.file import Call
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.findings import Association, ModelAlias, TableAccess, TableRef
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.sql import table_uses
from graphlin.core.system.data.statements import statement_texts
from graphlin.core.system.data.table_resolver import TableResolver, annotations, short_name
from graphlin.core.system.packs.rules import keyword, matches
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
    relation = Relation.WRITES if "Modifying" in marks else Relation.READS
    return [(relation, each) for each in tables.of((method,)) or entities]


def _uses_by_name(rule: ConventionKeys, method: str, entities: list[TableRef]) -> Uses:
    verbs = () if method.startswith("getClass") else ((Relation.READS, rule.reads), (Relation.WRITES, rule.writes))
    return [(relation, each) for relation, patterns in verbs if matches(method, patterns) for each in entities]


def entity_names(tables: TableResolver, rule: ConventionKeys) -> Iterator[ModelAlias]:
    """Note the name that JPQL queries use for each `@Entity` class, and which subclasses share a base's table."""
    for cls in tables.own_classes():
        if (entity := _annotations(cls).get("Entity")) is not None:
            name = tables.text(entity, keyword("name")) or short_name(cls)
            yield ModelAlias(cls.file.path, f"jpa:{name}", tables.key(cls))
            lineage = (base for base in tables.members.lineage(cls) if type(base) is Class)
            root = [base for base in lineage if "Entity" in _annotations(base)][-1]
            inheritance = _annotations(root).get("Inheritance")
            strategy = tables.context.argument(inheritance, keyword("strategy")) if inheritance else ()
            if root != cls and all(type(each) is Foreign and each.name.endswith("SINGLE_TABLE") for each in strategy):
                yield ModelAlias(cls.file.path, tables.key(cls), tables.key(root))


def _annotations(value: Class | Function) -> dict[str, Site]:
    return annotations(value.file, value.definition.decorators)


def typeorm_relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[Association]:
    """TypeORM's relations, which have a join table only where `@JoinTable` asks for one."""
    for relation, _, join_annotation in _relations(tables, rule):
        default = f"{{owner}}_{underscore(relation.field)}_{{target}}" if join_annotation else ""
        yield replace(relation, join_table=relation.join_table or default)


def jpa_relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[Association]:
    """Find the relations that JPA's annotations, such as `@ManyToMany`, declare, with any join tables."""
    for relation, call, _ in _relations(tables, rule):
        is_joined = call.name in ("ManyToMany", "ElementCollection") and "mappedBy" not in (call.keywords or ())
        default = f"{{owner}}_{underscore(relation.field)}" if is_joined else ""
        yield replace(relation, join_table=relation.join_table or default)


def _relations(tables: TableResolver, rule: ConventionKeys) -> Iterator[tuple[Association, Call, Site | None]]:
    """List the fields marked as relations, each with that annotation (`@OneToMany`) and any `@JoinTable`."""
    for cls in tables.own_classes():
        for field, binding in tables.fields(cls) if cls.definition.decorators else ():
            marks = annotations(cls.file, binding.decorators)
            for kind in sorted(marks.keys() & rule.calls) if field.isidentifier() else ():  # Not Lombok's accessors.
                targets = tables.of_declared(cls.file, binding) or tables.of_argument(marks[kind], 0)
                table = marks.get("JoinTable") or marks.get("CollectionTable")
                join = tables.text(table, keyword("name")) if table else ""
                origin, target = tables.origin(cls, binding), targets[0].key if targets else ""
                yield Association(origin, tables.key(cls), field, target, join), marks[kind].call, table
