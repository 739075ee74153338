"""Reads the SQL that is kept in separate files: MyBatis mappers, and the queries of sqlc, aiosql and sqlx."""

import html
import re
from itertools import count

from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.limits import Limit
from graphlin.core.system.data.schemas import line_finder, without_xml_comments
from graphlin.core.system.data.sql import table_uses
from graphlin.core.system.strings import HOLE
from graphlin.model.graph import Relation

_INCLUDES = Limit(10, "levels of includes in one MyBatis statement")
_LENGTH = Limit(100_000, "characters in one query")
NAMED = "queries:named"
WHOLE = ""
"""The name of a query that has a file to itself."""
_QUERY_FOLDER = re.compile(r"(^|/)(quer(y|ies)|sql)/")
_COMMENT = re.compile(r"^[ \t]*--.*", re.MULTILINE)
_NEXT_STATEMENT = re.compile(r";[ \t]*+\n\s*+\S")
_HEADING = re.compile(r"^(?:--|/\*|#)\s*name:\s*([\w-]+).*", re.MULTILINE)
_NAMESPACE = re.compile(r"<mapper\s+namespace\s*=\s*[\"']([\w.]+)")
_ELEMENT = re.compile(r"<(select|insert|update|delete|sql)\s[^<>]{0,500}?\bid\s*=\s*[\"']([\w.]++)[^<>]*+>")
_INCLUDE = re.compile(r"<include\s+refid\s*=\s*[\"'](?:[\w.]*\.)?(\w++)[^<>]*+>")
_CLAUSE = re.compile(r"<(where|set)>")
_TAG = re.compile(
    r"<selectKey.{0,2000}?</selectKey>|<!\[CDATA\[|\]\]>|</?[a-z]\w*(?:\s(?:\"[^\"]*\"|[^<>\"])*+)?/?>", re.DOTALL
)

Query = tuple[int, list[tuple[Relation, str]]]
"""A query's line, and the tables that it reads or writes."""
Queries = dict[str, Query]


def _read_named(path: str, text: str) -> ReaderResult[Queries] | None:
    sections = _sections(text, list(_HEADING.finditer(text)))
    if not sections:
        query = _COMMENT.sub("", text) if _QUERY_FOLDER.search(path) else ""
        is_one_query = query and not _NEXT_STATEMENT.search(query)
        return ReaderResult({WHOLE: _entry(1, _cut(query))}) if is_one_query else None
    line_at = line_finder(text)
    queries = {heading[1].replace("-", "_"): _entry(line_at(heading.start()), body) for heading, body in sections}
    return ReaderResult(queries, ((NAMED, path),))


def _read_mapper(path: str, text: str) -> ReaderResult[Queries] | None:
    text = without_xml_comments(text)
    if (namespace := _NAMESPACE.search(text)) is None:
        return None
    line_at, elements = line_finder(text), list(_ELEMENT.finditer(text))
    bodies = {each[2]: body.partition(f"</{each[1]}>")[0] for each, body in _sections(text, elements)}
    queries = {}
    for element in (each for each in elements if each[1] != "sql"):
        body = bodies[element[2]]
        for level in count(1):
            if not (_INCLUDE.search(body) and _INCLUDES.allows(level)):
                break
            body = _cut(_INCLUDE.sub(lambda found: bodies.get(found[1], f" {HOLE} "), body))
        statement = html.unescape(_TAG.sub(" ", _CLAUSE.sub(r" \1 ", body)))
        queries[element[2]] = _entry(line_at(element.start()), statement)
    return ReaderResult(queries, ((f"queries:{namespace[1]}", path),))


def _sections(text: str, headings: list[re.Match[str]]) -> list[tuple[re.Match[str], str]]:
    ends = [*(each.start() for each in headings[1:]), len(text)]
    return [(each, _cut(text[each.end() : end])) for each, end in zip(headings, ends, strict=False)]


def _cut(statement: str) -> str:
    return statement if _LENGTH.allows(len(statement)) else statement[: _LENGTH.most]


def _entry(line: int, statement: str) -> Query:
    return line, list(table_uses(statement.strip()))


NAMED_QUERIES = Reader("queries", re.compile(r"\.sql$"), _read_named, shape=Queries)
_MAPPER_FILE = re.compile(r"(Mapper|Dao|DAO|Repository|/(mappers?|mybatis|mapping)/.*)\.xml$")
MYBATIS = Reader("queries", _MAPPER_FILE, _read_mapper, shape=Queries)
