"""Finds the tables that SQL text reads or writes."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from graphlin.core.limits import note_limit
from graphlin.core.system.data.naming import in_schema
from graphlin.core.system.strings import HOLE
from graphlin.model.graph import Relation

if TYPE_CHECKING:
    from sqlglot.expressions import Expr

_LEAD = r"[\s(]*+(?:(?:--[^\n]*+|/\*.*?\*/)\s*+)*+"
_PREAMBLE = re.compile(rf"(?:{_LEAD}(?:begin|pragma|start\s+transaction)\b[^;]{{0,200}}+;)*+", re.I | re.DOTALL)
STATEMENT = re.compile(
    rf"{_PREAMBLE.pattern}{_LEAD}(select|insert|replace|merge|delete|update|with|create|alter|drop|truncate)\s",
    re.I | re.DOTALL,
)
"""Matches the start of SQL, and of some prose."""
_WHOLE_STATEMENT = re.compile(
    _LEAD
    + r"""(?P<verb>
        select(?=\s.*\sfrom\s) | (?:insert|replace|merge)(?=\s++(?:\w++\s++){0,2}?into\s)
      | delete(?=\s++(?:from\s|\w++\s++from\s.*\sjoin\s))
      | update(?=\s++(?:\S++\s++){1,4}?(?:set\s|join\s.*\sset\s)) | with(?=\s++(?:\S++\s++){1,8}?as\s*+\()
      | (?:create|alter|drop)(?=\s++(?:\w++\s++){0,3}?(?:table|view|index)\s)
      | truncate(?=\s++(?:table\s|(?:[^\s,]++,\s*+)*+\S++\s*+\Z))
    )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_COMMENT_OR_VALUE = re.compile(
    r"""(?P<comment>--[^\n]*+|/\*.*?(?:\*/|\Z))
    | '(?:[^'\\]|\\.|'')*+(?:'|\\?\Z) | \$(?P<tag>[A-Za-z]*+)\$.*?(?:\$(?P=tag)\$|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_NO_TABLE = re.compile(r"\A\s*+(?:update\s++(?=set\s)|insert\s++into\s++(?=values\b))", re.IGNORECASE)
"""Matches where a table's name is missing, because the variable that holds it starts out empty."""
_UNKNOWN = "__unknown__"
_DIALECTS = ("postgres", "mysql", "tsql", "clickhouse", "sqlite", "oracle")
_PLACEHOLDER = re.compile(
    r"\{\w+: ?[\w(), ]+\}|%(\(\w+\))?[sdv]|[#$]\{[^}]*\}|[$?]\d+|\?|(?<![:\w]):#?\w+|(?<![@\w])@\w+"
)
_CONDITIONS = re.compile(
    rf"\s(where|order\s+by|group\s+by|values|on\s+(conflict|duplicate)|returning|limit)\b|(?<=[\w)\"`])\s*{_UNKNOWN}",
    re.I,
)
_EXTRAS = re.compile(
    r"(?<=join )fetch |(?<=select )new |(?<=update )top *\(\w+\)"
    r"|(?<=\w) final\b(?! *[,=(.]|\s+(from|as)\b)(?<!from final)(?<!join final)",
    re.IGNORECASE,
)
_TARGET = re.compile(r"\s*(?:(?:insert|replace|merge)\s.{0,20}?into|update|delete\s+from)\s+([^\s(]+)", re.I)
_NAMES_A_TABLE = re.compile(r"\b(?:from|join|into|update|truncate)\s+(?:table\s+)?([^\s(),;]+)", re.I)
_FUNCTION = re.compile(r"\b(?:from|join)\s+(\w++)\(", re.IGNORECASE)
_COMMON_TABLE = re.compile(r"\b(\w++)\s+as\s*\(", re.IGNORECASE)
SYSTEM_TABLE = re.compile(
    r"\W*(pg_|sqlite_|information_schema\.|sys(tem(_schema)?)?\.|mysql\.|dual$|#|v\$|geo(metry|graphy)_columns$"
    r"|(user|all|dba)_((tab|col|cons|ind|json|sdo)_\w+|tables|m?views|indexes|constraints|sequences|objects)\W*$)",
    re.I,
)
_ONE_TABLE = re.compile(
    r"""\s*(?:(select)\s(?:[^()]|\([\w*]*+\))*?\sfrom|insert\s+into|update|delete\s+from)\s+([\w."`]++)
    \s*+(?:$|;|\(|(?:where|set|values|order|group|limit)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME_PART = re.compile(r"""(?:^|\.)("[^"]++"|`[^`]++`|\[[^][]++\]|[^.]*+)""")


def as_statement(text: str) -> str | None:
    """Read a string as SQL, without comments and quoted values. Prose such as "Select one from here" gives None."""
    text = _PREAMBLE.sub("", text, count=1).replace(f"{HOLE}FROM ", f"{HOLE} FROM ")
    found = _WHOLE_STATEMENT.match(text)
    if found is None or found["verb"].istitle():
        return None
    text = _NO_TABLE.sub(rf"\g<0>{HOLE} ", text)
    return _COMMENT_OR_VALUE.sub(lambda each: " " if each["comment"] else "''", text).strip()


def parse_table(written: str) -> str:
    """A table's name without quotes, with its schema if that is known. It is empty if part of the name is not."""
    parts = [each.strip('"`[]\\') for each in _NAME_PART.findall(written.strip().replace('\\"', '"'))]
    schema, name = ("" if "{" in each or _UNKNOWN in each else each for each in ("", *parts)[-2:])
    return in_schema(schema, name)


def has_dynamic_table(text: str) -> bool:
    """Whether the first table that a statement names is known only at run time."""
    found = _NAMES_A_TABLE.search(_PLACEHOLDER.sub(_UNKNOWN, text))
    return found is not None and not parse_table(found[1])


def table_uses(text: str) -> tuple[tuple[Relation, str], ...]:
    """The tables that a statement reads and writes, leaving out the engine's own."""
    if (uses := _table_uses(text)) is None:
        note_limit("SQL that could not be parsed")
    return uses or ()


@lru_cache(maxsize=4096)
def _table_uses(text: str) -> tuple[tuple[Relation, str], ...] | None:
    text = _EXTRAS.sub("", _PLACEHOLDER.sub(_UNKNOWN, text).replace(HOLE, _UNKNOWN))
    # Loading the parser takes longer than mapping a small project, so the plainest statements do without.
    names = _NAMES_A_TABLE.findall(text)
    derived = {*_FUNCTION.findall(text), *(name for name in _COMMON_TABLE.findall(text) if names.count(name) < 2)}
    if not any(parse_table(name) and name not in derived and not SYSTEM_TABLE.match(name) for name in names):
        return ()
    if len(names) == 1 and (simple := _ONE_TABLE.match(text)):
        return ((Relation.READS if simple[1] else Relation.WRITES, parse_table(simple[2])),)
    # A statement that is finished at run time may parse only as far as its conditions, or its target.
    attempts = [text, *(text[: found.start()] for found in list(_CONDITIONS.finditer(text))[:2])]
    if target := _TARGET.match(text):
        attempts[1:] = [f"DELETE FROM {target[1]}"]
    statements = next(filter(None, map(_parsed, attempts)), [])
    return tuple(dict.fromkeys(use for statement in statements for use in _uses(statement))) if statements else None


def _parsed(text: str) -> "list[Expr]":
    import sqlglot  # It takes 160 ms to import, and most projects' SQL is plain enough to do without.

    logging.getLogger("sqlglot").disabled = True  # Its warnings quote the text.
    for dialect in _DIALECTS:
        try:
            statements = [each for each in sqlglot.parse(text, read=dialect) if each is not None]
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        if not any(isinstance(each, sqlglot.exp.Command) for each in statements):
            return statements
    return []


def _uses(statement: "Expr") -> Iterator[tuple[Relation, str]]:
    from sqlglot import exp  # As in `_parsed`.

    if isinstance(statement, exp.Drop | exp.Alter | exp.Create):
        return
    tables = list(statement.find_all(exp.Table))
    local = {each.alias.lower() for each in statement.find_all(exp.CTE)}
    # Within its own definition, a name still means the table, unless that definition is recursive.
    shadowed = {
        id(table)
        for each in statement.find_all(exp.CTE)
        for table in each.find_all(exp.Table)
        if table.name.lower() == each.alias.lower() and not each.find(exp.Union)
    }
    aliased = {table.alias.lower(): table for table in tables if table.alias}
    written = set()
    for change in statement.find_all(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.TruncateTable, exp.Into):
        targets = (
            change.expressions if isinstance(change, exp.TruncateTable) else change.args.get("tables") or [change.this]
        )
        for table in (each.find(exp.Table) for each in targets if isinstance(each, exp.Expr)):
            written |= {id(table), id(aliased.get(table.name.lower()))} if table else set()
    for table in tables:
        name = parse_table(f'"{table.name}"')
        is_alias = aliased.get(name.lower(), table).name.lower() != name.lower() or table.db.lower() in aliased
        if (
            name
            and (name.lower() not in local or id(table) in shadowed or table.db)
            and not is_alias
            and not SYSTEM_TABLE.match(f"{table.db}.{name}")
        ):
            yield Relation.WRITES if id(table) in written else Relation.READS, parse_table(f'"{table.db}"."{name}"')
