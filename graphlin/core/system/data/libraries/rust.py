"""sqlx, the SQL drivers and MongoDB's."""

from graphlin.core.system.data.calls import Library
from graphlin.core.system.data.clients import Client
from graphlin.core.system.data.rules import MONGODB, READS, WRITES, Ecosystem, Named, Operation
from graphlin.core.system.rules import Argument

_CONNECTS = "connect connect_lazy connect_with establish"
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

ECOSYSTEM = Ecosystem(Library(_CLIENTS), Library(_OPERATIONS), Library(_HANDLES))
