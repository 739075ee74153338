"""Decides which databases each service really has: one for each role, whichever engines the code supports."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from posixpath import basename, dirname
from typing import NamedTuple

from attrs import evolve

from graphlin.core.system.data.candidates import StoreCandidate, has_own_role
from graphlin.core.system.data.clients import ANY_DATABASE, Connection, OpenedClient, StoreLocator
from graphlin.core.system.data.default_engines import configured_engines, documented_engines
from graphlin.core.system.data.drivers import SqlDriver
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.parts import Part
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Kind, Relation

_FOR_DEVELOPMENT = re.compile(r"(^|[/_.-])(dev|development|local|ci|testing)([_.-][^/]*)?\.\w+$", re.IGNORECASE)
_FOR_PRODUCTION = re.compile(r"(^|[/_.-])prod(uction)?\.\w+$", re.IGNORECASE)
_MANY_CONNECTORS = 3
"""Clients of this many engines, none of which shows a database of the project's own, connect to its users' ones."""


class StoreMention(NamedTuple):
    """A place that declares or uses a table, under its folded name, or with no name uses a whole store."""

    origin: Origin
    runners: Sequence[Part]
    connection: Connection
    table: str
    declares: bool


def without_development(clients: Sequence[OpenedClient]) -> list[OpenedClient]:
    """Leave out the clients in files such as `settings/dev.py`, where a file beside them opens one too."""
    folders = {dirname(each.origin.path) for each in clients if not _FOR_DEVELOPMENT.search(each.origin.path)}
    return [
        each
        for each in clients
        if not (each.serves_mapper and _FOR_DEVELOPMENT.search(path := each.origin.path) and dirname(path) in folders)
    ]


class Databases:
    """Finds the database that a call reaches, once alternative engines are joined and connectors are left out."""

    def __init__(
        self, system: SystemContext, stores: StoreLocator, mentions: Iterable[StoreMention], drawing: Drawing
    ) -> None:
        self._system, self._stores, self._drawing = system, stores, drawing
        self._embedded = {rule.technology for rule in system.rules.all(SqlDriver) if rule.for_development}
        self._mentions: defaultdict[Part, list[StoreMention]] = defaultdict(list)
        for each in mentions:
            for runner in each.runners:
                self._mentions[runner].append(each)
        self._main: dict[Part, ReachedPart] = {}
        """Each service's store for the code that names no engine."""
        self._replaced: dict[tuple[Part, Part], ReachedPart] = {}
        """For a service and a store that is only another engine for its main one, that main store."""
        self._connected_to: set[tuple[Part, Part]] = set()
        """Each service with each database of its users' that it connects to."""
        self._engines: defaultdict[Part, list[str]] = defaultdict(list)
        self._dropped: dict[Part, ReachedPart] = {}
        """The deployed parts that are only another engine for a store, each with that store."""
        self.connector_folders: set[str] = set()
        """The folders that hold a connector for each of many engines."""
        self._sharing = self._groups()
        for runner in self._sharing:
            self._settle(runner)
        self._drop_variants()

    def locate(self, runner: Part, connection: Connection, path: str) -> ReachedPart | None:
        """Find the database that a connection leads to. It is None if that is a user's, and no part of the system."""
        direct = self._system.store(runner, connection.technology, connection.addresses)
        if (runner, direct.part) in self._connected_to and not connection.is_hinted:
            return None
        found = self._locate(runner, connection, path)
        return self._dropped.get(found.part, found)

    def _locate(self, runner: Part, connection: Connection, path: str) -> ReachedPart:
        found = self._stores.locate(runner, connection, path)
        is_given = found.part.deployed and not (found.part.doubtful or found.doubtful)
        if runner in self._main and connection.technology == SQL and not (connection.addresses and is_given):
            is_kept = is_given and (runner, found.part) not in self._replaced
            return found if is_kept else self._main[runner]
        if connection.is_hinted and runner in self._main and not is_given and self._is_relational(found.part):
            return self._main[runner]
        return self._replaced.get((runner, found.part), self._named(runner, found))

    def stores(self, technology: str) -> list[Part]:
        """The deployed stores of this technology or, if there is none, those that the services' code implies."""
        deployed = [part for part in self._system.parts_of(technology) if part not in self._dropped]
        implied = dict.fromkeys(each.part for each in self._main.values())
        return deployed or [part for part in implied if self._system.technologies.serves(part.technology, technology)]

    def draw(self) -> None:
        """List each store's engines, and draw the clients that no read or write has shown."""
        for runner in self._sharing:
            # SQL that cannot be read is no sign of a second database.
            has_one = any(user is runner and self._is_relational(part) for user, part in self._drawing.connected)
            clients = (each for each in self._stores.clients(runner) if not (has_one and each.is_inferred))
            for client in (each for each in clients if each.origin.evidence):
                if store := self.locate(runner, client.connection, client.origin.path):
                    self._draw_unused(runner, client, store)
                else:
                    self._draw_connector(runner, client)
        for part in self._system.parts_of(SQL):  # Variants of the deployment may run it on other engines.
            images = (self._system.technologies.of_image(unit.image) for unit in self._system.units.get(part, ()))
            self._engines[part] += [each.name for each in images if each]
        for part, engines in self._engines.items():
            if len(listed := [each for each in dict.fromkeys((part.technology, *sorted(engines))) if each != SQL]) > 1:
                self._drawing.describe(part.id, self._drawing.details(engines=listed))

    def _draw_unused(self, runner: Part, client: OpenedClient, store: ReachedPart) -> None:
        part, is_main = store.part, store is self._main.get(runner)
        if (runner, part) not in self._drawing.connected and (part.technology != SQL or runner in self._main):
            is_unselected = runner.deployed and not (is_main or part.deployed or self._needs_no_server(part.technology))
            store = evolve(store, doubtful=store.doubtful or is_unselected)
            self._drawing.access(client.origin, runner, Relation.DEPENDS_ON, store)

    def _draw_connector(self, runner: Part, client: OpenedClient) -> None:
        """Draw the users' database servers of one engine as an outside service, unless a store has that engine too."""
        engine = client.connection.technology
        own = {*(each.part.technology for each in self._main.values()), *chain(*self._engines.values())}
        if engine not in (SQL, *own) and not self._needs_no_server(engine):
            self._drawing.access(client.origin, runner, Relation.CALLS, ReachedPart(self._system.external(engine)))

    def _needs_no_server(self, technology: str) -> bool:
        known = self._system.technologies.by_name.get(technology)
        return known is not None and known.needs_no_container

    def _groups(self) -> dict[Part, list[Part]]:
        """Map each service that has a database to those that share its folder or its code for a relational one."""
        runners = [each for each in self._system.parts if each in self._mentions or self._stores.clients(each)]
        groups: list[tuple[set[str], list[Part]]] = []
        for runner in runners:
            places = {each.origin.path for each in self._stores.made_by(runner, SQL)} | {f"{runner.folder}/"}
            places |= {each.origin.path for each in self._mentions[runner] if self._is_relational(each.connection)}
            near = [group for group in groups if not places.isdisjoint(group[0])]
            joined = places.union(*(group[0] for group in near)), [part for group in near for part in group[1]]
            groups = [*(group for group in groups if group not in near), (joined[0], [*joined[1], runner])]
        return {runner: group for _, group in groups for runner in group}

    def _is_relational(self, subject: Part | Connection) -> bool:
        return self._system.technologies.serves(subject.technology, SQL)

    def _is_embedded(self, candidate: StoreCandidate) -> bool:
        return candidate.store.part.technology in self._embedded

    def _named(self, runner: Part, store: ReachedPart) -> ReachedPart:
        """Name an embedded or unknown store after its service, if other services have a database of their own."""
        part, group = store.part, self._sharing.get(runner, [runner])
        if part.deployed or not part.is_drawn or part.technology not in (SQL, *self._embedded):
            return store
        others = [each for each in self._sharing if each not in group and not each.for_development]
        is_beside_deployed = self._has_deployed() and (part.technology == SQL or any(map(self._is_given_one, others)))
        if not (is_beside_deployed or any(self._may_have(each, part) for each in others)):
            return store
        owner = min(group, key=lambda each: (each.doubtful, each.kind is not Kind.SERVICE))
        name = f"{basename(owner.folder or '') or owner.name}-{part.name}"
        return evolve(store, part=self._system.implied_store(runner, part.technology, name))

    def _may_have(self, runner: Part, part: Part) -> bool:
        made = [each.connection for each in self._stores.made_by(runner, part.technology)]
        return any(self._stores.locate(runner, each, "").part is part for each in made or [ANY_DATABASE]) and (
            bool(made) or (part.technology == SQL and any(each.table for each in self._mentions[runner]))
        )

    def _is_given_one(self, runner: Part) -> bool:
        return any(self._is_relational(each.part) for each in self._system.given(runner))

    def _has_deployed(self) -> bool:
        return any(not part.doubtful for part in self._system.parts_of(SQL))

    def _candidates(self, runner: Part) -> tuple[list[StoreCandidate], StoreCandidate]:
        """The stores of a known engine that a service's code points to, and what it does with no engine named."""
        system, clients = self._system, self._stores.clients(runner)
        if not any(self._is_relational(each.connection) and not each.is_inferred for each in clients):
            clients = [*clients, *(each for part in self._sharing[runner] for each in self._stores.made_by(part, SQL))]
        found: dict[Part, StoreCandidate] = {}
        unnamed = StoreCandidate(system.store(runner, SQL))

        def candidate(store: ReachedPart) -> StoreCandidate:
            if store.part.technology == SQL:
                return unnamed
            known = found.setdefault(store.part, StoreCandidate(store))
            known.store = min(known.store, store, key=lambda each: (each.doubtful, not each.evidence))
            return known

        for client in clients:
            technology, addresses = client.connection.technology, client.connection.addresses
            whole = system.store(runner, technology, addresses)
            # Where code builds an address for each engine, each is a candidate.
            apart = [system.store(runner, technology, (each,)) for each in addresses if technology == SQL]
            for store in (whole, *(each for each in apart if each.part.technology not in (SQL, whole.part.technology))):
                candidate(store).clients.append(client)
        for each in self._mentions[runner]:
            is_unnamed = each.connection == ANY_DATABASE
            held = unnamed if is_unnamed else candidate(self._stores.locate(runner, each.connection, each.origin.path))
            held.tables.update(filter(None, [each.table]))
            held.declared.update([each.table] if each.declares else ())
            if each.connection.is_hinted:
                unnamed.tables.add(each.table)
        return [*found.values()], unnamed

    def _settle(self, runner: Part) -> None:
        """Choose a service's main relational store, and decide what becomes of its others."""
        candidates, unnamed = self._candidates(runner)
        declared = unnamed.declared.union(*(each.declared for each in candidates))
        sure = [
            each
            for each in candidates
            if each.is_deployed or each.serves_mapper or each.tables & declared or each.is_configured
        ]
        paths = {path for each in sure for path in each.paths}
        sure += [each for each in candidates if each not in sure and each.paths & paths]
        connectors = self._connectors([each for each in candidates if each not in sure], sure, unnamed)
        self._connected_to.update((runner, each.store.part) for each in connectors)
        relational = [each for each in candidates if each not in connectors and self._is_relational(each.store.part)]
        alternatives = [each for each in relational if not has_own_role(each, [*relational, unnamed])]
        given = [each for each in relational if each.is_deployed and each.store.evidence]
        if len(given) > 1:  # Only its clients' addresses can tell which of them some code means.
            return
        # A mapper that names no engine is not taken to use an embedded database that other code keeps for itself.
        others = (
            each for each in relational if each.serves_mapper or not (unnamed.serves_mapper and self._is_embedded(each))
        )
        fallback = min(
            others, key=lambda each: (not each.serves_mapper, not each.tables, self._is_embedded(each)), default=None
        )
        is_opened = not all(each.is_inferred for each in unnamed.clients)
        likely = (each for each in alternatives if each in sure or len(alternatives) == len(relational))
        if chosen := min((*given, *likely), key=lambda each: self._rank(runner, each), default=fallback):
            is_certain = len(alternatives) > 1 and not chosen.store.part.deployed
            main = evolve(chosen.store, doubtful=False) if is_certain else chosen.store
        elif unnamed.tables or (is_opened and not any(each.serves_mapper for each in candidates)):
            main = unnamed.store
        else:  # A mapper's client with no engine named may be for a store such as MongoDB.
            return
        self._main[runner] = main = self._named(runner, main)
        for each in (each.store.part for each in alternatives if each is not chosen):
            self._replaced[runner, each] = main
            self._engines[main.part].append(each.technology)
        # A mapper's back end is an engine of this store, even where its address leads here or other code uses it too.
        paths = (chosen or unnamed).paths
        clients = (each for held in relational for each in held.clients if each.serves_mapper)
        self._engines[main.part] += (each.connection.technology for each in clients if each.origin.path in paths)

    def _connectors(
        self, unsure: list[StoreCandidate], sure: list[StoreCandidate], unnamed: StoreCandidate
    ) -> list[StoreCandidate]:
        """Pick, from the stores that nothing shows to be the project's own, those that are its users' databases."""
        if len([each for each in unsure if not each.tables]) >= _MANY_CONNECTORS:
            folders: defaultdict[str, set[str]] = defaultdict(set)
            for path in (path for each in unsure for path in each.paths):
                folders[dirname(path)].add(path)
            self.connector_folders.update(name for name, held in folders.items() if len(held) >= _MANY_CONNECTORS)
            return unsure
        has_own = unnamed.serves_mapper or any(
            self._is_relational(each.store.part) and (each.is_deployed or each.serves_mapper or each.declared)
            for each in sure
        )
        return [each for each in unsure if has_own and self._is_relational(each.store.part)]

    @cached_property
    def _documented(self) -> list[str]:
        return documented_engines(self._system)

    def _rank(self, runner: Part, candidate: StoreCandidate) -> tuple[bool, ...]:
        """Order alternative engines: first the one that the files choose, and else the one that needs no server."""
        store, paths = candidate.store, candidate.paths
        # Containers of several engines for development only show which engines are tested.
        tested = {part.technology for part in self._system.parts_of(SQL) if part.for_development}
        is_deployed = candidate.is_deployed and not (store.part.for_development and len(tested) > 1)
        return (
            not (is_deployed and store.evidence),
            not is_deployed,
            store.part.technology not in configured_engines(self._system, runner),
            not any(map(_FOR_PRODUCTION.search, paths)),
            store.part.technology not in self._documented,
            not self._is_embedded(candidate),
            store.doubtful,
            not paths,
        )

    def _drop_variants(self) -> None:
        """Where the project has one relational store, take the deployment's opt-in ones for its other engines."""
        mains = {each.part for runner, each in self._main.items() if not runner.for_development}
        if len(mains) == 1 and (main := mains.pop()):
            for part in self._variants(main):
                self._engines[main].append(part.technology)
                self._dropped[part] = ReachedPart(main)
                self._drawing.replace(part, main)

    def _variants(self, main: Part) -> Iterator[Part]:
        replaced = {part for _, part in self._replaced}
        for part in self._system.parts_of(SQL):
            is_variant = part.doubtful and (part.technology != main.technology or not main.deployed)
            if part is not main and not part.is_stand_in and (is_variant or part in replaced):
                yield part
