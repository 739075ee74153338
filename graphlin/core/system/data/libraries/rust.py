"""sqlx, Diesel, the SQL drivers and MongoDB's."""

import re
from collections.abc import Iterator

from graphlin.core.link.values import Foreign
from graphlin.core.system.data.calls import CallMatcher, call_origin
from graphlin.core.system.data.clients import Client
from graphlin.core.system.data.findings import Access, Subject
from graphlin.core.system.data.named import file_calls
from graphlin.core.system.data.rules import MONGODB, READS, WRITES, Ecosystem, Named, Operation
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.rules import Argument

_SCHEMA = re.compile(r"\bschema(?:\.|::)(\w+)")
_CONNECTS = "connect connect_lazy connect_with establish"
_DIESEL_READS = frozenset(
    {"load", "first", "get_result", "get_results", "select", "into_boxed", "inner_join", "left_join"}
)
_DIESEL_WRITES = frozenset({"insert_into", "insert_or_ignore_into", "replace_into", "update", "delete"})


def _diesel(subjects: Subjects) -> Iterator[Access]:
    """Diesel generates a `schema` module with one module for each table."""
    context = subjects.context
    imported = {found[1] for each in context.file.imports if (found := _SCHEMA.search(each.specifier))}
    for site, callees in context.every_call() if "diesel" in context.packages else ():
        writes = site.call.name in _DIESEL_WRITES
        for value in (
            context.argument(site, Argument(0)) if writes else callees if site.call.name in _DIESEL_READS else ()
        ):
            if type(value) is Foreign:
                found, root = _SCHEMA.search(value.name), value.name.partition(".")[0]
                if found or root in imported:
                    yield Access(
                        call_origin(context, site),
                        WRITES if writes else READS,
                        Subject(table=found[1] if found else root),
                    )


_CLIENTS = [
    Client("sqlx*.Pg* diesel*.PgConnection tokio_postgres postgres.Client", _CONNECTS, "postgres"),
    Client("sqlx*.MySql* diesel*.MysqlConnection", _CONNECTS, "mysql"),
    Client("sqlx*.Sqlite* diesel*.SqliteConnection rusqlite.Connection", f"{_CONNECTS} open", "sqlite", Argument()),
    Client("mongodb*", "with_uri_str parse", MONGODB),
]
_HANDLES = [Named("mongodb*", "collection", registry="collection", technology=MONGODB)]
_OPERATIONS = [
    Operation("mongodb*", "find find_one count_documents aggregate distinct", READS, technology=MONGODB),
    Operation(
        "mongodb*",
        "insert_one insert_many update_one update_many replace_one delete_one delete_many find_one_and_update",
        WRITES,
        technology=MONGODB,
    ),
]

ECOSYSTEM = Ecosystem(
    CallMatcher(_CLIENTS), CallMatcher(_OPERATIONS), CallMatcher(_HANDLES), conventions=(_diesel, file_calls)
)
