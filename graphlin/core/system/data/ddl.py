"""Finds the tables, columns and foreign keys that SQL text creates, changes or drops."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphlin.core.system.data.naming import in_schema, schema_of, without_schema
from graphlin.core.system.data.sql import parse_table

_NAME = r"""((?:(?:"[^"\n]{1,200}"|`[^`\n]{1,200}`|\[[^\]\n]{1,200}\]|[\w${}]++)\.?)++)"""
_SP_RENAME = re.compile(r"\bsp_rename +N?'([\w.\[\]]++)', *N?'(\w++)'(?! *,)", re.IGNORECASE)
_NEXT_RENAME = re.compile(rf"\s*,\s*{_NAME}\s+to\s+{_NAME}", re.IGNORECASE)
_NOT_CODE = re.compile(
    r"--[^\n]*|/\*.*?(?:\*/|\Z)|^#[^\n]*|'(?:[^'\\]|\\[^']|\\'(?![,)])|\\)*+'?", re.DOTALL | re.MULTILINE
)
_DEFINITION = re.compile(
    rf"""\b(?:create\s+(?:or\s+replace\s+)?(?:unlogged\s+|virtual\s+|cached\s+)?table\s+(?:if\s+not\s+exists\s+)?{_NAME}
    | drop\s+table\s+(?:if\s+exists\s+)?((?:{_NAME}\s*,\s*)*{_NAME})
    | (?:alter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?{_NAME}\s+rename(?:\s+(?:to|as)|(?=\s+\w+\s*(?:;|\Z)))
        | rename\s+table\s+{_NAME}\s+to)\s+{_NAME}
    | alter\s+table\s+(?:if\s+exists\s+)?{_NAME}\s+set\s+schema\s+{_NAME})
    | (?:;|\A)\s*+set\s+search_path\s*(?:=|to\b)\s*("?\w*)
    | \balter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?{_NAME}""",
    re.IGNORECASE | re.VERBOSE,
)
_TEMPORARY = re.compile(rf"create\s+temp(?:orary)?\s+table\s+(?:if\s+not\s+exists\s+)?{_NAME}", re.IGNORECASE)
_PUNCTUATION = re.compile(r'[(),;]|"[^"\n]*+"|(\$\w*+\$)(?s:.*?)\1')
"""Also matches text in double quotes or dollar signs, such as a default, whose punctuation counts for nothing."""
_BODY = re.compile(r"\s*+(?:on\s+cluster\s+\S++\s*+|using\s+\w++\s*+)?(\()?", re.IGNORECASE)
_CLAUSE = re.compile(
    rf"""\s*+(?:with\s+(?:no)?check\s+)?(?:(?P<verb>add|drop|rename|change)\s++(?P<is_column>column\s++)?
    (?:if\s+(?:not\s+)?exists\s++)?)?(?:constraint\s++(?:if\s+exists\s++)?(?P<constraint>{_NAME})\s*+)?
    (?:foreign\s+key\s*+(?P<key>{_NAME})?\s*+(?:\(\s*+(?P<keyed>{_NAME}))?
      | (?P<column>{_NAME})(?:\s++(?:to\s++)?(?P<next>{_NAME}))?)?""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_COLUMN = re.compile(
    r"""(primary\s+key|unique|check|exclude|fulltext|spatial|like|projection|partition|period\s+for|default)\b
    | (key|index)\s*+(\(|(?!(var)?char|nvarchar|varbinary|binary|decimal|numeric|(big|small|tiny)?int\b)[^\s(]++
        \s*+(\(|using\b|\Z|.*\stype\s)) | \w++\s*+=""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_REFERENCES = re.compile(rf"\breferences\s++{_NAME}", re.IGNORECASE)


class ColumnChange(NamedTuple):
    """A column that is renamed, or added (with no `before`), or dropped (with no `after`).

    With `references`, the column `after` gets a foreign key. With only `constraint`, the key of that name is dropped.
    """

    before: str = ""
    after: str = ""
    references: str = ""
    constraint: str = ""


SchemaStep = tuple[str, str, int, tuple[ColumnChange, ...]]
"""A table's name before and after, either of which may be empty, the line, and the changes to its columns."""


def schema_steps(text: str) -> Iterator[SchemaStep]:
    """The tables that a script creates, alters, drops or renames, in order."""
    # Dumps are large and full of vendors' syntax, and only a few words of each statement matter, so no parser runs.
    code = _NOT_CODE.sub(
        lambda found: " " + "\n" * found[0].count("\n"), _SP_RENAME.sub(r"rename table \1 to \2", text)
    )
    line, position, schema = 1, 0, ""
    statements = [*_DEFINITION.finditer(code)]
    for found, end in zip(statements, (*(each.start() for each in statements[1:]), len(code)), strict=False):
        line, position = line + code.count("\n", position, found.start()), found.start()
        created, dropped, _, _, altered, renamed, new, moved, destination, searched, changed = found.groups("")
        if found[10] is not None:
            schema = searched.strip('"')
        if table := in_schema(schema, parse_table(moved)):
            yield table, in_schema(parse_table(destination), without_schema(table)), line, ()
        if table := in_schema(schema, parse_table(created or changed)):
            body = code[found.end() : end]
            yield from _table_steps(table, body, line, is_new=bool(created))
        for written in dropped.split(",") if dropped else (altered or renamed,):
            before = in_schema(schema, parse_table(written))
            if written:
                yield before, in_schema(schema_of(before) or schema, parse_table(new)), line, ()
        while renamed and (more := _NEXT_RENAME.match(code, found.end())):
            found = more
            yield parse_table(found[1]), parse_table(found[2]), line, ()


def temporary_table(statement: str) -> str:
    """The table that a statement creates for one session, if it does."""
    return parse_table(found[1]) if (found := _TEMPORARY.match(statement)) else ""


def _table_steps(table: str, body: str, line: int, is_new: bool) -> Iterator[SchemaStep]:
    """The steps of one `CREATE TABLE` or `ALTER TABLE`. Each foreign key is a step, so that it cites its own line."""
    head = _BODY.match(body)
    clauses = _clauses(body, head.end()) if head and bool(head[1]) == is_new else ()
    changes = [(at, change) for at, clause in clauses if (change := _column_change(clause, is_new))]
    columns = tuple(each._replace(references="", constraint="") if each.references else each for _, each in changes)
    if is_new or columns:
        yield "" if is_new else table, table, line, columns
    position = 0
    for at, key in (each for each in changes if each[1].references):
        line, position = line + body.count("\n", position, at), at
        yield table, table, line, (key._replace(before=""),)


def _clauses(body: str, start: int) -> Iterator[tuple[int, str]]:
    """Split a list of columns or of changes at its commas. Each clause comes with its position."""
    depth = 0
    for found in _PUNCTUATION.finditer(f"{body};", start):
        depth += (found[0] == "(") - (found[0] == ")")
        is_last = depth < 0 or found[0] == ";"
        if is_last or (found[0] == "," and not depth):
            clause = body[start : found.start()].lstrip()
            yield found.start() - len(clause), clause.rstrip()
            start = found.end()
        if is_last:
            return


def _column_change(clause: str, is_new: bool) -> ColumnChange | None:
    found = _CLAUSE.match(clause)
    if found is None or (is_new and found["verb"]):  # A new table's column may be called `change`.
        return ColumnChange(after=found["verb"]) if found else None
    verb = "add" if is_new else (found["verb"] or "").lower()
    column, other, keyed, constraint = (
        without_schema(parse_table(each or ""))
        for each in (*found.group("column", "next", "keyed"), found["constraint"] or found["key"])
    )
    target = parse_table(named[1]) if verb == "add" and (named := _REFERENCES.search(clause)) else ""
    if keyed or constraint:
        is_key = target or verb == "drop"
        return ColumnChange(after=keyed, references=target, constraint=constraint) if is_key else None
    if not column or (not found["is_column"] and _NO_COLUMN.match(clause, found.start("column"))):
        return None
    renamed = ColumnChange(column, other) if other else None
    return {
        "add": ColumnChange(after=column, references=target),
        "drop": ColumnChange(column),
        "rename": renamed,
        "change": renamed,
    }.get(verb)
