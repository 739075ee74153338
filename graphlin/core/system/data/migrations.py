"""Replays schema changes in order, so that a table or column which was dropped or renamed is not drawn."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from attrs import define, field
from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE
from graphlin.core.link.nodes import cite, code_id
from graphlin.core.system.data.clients import ANY_DATABASE, Connection
from graphlin.core.system.data.ddl import ColumnChange
from graphlin.core.system.data.drivers import SqlDrivers
from graphlin.core.system.data.findings import SchemaChange
from graphlin.core.system.data.naming import schema_of, without_schema
from graphlin.core.system.data.rules import SchemaNames
from graphlin.core.system.data.schemas import ALEMBIC, SQL_SCRIPT
from graphlin.core.system.file_context import Origin
from graphlin.core.system.system_context import SystemContext

_SERIES = re.compile(
    r"(.*?(?:^|/)(?:migrations?|migrate|versions|changelog)/)|(.*/|)(?:(?:db\.)?changelog[-_])?v?\d[^/]*$", re.I
)
_MIGRATION = re.compile(r"(^|/)((migrations?|alembic)/|migrations\.\w+$)", re.IGNORECASE)
_NUMBERED = re.compile(r"/[vm]?\d[^/]*$")
_DASHED_DATE = re.compile(r"(?<!\d)(\d{4})-(\d\d)-(\d\d)-(?=\d{6})")
_UNDOING = re.compile(r"[#.](down|downgrade\w*)(\W|$)", re.IGNORECASE)


def is_migration(path: str) -> bool:
    return _MIGRATION.search(path) is not None


def is_numbered_migration(path: str) -> bool:
    """Whether a file is one step of a series. A model in it is a copy of what the table once was."""
    return is_migration(path) and _NUMBERED.search(path) is not None


def is_script(path: str) -> bool:
    return path.endswith((".sql", ".ddl", ".xml", ".yaml", ".yml"))


def file_changes(system: SystemContext) -> Iterator[SchemaChange]:
    """List the tables that the project's SQL scripts and Liquibase change logs create, rename or drop."""
    drivers = system.rules.derived(SqlDrivers)
    for file, steps in system.readings(SQL_SCRIPT):
        engines = drivers.engines(re.split(r"[/_.-]", file.path))
        connection = Connection(engines[-1], is_hinted=True) if engines else ANY_DATABASE
        for before, after, line, columns in steps:
            origin = Origin(file.path, code_id(file, MODULE), (cite(file, line, line),))
            yield SchemaChange(origin, before, after, connection, columns=columns)


@define
class MigratedTable:
    """A table as the migrations so far have left it."""

    named_by: SchemaChange
    """The change that gave it its name."""
    columns: dict[str, str] = field(factory=dict)
    """Each column's name, by that name in lower case."""
    keys: list[tuple[Origin, ColumnChange]] = field(factory=list)
    """Its foreign keys."""

    def apply(self, step: SchemaChange) -> "MigratedTable":
        for change in step.columns:
            before, after = change.before.lower(), change.after.lower()
            if before in self.columns and after:
                renamed = (change.after if key == before else name for key, name in self.columns.items())
                self.columns = {name.lower(): name for name in renamed}
            elif after and not before:
                self.columns.setdefault(after, change.after)
            elif before:
                self.columns.pop(before, None)
            if change.references:
                # PostgreSQL's default, by which a later migration may drop it.
                constraint = change.constraint or f"{without_schema(step.after)}_{after}_fkey"
                self.keys.append((step.origin, change._replace(after=after, constraint=constraint.lower())))
            elif before:
                kept = (each for each in self.keys if after or each[1].after != before)
                self.keys = [(at, key._replace(after=after) if key.after == before else key) for at, key in kept]
            elif change.constraint:
                self.keys = [each for each in self.keys if each[1].constraint != change.constraint.lower()]
        return self


def surviving(changes: Sequence[SchemaChange], system: SystemContext) -> Iterator[MigratedTable]:
    """The tables that are left after the migrations."""
    positions = _positions(system)
    series: defaultdict[tuple[str, str], list[SchemaChange]] = defaultdict(list)
    made: set[tuple[str, str]] = set()
    for change in sorted(changes, key=lambda each: _order(each.origin, positions)):
        path, owner = change.origin.path, change.origin.owner
        if _UNDOING.search(owner):
            continue
        if (found := _SERIES.match(path)) or is_script(path) or is_migration(path):
            # A script outside a series, such as a teardown, drops only its own tables.
            engine = change.connection.technology if change.connection.is_hinted else ""
            series[found[1] or found[2] if found else path, engine].append(change)
        else:  # An application's functions run in no known order, so each removes only what it has made.
            may_remove = change.before == change.after or (owner, change.before) in made
            series[path, ""].append(change if may_remove else replace(change, before=""))
            made.update([(owner, change.after)] if change.before != change.after else ())
    defaults = system.rules.joined(SchemaNames).default

    def place(table: str) -> tuple[str, str]:
        schema = schema_of(table).lower()
        return without_schema(table).lower(), "" if schema in defaults else schema

    for steps in series.values():
        tables: defaultdict[str, dict[str, MigratedTable]] = defaultdict(dict)
        renamed: dict[str, MigratedTable] = {}
        for step in steps:
            name, schema = place(step.before)
            # A name with no schema may mean any one, since the connection chooses it.
            fitting = [
                each
                for each, made in tables[name].items()
                if not (schema_of(made.named_by.after) and schema_of(step.before))
            ]
            schema = schema if schema in tables[name] or len(fitting) != 1 else fitting[0]
            if step.before == step.after:
                if schema in tables[name]:
                    tables[name][schema].apply(step)
                continue
            table = tables[name].pop(schema, None) or MigratedTable(step)
            if step.after:
                table.named_by, renamed[name] = step, table
                name, schema = place(step.after)
                tables[name][schema] = table.apply(step)
        for table in (table for named in list(tables.values()) for table in named.values()):
            # A key follows its table's renaming, unless a new table took the name, as when SQLite rebuilds one.
            for position, (origin, key) in enumerate(table.keys):
                if not tables[name := place(key.references)[0]] and name in renamed:
                    table.keys[position] = origin, key._replace(references=renamed[name].named_by.after)
            yield table


def _order(origin: Origin, positions: dict[str, int]) -> tuple[int, str, int]:
    path = _DASHED_DATE.sub(r"\1\2\3", origin.path)  # Diesel has written dates both ways.
    natural = re.sub(r"\d+", lambda digits: digits[0].zfill(20), path).replace("__", " ")
    return positions.get(origin.path, 0), natural, origin.evidence[0].start_line or 0


def _positions(system: SystemContext) -> dict[str, int]:
    """Number Alembic's migration files in the order in which they run, each after those that it revises."""
    revisions = {data.id: (file.path, data.parents) for file, data in system.readings(ALEMBIC)}
    try:
        order = list(TopologicalSorter({id: parents for id, (_, parents) in revisions.items()}).static_order())
    except CycleError:
        return {}
    return {revisions[id][0]: position for position, id in enumerate(order) if id in revisions}
