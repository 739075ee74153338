"""Reads the files that describe tables: SQL scripts, Alembic revisions and Prisma schemas."""

import re
from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.system.data.ddl import SchemaStep, schema_steps
from graphlin.core.system.data.naming import in_schema
from graphlin.core.system.deployment.documents import setting_value

_UNDOES = re.compile(r"(^|[/._-])(down|undo|rollback)\.sql$|/U\d[\d._]*__[^/]*$|(^|/)(revert|down)/", re.IGNORECASE)
_UNDO_SECTION = re.compile(r"^--\s*(\+goose down|\+migrate down|migrate:down|//\s*@undo|#?-* ?!downs)", re.I | re.M)
_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|<rollback>.*?(?:</rollback>|\Z)", re.DOTALL)
_REVISION = re.compile(r"^(down_|)revision\b[^=\n]*=\s*(\([^)]{0,500}|.*)", re.MULTILINE)
_QUOTED = re.compile(r"[\"']([\w-]+)[\"']")
_PRISMA_COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*')
_PRISMA_BLOCK = re.compile(
    r"^[ \t]*(model|datasource)\s+(\w+)\s*\{(.*(?:\n(?![ \t]*(?:\}|model\s+\w+\s*\{)).*)*+)", re.MULTILINE
)
_PRISMA_FIELD = re.compile(r"^[ \t]*(\w+)[ \t]+(\w+)(\[\])?(.*)", re.MULTILINE)
_PRISMA_RELATION = re.compile(r'@relation\( *(?:name *: *)?"([^"]+)"')
_PRISMA_COLUMN = re.compile(r'@map\( *(?:name *: *)?"([^"]+)"')
_PRISMA_KEY = re.compile(r"\bfields *:")
_PRISMA_MAP = re.compile(r'@@map\(\s*(?:name\s*:\s*)?"([^"]+)"')
_PRISMA_SCHEMA = re.compile(r'@@schema\(\s*"([^"]+)"')
_PRISMA_SETTING = re.compile(r'\b(provider|url)\s*=\s*(env\()?"([^"]*)"')


class AlembicRevision(Struct):
    """The id of an Alembic migration and those that it follows."""

    id: str
    parents: list[str]


class PrismaField(NamedTuple):
    name: str
    type: str
    is_list: bool
    relation: str
    line: int
    column: str
    has_key: bool


class PrismaModel(NamedTuple):
    name: str
    table: str
    line: int
    fields: list[PrismaField]


class PrismaSchema(Struct):
    provider: str = ""
    url: str = ""
    models: list[PrismaModel] = []


def line_finder(text: str) -> Callable[[int], int]:
    """A function that gives the line of a position in this text."""
    breaks = [found.start() for found in re.finditer("\n", text)]
    return lambda position: bisect(breaks, position - 1) + 1


def without_xml_comments(text: str) -> str:
    """Remove an XML text's comments and Liquibase `<rollback>` blocks, keeping the line numbers as they were."""
    return _XML_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)


def _read_sql(path: str, text: str) -> ReaderResult[list[SchemaStep]] | None:
    steps = [] if _UNDOES.search(path) else list(schema_steps(_UNDO_SECTION.split(text, 1)[0]))
    return ReaderResult(steps) if steps else None


def _read_revision(path: str, text: str) -> ReaderResult[AlembicRevision] | None:
    ids = {name: _QUOTED.findall(value) for name, value in _REVISION.findall(text)}
    return ReaderResult(AlembicRevision(ids[""][0], ids.get("down_", []))) if ids.get("") else None


def _read_prisma(path: str, text: str) -> ReaderResult[PrismaSchema]:
    text = _PRISMA_COMMENT.sub(lambda found: found[1] or "", text)
    line_at = line_finder(text)
    schema = PrismaSchema()
    for block in _PRISMA_BLOCK.finditer(text):
        kind, name, body = block.groups()
        if kind == "datasource":
            for key, is_variable, value in _PRISMA_SETTING.findall(body):
                setattr(schema, key, setting_value(f"${{{value}}}" if is_variable else value))
            continue
        fields = [_prisma_field(each, line_at(block.start(3) + each.start())) for each in _PRISMA_FIELD.finditer(body)]
        mapped, holder = _PRISMA_MAP.search(body), _PRISMA_SCHEMA.search(body)
        table = in_schema(holder[1] if holder else "", mapped[1] if mapped else name)
        schema.models.append(PrismaModel(name, table, line_at(block.start()), fields))
    return ReaderResult(schema)


def _prisma_field(found: re.Match[str], line: int) -> PrismaField:
    name, kind, is_list, options = found.groups()
    relation, column = _PRISMA_RELATION.search(options), _PRISMA_COLUMN.search(options)
    has_key = _PRISMA_KEY.search(options) is not None
    return PrismaField(
        name, kind, bool(is_list), relation[1] if relation else "", line, column[1] if column else name, has_key
    )


SQL_SCRIPT = Reader("schema", re.compile(r"\.(sql|ddl)$"), _read_sql, shape=list[SchemaStep])
PRISMA = Reader("prisma", re.compile(r"\.prisma$"), _read_prisma, shape=PrismaSchema)
ALEMBIC = Reader(
    "revision", re.compile(r"(^|/)versions/.*\.py$"), _read_revision, takes_code=True, shape=AlembicRevision
)
