"""Finds the tables in Prisma schemas, and the related tables that a query reaches by options such as `include`."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname

from graphlin.core.facts.expressions import Items, Record
from graphlin.core.limits import Limit
from graphlin.core.link.nodes import cite, code_id
from graphlin.core.link.values import Literal, Values
from graphlin.core.system.data.clients import Connection, OpenedClient
from graphlin.core.system.data.drivers import SqlDrivers
from graphlin.core.system.data.findings import Association, Model, ModelColumns
from graphlin.core.system.data.naming import TableName, TableNaming, written_name
from graphlin.core.system.data.schemas import PRISMA
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.strings import interpolated
from graphlin.core.system.system_context import SystemContext
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_OPTIONS = Limit(3000, "nested options of one Prisma query")
_WRITES = frozenset(
    {"create", "createMany", "connectOrCreate", "update", "updateMany", "upsert", "delete", "deleteMany"}
)
_LINKS = frozenset({"connect", "connectOrCreate", "create", "disconnect", "set"})
_CHANGES = frozenset({"data", "create", "update"})
_READS = frozenset({"include", "select", "where"})

Nested = tuple[Relation, tuple[str, ...], bool]
"""A nested read or write: which it is, the keys that lead to it, and whether it only links rows."""


def _key(model: str) -> str:
    return f"prisma:{TableName(model, TableNaming.CAMEL).under()}"


def prisma_findings(system: SystemContext) -> Iterator[Model | ModelColumns | Association | OpenedClient]:
    """The models, relations and connections in the project's Prisma schemas."""
    schemas = list(system.readings(PRISMA))
    names = {model.name for _, schema in schemas for model in schema.models}
    lists: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for model in (model for _, schema in schemas for model in schema.models):
        for each in model.fields:
            lists[model.name, each.type, each.relation] += [each.name] if each.is_list else []
    for file, schema in schemas:
        # A schema may be split over a folder, with the data source in one of its files.
        near = (each for other, each in schemas if each.provider and file.path.startswith(dirname(other.path)))
        source = schema if schema.provider else next(near, schema)
        is_mongodb = source.provider == "mongodb"
        technology = "mongodb" if is_mongodb else system.rules.derived(SqlDrivers).technology(source.provider) or SQL
        connection = Connection(technology, (interpolated(source.url),) if source.url else ())
        if schema.provider:
            yield OpenedClient(Origin(file.path, code_id(file), ()), connection, serves_mapper=True)
        for name, table, line, fields in schema.models:
            origin = Origin(file.path, code_id(file), (cite(file, line, line),))
            yield Model(origin, _key(name), table, connection=connection)
            yield ModelColumns(
                _key(name), file.path, tuple((each.column, "") for each in fields if each.type not in names)
            )
            for field, kind, is_list, relation, at, _, has_key in (each for each in fields if each.type in names):
                is_many = is_list and any((kind, other) != (name, field) for other in lists[kind, name, relation])
                join = f"_{relation or 'To'.join(sorted((name, kind)))}" if is_many and not is_mongodb else ""
                origin = Origin(file.path, code_id(file), (cite(file, at, at),))
                yield Association(origin, _key(name), field, _key(kind), written_name(join), is_owned=has_key)


def nested_uses(context: FileContext, options: Values) -> Iterator[Nested]:
    """List the relations that a Prisma query's options, such as `include: {posts: true}`, may read or write."""
    evaluator = context.evaluator
    pending: list[tuple[Values, tuple[str, ...], bool, tuple[object, ...]]] = [(options, (), False, ())]
    for values, path, is_changing, around in pending:
        for value in values:
            if type(value) is not Literal or not isinstance(held := value.expression, Items | Record) or held in around:
                continue
            if not _OPTIONS.allows(len(pending)):
                return
            inside = (*around, held)
            if isinstance(held, Items):
                pending.append((context.texts.items(value), path, is_changing, inside))
                continue
            pending += [
                (evaluator.evaluate(value.file, base, value.frame), path, is_changing, inside) for base in held.bases
            ]
            for key, inner in zip(held.keys, held.values, strict=True):
                if key is None or (not path and key not in _CHANGES | _READS):
                    continue
                if is_changing and key in _WRITES:
                    yield Relation.WRITES, path, False
                if is_changing and key in _LINKS:
                    yield Relation.WRITES, path, True
                if path and path[0] in _READS:
                    yield Relation.READS, (*path, key), False
                changes = key in _CHANGES if not path else is_changing and key not in ("where", "connect", "set")
                pending.append((evaluator.evaluate(value.file, inner, value.frame), (*path, key), changes, inside))
