"""Draws each table within its store, and the edges of the code that uses it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from attrs import evolve

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.data.clients import ANY_DATABASE, Connection, OpenedClient, StoreLocator
from graphlin.core.system.data.conventions.strategies import service_strategies
from graphlin.core.system.data.findings import Model, SchemaChange, TableAccess, TableRef
from graphlin.core.system.data.migrations import file_changes, is_migration, surviving
from graphlin.core.system.data.model_index import ModelIndex
from graphlin.core.system.data.prisma import prisma_findings
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.parts import NOBODY, NOWHERE, Part
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Kind, Relation
from graphlin.model.ids import NodeId


def draw_tables(found: Sequence[object], system: SystemContext, drawing: Drawing) -> None:
    findings = [*found, *file_changes(system), *prisma_findings(system)]
    stores = StoreLocator(system, (each for each in findings if type(each) is OpenedClient))
    changes = [each for each in findings if type(each) is SchemaChange]
    created = list(surviving(changes, system))
    index, tables = (
        ModelIndex(findings, service_strategies(findings, system)),
        _TablePlacer(system, stores, drawing, created),
    )
    accesses = [each for each in findings if type(each) is TableAccess and not is_migration(each.origin.path)]
    # Most guessed accesses reach no table, and finding out who runs one is costly.
    uses = [(each, reached) for each in accesses if (reached := list(index.reached(each))) or each.ref == TableRef()]
    declared = [each for each in index.declared() if each.table]
    declared += (Model(each.origin, "", each.after, connection=each.connection) for each in created)
    # What no service runs comes last: it is placed by the tables that the rest has placed.
    for is_run in (True, False):
        for (path, _), models in groupby(declared, key=lambda each: (each.origin.path, each.connection)):
            if tables.has_home(path) == is_run:
                tables.declare(list(models))
        for access, reached in uses:
            if (NOBODY not in system.runners(access.origin)) == is_run:
                tables.use(access, reached)
    tables.finish()
    stores.draw_unused(drawing)


class _TablePlacer:
    """Decides which store holds each table, and draws it there under one spelling."""

    def __init__(
        self, system: SystemContext, stores: StoreLocator, drawing: Drawing, created: Sequence[SchemaChange]
    ) -> None:
        self._system, self._stores, self._drawing = system, stores, drawing
        self._created: defaultdict[str, list[str]] = defaultdict(list)
        for change in created:
            self._created[_folded(change.after)].append(change.after)
        self._spellings: dict[tuple[Part, str], str] = {}
        self._holders: defaultdict[str, dict[Part, ReachedPart]] = defaultdict(dict)
        self._uses: defaultdict[NodeId, list[tuple[Origin, ReachedPart, str]]] = defaultdict(list)
        self._declared: set[NodeId] = set()

    def has_home(self, path: str) -> bool:
        """Whether a file can be tied to a store: a service runs it, or it is mounted into a database's container."""
        return NOBODY not in self._system.runners_of_file(path) or bool(self._initialised_by(path))

    def use(self, access: TableAccess, reached: Sequence[tuple[Relation, Model]]) -> None:
        """Draw the edges for one read or write of tables, once for each service that runs the code."""
        origin, own = access.origin, access.connection
        for runner in self._system.runners(origin):
            if access.needs_client and not self._stores.made_by(runner, own.technology):
                continue
            if access.ref == TableRef():
                store = self._stores.locate(runner, own, origin.path)
                self._drawing.access(origin, runner, access.relation, store, doubtful=access.doubtful)
            for relation, model in (each for each in reached if each[1].table):
                connection = own if own.addresses or model.connection == ANY_DATABASE else model.connection
                store = self._store(runner, connection, origin.path, [model.table])
                store = evolve(store, doubtful=store.doubtful or access.doubtful)
                # A table cites its declarations. Only one that has none cites its uses.
                table = self._hold(model.origin if model.key else origin, store, model, is_use=not model.key)
                is_guess = model.doubtful and _folded(model.table) not in self._created
                self._drawing.access(origin, runner, relation, store, table, is_guess)

    def _store(self, runner: Part, connection: Connection, path: str, names: Sequence[str]) -> ReachedPart:
        """Choose the store for these tables: the one that the service connects to, or else that with most of them."""
        if runner.is_drawn:
            store = self._stores.locate(runner, connection, path)
            store = evolve(store, doubtful=store.doubtful or runner.doubtful)
            rivals = (each for name in names for each in self._holders[_folded(name)].values() if not each.doubtful)
            likelier = (each.part for each in rivals if each.part.technology == store.part.technology)
            return ReachedPart(next(likelier, store.part), store.evidence, True) if store.doubtful else store
        fitting = self._system.parts_of(connection.technology)
        holders = Counter(part for name in names for part in self._holders[_folded(name)])
        found = [part for part in fitting if part.name in path.split("/")] or [*holders] or fitting
        best = max(found, key=lambda part: holders[part], default=NOWHERE)
        known = (self._holders[_folded(name)].get(best) for name in names)
        is_tied = sum(holders[part] == holders[best] for part in found) > 1
        doubtful = is_tied or self._is_opt_in(path) or any(each and each.doubtful for each in known)
        return ReachedPart(best, doubtful=doubtful)

    def _is_opt_in(self, path: str) -> bool:
        """Whether the services nearest to a file are all optional ones, which may not run at all."""
        for folder in filter(None, folders_of(path)):
            if near := [part for part in self._system.parts if part.folder and folder in folders_of(part.folder)]:
                return all(part.doubtful for part in near)
        return False

    def _hold(self, origin: Origin, store: ReachedPart, model: Model, is_use: bool = False) -> NodeId:
        """Record that a store holds a table, under one spelling of its name, and return the table's node id."""
        name, folded = model.table, _folded(model.table)
        created = self._created.get(folded, [name])
        name = self._spellings.setdefault((store.part, folded), name if name in created else created[0])
        if not store.doubtful or store.part not in self._holders[folded]:
            self._holders[folded][store.part] = store
        id = self._drawing.held_id(store.part, Kind.TABLE, name)
        if is_use:
            self._uses[id].append((origin, store, name))
        else:
            self._declared.update(() if store.doubtful or model.doubtful else (id,))
            self._drawing.held(origin, store, Kind.TABLE, name, model.doubtful)
        return id

    def declare(self, models: Sequence[Model]) -> None:
        """Draw the tables that one file declares."""
        path, connection, names = models[0].origin.path, models[0].connection, [each.table for each in models]
        found = [ReachedPart(part) for part in self._initialised_by(path)] or [
            self._store(runner, connection, path, names) for runner in self._system.runners_of_file(path)
        ]
        for store in {each.part: each for each in sorted(found, key=lambda each: not each.doubtful)}.values():
            for model in models:
                self._hold(model.origin, store, model)

    def finish(self) -> None:
        """Draw the tables that code uses but that no model or schema surely declares, citing those uses."""
        for id, uses in self._uses.items():
            for origin, store, name in () if id in self._declared else uses:
                self._drawing.held(origin, store, Kind.TABLE, name)

    def _initialised_by(self, path: str) -> list[Part]:
        """The databases into whose containers this script is mounted."""
        places = {path, *folders_of(path)}
        return [part for part in self._system.parts_of(SQL) if places & {*part.mounts}]


def _folded(name: str) -> str:
    """Normalise a table's name, so that spellings such as `OrderItems` and `order_items` compare equal."""
    return name[:1].lower() + name[1:].replace("_", "").lower()
