"""The libraries that run SQL, known by an import, a foreign name or a dialect's name."""

import re
from functools import lru_cache

from graphlin.core.facts.file import FileFacts
from graphlin.core.system.technologies import SQL

_DRIVERS = {
    "postgres": r"psycopg\w*|asyncpg|aiopg|pg8000|pg|pgx|pgxpool|lib/pq|\w*postgres\w*|postgis|neondatabase|slonik"
    r"|Npgsql\w*|Pg(Pool|Connection)\w*",
    "mysql": r"\w*(mysql|MySQL|MySql)\w*|mariadb|planetscale",
    "sqlite": r"\w*(sqlite|Sqlite|SQLite)\w*|libsql",
    "sqlserver": r"(py)?mssql|sqlserver|tedious|tiberius|SqlClient|Sql(Connection|Command|DataAdapter)",
    "oracle": r"oracledb|cx_Oracle|Oracle(Connection|Command)",
    SQL: r"\w*sqlalchemy|sqlmodel|alembic|django\.db|databases|pyodbc|peewee|knex|sequelize|typeorm|prisma|drizzle-orm"
    r"|kysely|database/sql|sqlx|gorm|javax?\.sql|jdbc|r2dbc|jdbi|jooq|ibatis|hibernate|persistence|data\.jpa|diesel"
    r"|Dapper|System\.Data|EntityFrameworkCore|I?Db(Connection|Command|Context|Set)|\w*Jdbc(Template|Client)"
    r"|EntityManager",
}


@lru_cache(maxsize=1)
def _pattern() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _DRIVERS.items())})\b")


@lru_cache(maxsize=4096)
def driver_technology(name: str) -> str | None:
    """The engine, `SQL` for a library that serves several, or None."""
    found = [match.lastgroup for match in _pattern().finditer(name)]
    return next((each for each in found if each != SQL), SQL if found else None)


def imported_technology(file: FileFacts) -> str | None:
    found = {driver_technology(each.specifier) for each in file.imports if not each.specifier.startswith(".")} - {None}
    engines = found - {SQL}
    return engines.pop() if len(engines) == 1 else SQL if found else None
