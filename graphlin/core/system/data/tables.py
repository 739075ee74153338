"""Draws each table within its store, and the edges of the code that uses it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from attrs import evolve

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.data.catalogue import Catalogue
from graphlin.core.system.data.clients import ANY_DATABASE, Connected, Connection, Stores
from graphlin.core.system.data.findings import Access, Change, Model, Subject
from graphlin.core.system.data.migrations import file_changes, is_migration, surviving
from graphlin.core.system.data.prisma import prisma_findings
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.parts import NOBODY, NOWHERE, Part
from graphlin.core.system.scene import Spot
from graphlin.core.system.technologies import SQL, serves
from graphlin.core.system.world import Located, World
from graphlin.model.graph import Kind
from graphlin.model.ids import NodeId


def draw_tables(found: Sequence[object], world: World, drawing: Drawing) -> None:
    findings = [*found, *file_changes(world), *prisma_findings(world)]
    stores = Stores(world, (each for each in findings if type(each) is Connected))
    changes = [each for each in findings if type(each) is Change]
    created = list(surviving(changes, world))
    catalogue, tables = Catalogue(findings), _Tables(world, stores, drawing, created)
    accesses = [each for each in findings if type(each) is Access and not is_migration(each.spot.path)]
    # Code that no service runs comes last: it can only use the tables that the rest has placed.
    accesses.sort(key=lambda each: NOBODY in world.runners(each.spot))
    for access in accesses:
        runners = [
            each
            for each in world.runners(access.spot)
            if not access.needs_client or stores.made_by(each, access.connection.technology)
        ]
        for runner in runners if access.subject == Subject() else ():
            store = stores.locate(runner, access.connection, access.spot.path)
            drawing.access(access.spot, runner, access.relation, store, doubtful=access.doubtful)
        for relation, model in catalogue.reached(access):
            connection = (
                access.connection
                if access.connection.addresses or model.connection == ANY_DATABASE
                else model.connection
            )
            for runner in runners:
                store = tables.store(runner, connection, access.spot.path, [model.table])
                store = evolve(store, doubtful=store.doubtful or access.doubtful)
                # A table cites its declarations. Only one that has none cites its uses.
                table = tables.hold(model.spot if model.key else access.spot, store, model.table, is_use=not model.key)
                drawing.access(access.spot, runner, relation, store, table)
    declared = [
        *catalogue.declared(),
        *(Model(each.spot, "", each.after, connection=each.connection) for each in created),
    ]
    for _, models in groupby(declared, key=lambda each: (each.spot.path, each.connection)):
        tables.declare(list(models))
    tables.finish()
    stores.draw_unused(drawing)


class _Tables:
    def __init__(self, world: World, stores: Stores, drawing: Drawing, created: Sequence[Change]) -> None:
        self._world, self._stores, self._drawing = world, stores, drawing
        self._created: defaultdict[str, list[str]] = defaultdict(list)
        for change in created:
            self._created[_folded(change.after)].append(change.after)
        self._spellings: dict[tuple[Part, str], str] = {}
        self._holders: defaultdict[str, dict[Part, Located]] = defaultdict(dict)
        self._uses: defaultdict[NodeId, list[tuple[Spot, Located, str]]] = defaultdict(list)
        self._declared: set[NodeId] = set()

    def store(self, runner: Part, connection: Connection, path: str, names: Sequence[str]) -> Located:
        if runner.is_drawn:
            return self._stores.locate(runner, connection, path)
        fitting = [part for part in self._world.parts if serves(part.technology, connection.technology)]
        holders = Counter(part for name in names for part in self._holders[_folded(name)])
        found = [part for part in fitting if part.name in path.split("/")] or [*holders] or fitting
        best = max(found, key=lambda part: holders[part], default=NOWHERE)
        known = (self._holders[_folded(name)].get(best) for name in names)
        is_tied = sum(holders[part] == holders[best] for part in found) > 1
        return Located(best, doubtful=is_tied or any(each and each.doubtful for each in known))

    def hold(self, spot: Spot, store: Located, name: str, is_use: bool = False) -> NodeId:
        """SQL ignores case, and naming strategies add underscores: the schema's spelling holds, else the first."""
        folded = _folded(name)
        created = self._created.get(folded, [name])
        name = self._spellings.setdefault((store.part, folded), name if name in created else created[0])
        self._holders[folded].setdefault(store.part, store)
        id = self._drawing.held_id(store.part, Kind.TABLE, name)
        if is_use:
            self._uses[id].append((spot, store, name))
        else:
            self._declared.update(() if store.doubtful else (id,))
            self._drawing.held(spot, store, Kind.TABLE, name)
        return id

    def declare(self, models: Sequence[Model]) -> None:
        """The tables of one file."""
        path, connection, names = models[0].spot.path, models[0].connection, [each.table for each in models]
        places = {path, *folders_of(path)}
        initialised = [part for part in self._world.parts if serves(part.technology, SQL) and places & {*part.mounts}]
        found = [Located(part) for part in initialised] or [
            self.store(runner, connection, path, names) for runner in self._world.runners_of_file(path)
        ]
        for store in {each.part: each for each in sorted(found, key=lambda each: not each.doubtful)}.values():
            for model in models:
                self.hold(model.spot, store, model.table)

    def finish(self) -> None:
        for id, uses in self._uses.items():
            for spot, store, name in () if id in self._declared else uses:
                self._drawing.held(spot, store, Kind.TABLE, name)


def _folded(name: str) -> str:
    return name[:1].lower() + name[1:].replace("_", "").lower()
