"""SQLAlchemy, SQLModel, Alembic, the Django ORM, the SQL drivers and MongoDB's."""

from functools import partial

from graphlin.core.system.data.calls import CallMatcher
from graphlin.core.system.data.clients import Client
from graphlin.core.system.data.findings import Subject
from graphlin.core.system.data.libraries.alchemy import alchemy_models, document_models, imperative_models
from graphlin.core.system.data.libraries.django import USER_MODEL, database_settings, django_classes
from graphlin.core.system.data.named import named_calls
from graphlin.core.system.data.rules import (
    MONGODB,
    READS,
    WRITES,
    Carries,
    Declared,
    Ecosystem,
    Fixed,
    Migrates,
    Named,
    Of,
    Operation,
)
from graphlin.core.system.rules import Argument
from graphlin.core.system.technologies import SQL

_ALCHEMY = "sqlalchemy* sqlmodel* flask_sqlalchemy* *().session"
_SESSION = "*ession *.db *.sess"
_LOADED = "*ession*.get().* *ession*.scalar().* *ession*.first().* *ession*.one().* *.get_or_404().*"
"""A relation of a row that a session has loaded."""
_DJANGO = "django.db.models* django.contrib.auth* django.shortcuts*"
_MONGO = "pymongo* motor* flask_pymongo*"
_DOCUMENTS = "beanie* mongoengine* flask_mongoengine*"
_FIRST, _ARGUMENTS = (Of.FIRST,), (Of.ARGUMENTS,)
_mongo = partial(Operation, _MONGO, of=(Of.PROPERTY, Of.RECEIVER), technology=MONGODB, written="*db.* *database.*")


def _with_async(names: str) -> str:
    return " ".join(f"{name} a{name}" for name in names.split())


_CLIENTS = [
    Client(_ALCHEMY, "create_engine create_async_engine", SQL),
    Client("aiosql", "from_path", SQL, Argument(), Argument(1)),
    Client("databases", "Database", SQL),
    Client("psycopg* asyncpg aiopg pg8000*", "connect create_pool ConnectionPool AsyncConnectionPool", "postgres"),
    Client("psycopg2.pool", "SimpleConnectionPool ThreadedConnectionPool", "postgres", Argument(2, "dsn host")),
    Client("pymysql MySQLdb mysql.connector aiomysql asyncmy mariadb", "connect create_pool", "mysql"),
    Client("sqlite3 aiosqlite", "connect", "sqlite", Argument()),
    Client("pymssql", "connect", "sqlserver"),
    Client(_MONGO, "MongoClient AsyncMongoClient AsyncIOMotorClient PyMongo", MONGODB),
    Client("mongoengine", "connect", MONGODB, Argument(None, "host")),
]
_HANDLES = [
    Named(_ALCHEMY, "Table", declares_with=2),
    Named(_MONGO, "get_collection create_collection", registry="collection", technology=MONGODB),
    Carries(
        _ALCHEMY,
        "select query get get_one get_or_404 first_or_404 one_or_404 exec execute scalar scalars merge aliased",
        written=_SESSION,
    ),
    Carries("*.func", "count sum min max avg distinct"),
    Carries("django.shortcuts", "get_object_or_404 get_list_or_404 aget_object_or_404"),
    Declared(_ALCHEMY, "relationship Relationship", relates=True),
    Declared(_ALCHEMY, "Column mapped_column"),
    Declared("django.db.models*", "ForeignKey OneToOneField ManyToManyField", relates=True),
    Declared("django.db.models*", "Manager as_manager from_queryset()"),
    Fixed("django.contrib.auth", "get_user_model", Subject(USER_MODEL, "auth_user")),
    Fixed("django.contrib.auth.models", "User", Subject(table="auth_user")),
    Fixed("django.contrib.auth.models", "Group", Subject(table="auth_group")),
]
_OPERATIONS = [
    Operation("*Model.query* *SQLAlchemy().Model *SQLAlchemy().Model()", "delete update save create", WRITES),
    Operation("*Model.query*", "all first one get filter filter_by count order_by paginate get_or_404 join", READS),
    Operation(
        "*relationship()* *Relationship()* *WriteOnlyMapped() *DynamicMapped()",
        "add append remove extend clear",
        WRITES,
        linking=True,
    ),
    Operation(f"{_LOADED} *Model.query*", "append remove extend", WRITES, linking=True),
    Operation("*.Model", "select", READS),
    Operation("fastcrud*", "get get_multi get_joined get_multi_joined get_multi_by_cursor exists count", READS),
    Operation("fastcrud*", "create update upsert upsert_multi delete db_delete", WRITES),
    Operation(f"*relationship()* *Relationship()* {_LOADED}", "select filter filter_by all count", READS),
    Operation("sqlalchemy*Table() flask_sqlalchemy*Table()", "select", READS),
    Operation(_ALCHEMY, "select query", READS, _ARGUMENTS, written=_SESSION),
    Operation(_ALCHEMY, "get get_one get_or_404 select_from join outerjoin", READS, _FIRST, written=_SESSION),
    Operation(_ALCHEMY, "add add_all merge bulk_save_objects bulk_insert_mappings", WRITES, _FIRST, written=_SESSION),
    Operation("sqlalchemy*.query()*", "update delete", WRITES, written="*.query()*"),
    Operation(_ALCHEMY, "insert update delete", WRITES, (Of.FIRST, Of.RECEIVER), written=_SESSION),
    Operation(_ALCHEMY, "commit flush", WRITES, (Of.CHANGED,), written=_SESSION),
    Operation("django.shortcuts", "get_object_or_404 get_list_or_404 aget_object_or_404", READS, _FIRST),
    Operation(_DJANGO, "select_related prefetch_related", READS, related=Argument(0)),
    Operation(
        _DJANGO,
        _with_async("get first last count exists aggregate latest earliest in_bulk iterator refresh_from_db")
        + " all filter exclude order_by values values_list annotate only defer distinct select_for_update",
        READS,
    ),
    Operation(
        _DJANGO,
        _with_async("save create update delete bulk_create bulk_update get_or_create update_or_create")
        + " create_user create_superuser",
        WRITES,
    ),
    Operation(_DJANGO, _with_async("add remove set clear"), WRITES, linking=True),
    Operation("rest_framework.serializers* django.forms* django.contrib.auth.forms*", "save create update", WRITES),
    _mongo(
        "find find_one count_documents estimated_document_count aggregate distinct watch",
        READS,
    ),
    _mongo(
        "insert_one insert_many update_one update_many replace_one delete_one delete_many bulk_write "
        "find_one_and_update find_one_and_replace find_one_and_delete",
        WRITES,
    ),
    Operation(_DOCUMENTS, "objects get find find_one find_all find_many all filter aggregate", READS),
    Operation(_DOCUMENTS, "save insert insert_one insert_many create replace update set delete", WRITES),
]
_TABLE = Argument(0, "table_name")
_MIGRATIONS = [
    Migrates("alembic.op", "create_table", None, _TABLE),
    Migrates("alembic.op", "drop_table", _TABLE, None),
    Migrates("alembic.op", "rename_table", Argument(0, "old_table_name"), Argument(1, "new_table_name")),
]

ECOSYSTEM = Ecosystem(
    CallMatcher(_CLIENTS),
    CallMatcher(_OPERATIONS),
    CallMatcher(_HANDLES),
    migrations=CallMatcher(_MIGRATIONS),
    conventions=(alchemy_models, imperative_models, document_models, django_classes, database_settings, named_calls),
)
