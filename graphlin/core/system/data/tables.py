"""Draws each table within its store, and the edges of the code that uses it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from posixpath import dirname
from typing import NamedTuple

from attrs import evolve
from msgspec.structs import replace

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.data.clients import ANY_DATABASE, Connection, OpenedClient, StoreLocator
from graphlin.core.system.data.conventions.strategies import service_strategies
from graphlin.core.system.data.databases import Databases, StoreMention, without_development
from graphlin.core.system.data.findings import Model, SchemaChange, TableAccess, TableRef
from graphlin.core.system.data.layouts import DrawnTable, draw_layouts
from graphlin.core.system.data.migrations import file_changes, is_migration, is_numbered_migration, surviving
from graphlin.core.system.data.model_index import ModelIndex, rewritten
from graphlin.core.system.data.naming import folded_name, schema_of, without_schema
from graphlin.core.system.data.prisma import prisma_findings
from graphlin.core.system.data.qualifiers import MentionKind, TableMention, name_prefixes
from graphlin.core.system.data.rules import SchemaNames
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import NOBODY, NOWHERE, Part
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Kind, Relation
from graphlin.model.ids import NodeId

Reached = Sequence[tuple[Relation, Model]]
"""The tables that one call acts on, each with what it does there."""
Use = tuple[TableAccess, Reached]


def draw_tables(found: Sequence[object], system: SystemContext, drawing: Drawing) -> None:
    findings = [*found, *file_changes(system), *prisma_findings(system)]
    clients = [each for each in findings if type(each) is OpenedClient]
    stores = StoreLocator(system, without_development(clients))
    strategies = service_strategies(findings, system, stores)
    changes = [each for each in findings if type(each) is SchemaChange]
    migrated = list(surviving(changes, system))
    for table in migrated:
        step = table.named_by
        table.named_by = replace(step, after=rewritten(strategies, step.origin.path, step.after, step.naming))
    created = [table.named_by for table in migrated]
    index = ModelIndex(findings, strategies)
    accesses = [each for each in findings if type(each) is TableAccess and not is_migration(each.origin.path)]
    # Most guessed accesses reach no table, and finding out who runs one is costly.
    uses: list[Use] = [(each, hit) for each in accesses if (hit := list(index.reached(each))) or each.ref == TableRef()]
    declared = [each for each in index.declared() if each.table and not is_numbered_migration(each.origin.path)]
    declared += (Model(each.origin, "", each.after, connection=each.connection) for each in created)
    uses = [*_redirected(_without_scratch_tables(uses, changes, declared), declared, system)]
    databases = Databases(system, stores, _mentions(declared, uses, system, stores), drawing)
    tables = _TablePlacer(system, stores, databases, drawing, created)
    known = {folded_name(each.table) for each in declared}
    for folder in databases.connector_folders:
        uses = [each for each in uses if dirname(each[0].origin.path) != folder or _names_any(each[1], known)]
    # What no service runs comes last: it is placed by the tables that the rest has placed.
    for is_run in (True, False):
        for (path, _), models in groupby(declared, key=lambda each: (each.origin.path, each.connection)):
            if tables.has_home(path) == is_run:
                tables.declare(list(models))
        for access, reached in uses:
            if (NOBODY not in system.runners(access.origin)) == is_run:
                tables.use(access, reached)
    draw_layouts(tables.finish(), migrated, findings, index, {*system.rules.joined(SchemaNames).default}, drawing)
    databases.draw()


def _connection(access: TableAccess, model: Model) -> Connection:
    """The connection by which a model's table is reached: the call's own, unless the model's says more."""
    return access.connection if access.connection.addresses or model.connection == ANY_DATABASE else model.connection


def _names_any(reached: Reached, tables: set[str]) -> bool:
    return any(folded_name(model.table) in tables for _, model in reached)


def _without_scratch_tables(
    uses: Iterable[Use], changes: Sequence[SchemaChange], declared: Sequence[Model]
) -> Iterator[Use]:
    """Leave out the uses of a table in a file that drops or renames it, unless something else declares it."""
    known = {folded_name(each.table) for each in declared}
    gone = {(each.origin.path, folded_name(each.before)) for each in changes if each.before not in ("", each.after)}
    for access, reached in uses:
        names = (folded_name(model.table) for _, model in reached)
        kept = zip(reached, names, strict=True)
        yield access, [each for each, name in kept if name in known or (access.origin.path, name) not in gone]


def _users(access: TableAccess, reached: Reached, system: SystemContext, stores: StoreLocator) -> list[Part]:
    """The parts that run a query. In a browser app with neither the model nor a client, a call only looks like one."""
    runners = system.runners(access.origin)
    if all(runner.kind is not Kind.CLIENT for runner in runners):
        return [*runners]
    holders = {part for _, model in reached for part in system.runners_of_file(model.origin.path)}
    return [
        runner
        for runner in runners
        if runner.kind is not Kind.CLIENT or not holders or runner in holders or stores.clients(runner)
    ]


def _redirected(uses: Iterable[Use], declared: Sequence[Model], system: SystemContext) -> Iterator[Use]:
    """Send SQL that names no engine to the store that declares its table, if that is one such as ClickHouse."""
    homes: defaultdict[str, set[str]] = defaultdict(set)
    for model in declared:
        engine = model.connection.technology
        if system.technologies.serves(engine, SQL) or not model.key:
            homes[folded_name(model.table)].add(SQL if system.technologies.serves(engine, SQL) else engine)
    for access, reached in uses:
        engines = {each for _, model in reached if not model.key for each in homes.get(folded_name(model.table), ())}
        if access.connection == ANY_DATABASE and len(engines) == 1 and SQL not in engines:
            connection = Connection(engines.pop())
            reached = [(relation, replace(model, connection=connection)) for relation, model in reached]
        yield access, reached


def _mentions(
    declared: Sequence[Model], uses: Sequence[Use], system: SystemContext, stores: StoreLocator
) -> Iterator[StoreMention]:
    for model in (each for each in declared if not each.needs_client):
        runners = system.runners_of_file(model.origin.path)
        yield StoreMention(model.origin, runners, model.connection, folded_name(model.table), True)
    for access, reached in (each for each in uses if not each[0].needs_client):
        named = [(_connection(access, model), folded_name(model.table)) for _, model in reached]
        for connection, table in named or [(access.connection, "")]:
            yield StoreMention(access.origin, _users(access, reached, system, stores), connection, table, False)


class _PlacedTable(NamedTuple):
    """A declaration or a use of a table, whose store is known and whose final name is not yet."""

    model: Model
    store: ReachedPart
    name: str
    mention: TableMention
    doubtful: bool
    edge: tuple[Origin, Relation, bool] | None
    """For a use: the code that acts, what it does, and whether that is a guess."""


class _TablePlacer:
    """Decides which store holds each table, and draws it there under one spelling."""

    def __init__(
        self,
        system: SystemContext,
        stores: StoreLocator,
        databases: Databases,
        drawing: Drawing,
        created: Sequence[SchemaChange],
    ) -> None:
        self._system, self._stores, self._databases, self._drawing = system, stores, databases, drawing
        self._created: defaultdict[str, list[str]] = defaultdict(list)
        for change in created:
            self._created[folded_name(change.after)].append(without_schema(change.after))
        self._spellings: dict[tuple[Part, str], str] = {}
        self._holders: defaultdict[str, dict[Part, ReachedPart]] = defaultdict(dict)
        self._placed: list[_PlacedTable] = []

    def has_home(self, path: str) -> bool:
        """Whether a file can be tied to a store: a service runs it, or it is mounted into a database's container."""
        return NOBODY not in self._system.runners_of_file(path) or bool(self._initialised_by(path))

    def use(self, access: TableAccess, reached: Reached) -> None:
        """Place one read or write of tables, once for each service that runs the code."""
        origin, own = access.origin, access.connection
        for runner in _users(access, reached, self._system, self._stores):
            if access.needs_client and not self._stores.made_by(runner, own.technology):
                continue
            if access.ref == TableRef() and (store := self._databases.locate(runner, own, origin.path)):
                self._drawing.access(origin, runner, access.relation, store, doubtful=access.doubtful)
            for relation, model in (each for each in reached if each[1].table):
                if (store := self._store(runner, _connection(access, model), origin.path, [model.table])) is None:
                    continue
                store = evolve(store, doubtful=store.doubtful or access.doubtful)
                is_guess = model.doubtful and folded_name(model.table) not in self._created
                kind = MentionKind.MODEL if model.key else MentionKind.USED
                self._hold(runner, store, model, kind, (origin, relation, is_guess))

    def _store(self, runner: Part, connection: Connection, path: str, names: Sequence[str]) -> ReachedPart | None:
        """Choose the store for these tables: the one that the service connects to, or else that with most of them."""
        if runner.is_drawn:
            if (store := self._databases.locate(runner, connection, path)) is None:
                return None
            store = evolve(store, doubtful=store.doubtful or runner.doubtful)
            rivals = (each for name in names for each in self._holders[folded_name(name)].values() if not each.doubtful)
            likelier = (each.part for each in rivals if each.part.technology == store.part.technology)
            return ReachedPart(next(likelier, store.part), store.evidence, True) if store.doubtful else store
        serves = self._system.technologies.serves
        wanted = SQL if serves(connection.technology, SQL) else connection.technology
        fitting = self._databases.stores(connection.technology) or self._databases.stores(wanted)
        held = (part for name in names for part in self._holders[folded_name(name)])
        holders = Counter(part for part in held if connection == ANY_DATABASE or serves(part.technology, wanted))
        found = [part for part in fitting if part.name in path.split("/")] or [*holders] or fitting
        best = max(found, key=lambda part: holders[part], default=NOWHERE)
        known = (self._holders[folded_name(name)].get(best) for name in names)
        is_tied = sum(holders[part] == holders[best] for part in found) > 1
        doubtful = is_tied or self._is_opt_in(path) or any(each and each.doubtful for each in known)
        return ReachedPart(best, doubtful=doubtful)

    def _is_opt_in(self, path: str) -> bool:
        """Whether the services nearest to a file are all optional ones, which may not run at all."""
        for folder in filter(None, folders_of(path)):
            if near := [part for part in self._system.parts if part.folder and folder in folders_of(part.folder)]:
                return all(part.doubtful for part in near)
        return False

    def _hold(
        self,
        runner: Part,
        store: ReachedPart,
        model: Model,
        kind: MentionKind,
        edge: tuple[Origin, Relation, bool] | None = None,
    ) -> None:
        """Record that a store holds a table, under one spelling of its name."""
        name, folded = without_schema(model.table), folded_name(model.table)
        created = self._created.get(folded, [name])
        name = self._spellings.setdefault((store.part, folded), name if name in created else created[0])
        if not store.doubtful or store.part not in self._holders[folded]:
            self._holders[folded][store.part] = store
        mention = TableMention(kind, runner, self._stores.database(runner, store.part), schema_of(model.table).lower())
        self._placed.append(_PlacedTable(model, store, name, mention, model.doubtful, edge))

    def declare(self, models: Sequence[Model]) -> None:
        """Place the tables that one file declares."""
        path, connection, names = models[0].origin.path, models[0].connection, [each.table for each in models]
        found = [(NOBODY, ReachedPart(part)) for part in self._initialised_by(path)] or [
            (runner, store)
            for runner in self._system.runners_of_file(path)
            if (store := self._store(runner, connection, path, names))
        ]
        sure = {store.part for _, store in found if not store.doubtful}
        for runner, store in (each for each in found if not each[1].doubtful or each[1].part not in sure):
            for model in models:
                if not model.needs_client or self._stores.made_by(runner, connection.technology):
                    self._hold(runner, store, model, MentionKind.MODEL if model.key else MentionKind.CREATED)

    def finish(self) -> list[DrawnTable]:
        """Draw the tables and their edges. A table cites its declarations, or its uses if none is sure."""
        drawing, declared = self._drawing, set[NodeId]()
        uses: list[tuple[NodeId, _PlacedTable]] = []
        drawn = []
        for each in self._qualified():
            id = drawing.held_id(each.store.part, Kind.TABLE, each.name)
            is_doubtful = each.store.doubtful or each.doubtful
            drawn.append(DrawnTable(id, each.store.part, each.mention.database, each.model, is_doubtful))
            if each.mention.kind is MentionKind.USED:
                uses.append((id, each))
            else:
                declared.update(() if is_doubtful else (id,))
                drawing.held(each.model.origin, each.store, Kind.TABLE, each.name, each.doubtful)
            if each.edge:
                origin, relation, is_guess = each.edge
                drawing.access(origin, each.mention.runner, relation, each.store, id, is_guess)
        for each in (each for id, each in uses if id not in declared):
            drawing.held(each.model.origin, each.store, Kind.TABLE, each.name, each.doubtful)
        return drawn

    def _qualified(self) -> Iterator[_PlacedTable]:
        """The placed tables under their final names. One that may be either of two gives a guess at each."""
        rules, files = self._system.rules, self._system.files
        defaults = {*rules.joined(SchemaNames).default}
        written = {each.mention.schema for each in self._placed}
        platforms = (rule for rule in rules.all(SchemaNames) if not written.isdisjoint(rule.reserved))
        reserved = {
            name for rule in platforms if any(matches(path, rule.files) for path in files) for name in rule.reserved
        }
        groups: defaultdict[tuple[Part, str], dict[TableMention, None]] = defaultdict(dict)
        for each in self._placed:
            groups[each.store.part, each.name][each.mention] = None
        prefixes = {key: name_prefixes([*mentions], defaults, reserved) for key, mentions in groups.items()}
        for each in self._placed:
            meant = prefixes[each.store.part, each.name][each.mention]
            if len(meant) > 1:
                each = each._replace(doubtful=True, edge=each.edge and (*each.edge[:2], True))
            yield from (each._replace(name=prefix + each.name) for prefix in meant)

    def _initialised_by(self, path: str) -> list[Part]:
        """The databases into whose containers this script is mounted."""
        places = {path, *folders_of(path)}
        return [part for part in self._databases.stores(SQL) if places & {*part.mounts}]
