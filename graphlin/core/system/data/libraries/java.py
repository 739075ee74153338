"""JDBC, JPA, Spring Data and MongoDB's driver."""

import re
from collections.abc import Iterator

from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site
from graphlin.core.system.data.calls import CallMatcher, call_origin
from graphlin.core.system.data.clients import Client
from graphlin.core.system.data.findings import Access, Alias, Subject
from graphlin.core.system.data.libraries.annotated import annotated_relations
from graphlin.core.system.data.named import mapper_methods
from graphlin.core.system.data.naming import snake, uncapitalised
from graphlin.core.system.data.rules import MONGODB, READS, WRITES, Ecosystem, Mark, Named, Of, Operation
from graphlin.core.system.data.sql import table_uses
from graphlin.core.system.data.statements import statement_texts
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.file_context import Origin
from graphlin.core.system.rules import Argument
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_PERSISTENCE = "- jakarta.persistence javax.persistence"
_ENTITY_MANAGER = "*EntityManager() org.hibernate*"
_TEMPLATE = "*MongoTemplate() *MongoOperations()"
_MONGO = "com.mongodb* *MongoCollection() *MongoDatabase()*"
_REPOSITORY = re.compile(r"(org\.springframework\.data\.[\w.]*|io\.(micronaut|quarkus)\.[\w.]*|)\w*Repository(Base)?")
_VERBS = {
    READS: re.compile(r"find|get(?!Class)|read|query|search|stream|count|exists|list"),
    WRITES: re.compile(r"save|delete|remove|insert|update|persist"),
}


def _repositories(subjects: Subjects) -> Iterator[Access]:
    """Spring Data writes a repository's methods from their names, so both they and their callers act."""
    context, file = subjects.context, subjects.context.file
    for cls in subjects.own_classes():
        entities = _entities(subjects, cls)
        for index, method in enumerate(file.definitions) if entities else ():
            if method.parent == cls.index:
                origin = Origin(
                    file.path, code_id(file, index), (context.cite(file, method.start_line, method.end_line),)
                )
                yield from (Access(origin, *use) for use in _declared_uses(subjects, Function(file, index), entities))
    for site, callees in context.every_call():
        callee = callees[0] if callees else None
        receiver = callee.via if type(callee) is Foreign else callee.receiver if type(callee) is Function else None
        if type(receiver) is Instance and (entities := _entities(subjects, receiver.cls)):
            uses = (
                _declared_uses(subjects, callee, entities)
                if type(callee) is Function
                else _by_name(site.call.name, entities)
            )
            yield from (Access(call_origin(context, site), *use) for use in uses)


def _entities(subjects: Subjects, cls: Class) -> list[Subject]:
    for base in subjects.context.evaluator.members.lineage(cls):
        if type(base) is Foreign and base.arguments and _REPOSITORY.fullmatch(base.name):
            return subjects.of(base.arguments[0])
    return []


def _declared_uses(subjects: Subjects, method: Function, entities: list[Subject]) -> list[tuple[Relation, Subject]]:
    marks = _marks(method)
    if "Query" not in marks:
        return (
            []
            if subjects.context.evaluator.project.body(method.file, method.definition) and not marks
            else _by_name(method.definition.name.rpartition(".")[2], entities)
        )
    uses = [use for text in statement_texts(subjects.context, marks["Query"]) for use in table_uses(text)]
    if uses:
        return [(relation, Subject(f"jpa:{table}", table)) for relation, table in uses]
    return [(WRITES if "Modifying" in marks else READS, each) for each in subjects.of((method,)) or entities]


def _by_name(method: str, entities: list[Subject]) -> list[tuple[Relation, Subject]]:
    return [(relation, each) for relation, verbs in _VERBS.items() if verbs.match(method) for each in entities]


def _entity_names(subjects: Subjects) -> Iterator[Alias]:
    """JPQL goes by the entity's name. Unless a strategy is given, a subclass shares its parent's table."""
    file, members = subjects.context.file, subjects.context.evaluator.members
    for cls in subjects.own_classes():
        if (entity := _marks(cls).get("Entity")) is not None:
            name = subjects.text(entity, Argument(None, "name")) or cls.definition.name.rpartition(".")[2]
            yield Alias(file.path, f"jpa:{name}", subjects.key(cls))
            root = [base for base in members.lineage(cls) if type(base) is Class and "Entity" in _marks(base)][-1]
            inheritance = _marks(root).get("Inheritance")
            strategy = subjects.context.argument(inheritance, Argument(None, "strategy")) if inheritance else ()
            if root != cls and all(type(each) is Foreign and each.name.endswith("SINGLE_TABLE") for each in strategy):
                yield Alias(file.path, subjects.key(cls), subjects.key(root))


def _marks(cls: Class | Function) -> dict[str, Site]:
    return {cls.file.calls[index].name: Site(cls.file, cls.file.calls[index]) for index in cls.definition.decorators}


_CLIENTS = [
    Client("*DriverManager", "getConnection", SQL),
    Client("*HikariConfig() *DataSource() *DataSourceBuilder*", "setJdbcUrl setUrl setURL url", SQL),
    Client("*MongoClients", "create", MONGODB),
    Client("com.mongodb", "MongoClient MongoClientURI", MONGODB),
]
_HANDLES = [Named(_MONGO, "getCollection", registry="collection", technology=MONGODB)]
_OPERATIONS = [
    Operation(_ENTITY_MANAGER, "find get getReference from", READS, (Of.FIRST,)),
    Operation(_ENTITY_MANAGER, "createQuery createNamedQuery", READS, (Of.ARGUMENTS,)),
    Operation(_ENTITY_MANAGER, "persist merge remove save saveOrUpdate update delete", WRITES, (Of.FIRST,)),
    Operation(_TEMPLATE, "find findOne findById findAll count exists aggregate", READS, (Of.ARGUMENTS,), MONGODB),
    Operation(
        _TEMPLATE, "save insert remove updateFirst updateMulti upsert findAndModify", WRITES, (Of.ARGUMENTS,), MONGODB
    ),
    Operation(_MONGO, "find countDocuments aggregate distinct", READS, technology=MONGODB),
    Operation(
        _MONGO,
        "insertOne insertMany updateOne updateMany replaceOne deleteOne deleteMany bulkWrite findOneAndUpdate",
        WRITES,
        technology=MONGODB,
    ),
]
_MARKS = [
    Mark(_PERSISTENCE, "Entity", Argument(), snake),
    Mark(f"{_PERSISTENCE} org.springframework.data.relational.*", "Table", Argument(0, "name value"), snake),
    Mark("- org.springframework.data.mongodb.*", "Document", Argument(0, "collection value"), uncapitalised, MONGODB),
]

ECOSYSTEM = Ecosystem(
    CallMatcher(_CLIENTS),
    CallMatcher(_OPERATIONS),
    CallMatcher(_HANDLES),
    CallMatcher(_MARKS),
    conventions=(_repositories, _entity_names, annotated_relations, mapper_methods),
)
