"""Tells apart the tables of one name that lie in different schemas or databases of one server."""

from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto
from typing import NamedTuple

from graphlin.core.system.parts import Part

_DEFAULT = "<default>"


class MentionKind(Enum):
    CREATED = auto()
    MODEL = auto()
    USED = auto()


class TableMention(NamedTuple):
    """What one piece of code says of where a table is. A database or schema that it does not show is empty."""

    kind: MentionKind
    runner: Part
    database: str
    schema: str


def name_prefixes(
    mentions: Sequence[TableMention], defaults: Set[str], reserved: Set[str]
) -> dict[TableMention, list[str]]:
    """For the mentions of one name in one store, the prefix, such as `auth.`, of each table that they may mean.

    It is empty unless it is needed to tell two tables apart. `defaults` are the engines' default schemas, and
    `reserved` those of a platform, which a name with no schema never means.
    """
    known = {each.database for each in mentions} - {""}
    # In MySQL, what stands before a table's name is its database.
    placed = {
        each: each._replace(database=each.schema, schema="")
        if each.schema in known
        else each._replace(schema=_DEFAULT if each.schema in defaults else each.schema)
        for each in mentions
    }
    found: dict[TableMention, list[str]] = {each: [] for each in mentions}
    for database in sorted(known) or [""]:
        within = {written: each for written, each in placed.items() if each.database in (database, "")}
        first = f"{database}." if len(known) > 1 else ""
        for written, prefixes in zip(within, _schema_prefixes([*within.values()], reserved), strict=True):
            found[written] += (first + each for each in prefixes)
    return found


def _schema_prefixes(mentions: Sequence[TableMention], reserved: Set[str]) -> Iterator[list[str]]:
    """The same within one database. A name with no schema is another table only where something shows it to be."""
    schemas = {each.schema for each in mentions} - {""}
    with_schema = {each.kind for each in mentions if each.schema} - {MentionKind.USED}
    if any(not each.schema and (each.kind in with_schema or schemas & reserved) for each in mentions):
        schemas.add(_DEFAULT)
    for mention in mentions:
        if len(schemas) < 2:
            yield [""]
            continue
        own = [each for each in mentions if each.runner is mention.runner and each.schema not in reserved]
        created = {each.schema or _DEFAULT for each in own if each.kind is MentionKind.CREATED} & schemas
        if mention.schema:
            meant = {mention.schema}
        elif len(created) == 1:
            meant = created
        else:
            meant = schemas & {_DEFAULT} or schemas & {each.schema for each in own} or schemas
        yield ["" if each == _DEFAULT else f"{each}." for each in sorted(meant)]
