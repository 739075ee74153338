"""Finds where code connects, and so which store or broker its later calls reach."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve
from msgspec import Struct
from msgspec.structs import replace

from graphlin.core.facts.expressions import Record
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values, merge
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.data.calls import argument_texts, call_origin, find_calls
from graphlin.core.system.data.drivers import SqlDriver, SqlDrivers
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, fields_of
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, LibraryCall
from graphlin.core.system.parts import Part
from graphlin.core.system.strings import PartialStrings, plain
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_ADDRESS = ArgumentPlace(
    0,
    ("connectionString", "url", "uri", "dsn", "conninfo", "host", "hostname", "server", "connection", "connectionUri"),
)
_IN_MEMORY = ":memory:"
_PRODUCTION = "production"
_DATABASE = re.compile(r"(?:\b(?:database(?:name)?|dbname|initial catalog)=|\btcp\([^()]*\)/)([^;\s?]+)", re.IGNORECASE)


class ClientRule(LibraryCall):
    """A rule for the calls that connect to a database or a broker, such as `redis.Redis(url)`."""

    technology: str = SQL
    address: ArgumentPlace = _ADDRESS
    engine: ArgumentPlace | None = None
    engines_by_import: bool = False
    serves_mapper: bool = False


class Connection(Struct, frozen=True):
    """What a client connects to: a technology, and the addresses that the code may give it."""

    technology: str = SQL
    addresses: PartialStrings = ()
    is_hinted: bool = False
    """Whether only a file's place or dialect names the technology, as for `migrations/mysql/1.sql`."""


ANY_DATABASE = Connection()


class OpenedClient(Struct, frozen=True):
    """A finding that code, or a schema file, sets up a connection to a database or a broker."""

    origin: Origin
    """Where it is set up. One in a schema file has no evidence, so it draws no edge of its own."""
    connection: Connection
    serves_mapper: bool = False
    """Whether it is the back end of an ORM or the like, and so holds the project's own tables."""
    is_inferred: bool = False
    """Whether only a call that runs unknown SQL shows it, which is too little for a store that nothing else shows."""


def find_clients(context: FileContext, kind: type[ClientRule]) -> Iterator[OpenedClient]:
    for call in find_calls(context, kind):
        if context.strings(call.site, FIRST) == ((_IN_MEMORY,),):
            continue
        rule, drivers = call.rule, context.rules.derived(SqlDrivers)
        connection, engines = _connection(context, rule, call.site), _engines(context, rule, call.site)
        if rule.engines_by_import and not engines:
            engines = drivers.engines(each.specifier for each in context.file.imports)
        for engine in engines or [connection.technology]:
            origin = call_origin(context, call.site)
            yield OpenedClient(origin, replace(connection, technology=engine), rule.serves_mapper or len(engines) > 1)


def connection_of(context: FileContext, callees: Values, kind: type[ClientRule], technology: str) -> Connection:
    """Find what a call's client object was connected to. If that is not known, give only the technology."""
    made = [_connection(context, each.rule, each.site) for each in context.made_along(callees, kind)]
    return next((each for each in made if each.addresses), made[0] if made else Connection(technology))


def _connection(context: FileContext, rule: ClientRule, site: Site) -> Connection:
    engines = _engines(context, rule, site)
    return Connection(engines[0] if len(engines) == 1 else rule.technology, argument_texts(context, site, rule.address))


def _engines(context: FileContext, rule: ClientRule, site: Site) -> list[str]:
    if rule.engine is None:
        return []
    # The options may be any of several records, one for each engine.
    options = context.argument(site, FIRST)
    kept = tuple(each for each in options if not _is_for_development(context, each))
    given = merge(fields_of(context, kept or options, name) for name in rule.engine.keywords)
    written = argument_texts(context, site, rule.engine) if kept == options else ()
    dialects = map(plain, (*written, *context.texts.of(given)))
    imported = (each.name for each in given if type(each) is Foreign)
    return context.rules.derived(SqlDrivers).engines((*dialects, *imported))


def _is_for_development(context: FileContext, options: Value) -> bool:
    """Whether a record of options lies beside one for `production` under another key, as in a knexfile."""
    if type(options) is not Literal:
        return False
    records = (each.value for each in context.evaluator.project.whole(options.file).bindings)
    return any(
        value == options.expression and key != _PRODUCTION
        for record in records
        if type(record) is Record and _PRODUCTION in record.keys
        for key, value in zip(record.keys, record.values, strict=True)
    )


class StoreLocator:
    """Finds the store or broker that a call reaches, from the clients that its service makes."""

    def __init__(self, system: SystemContext, clients: Iterable[OpenedClient]) -> None:
        self._system = system
        self._ranks = {rule.technology: 1 for rule in system.rules.all(SqlDriver) if rule.for_development} | {SQL: 2}
        """The engines that are chosen only if no server is, the lower rank first."""
        self._located: dict[tuple[Part, Connection, str], ReachedPart] = {}
        self._databases: dict[tuple[Part, Part], str] = {}
        self._made: defaultdict[Part, list[OpenedClient]] = defaultdict(list)
        for each in clients:
            for runner in _makers(system, each.origin):
                self._made[runner].append(each)

    def clients(self, runner: Part) -> list[OpenedClient]:
        return self._made.get(runner, [])

    def made_by(self, runner: Part, technology: str) -> list[OpenedClient]:
        """List the connections that a service, `runner`, opens and that may lead to a store of this technology."""
        serves = self._system.technologies.serves
        made = ((each, each.connection.technology) for each in self.clients(runner))
        return [each for each, own in made if serves(own, technology) or serves(technology, own)]

    def locate(self, runner: Part, connection: Connection, path: str) -> ReachedPart:
        """Find the store or broker that a connection leads to. If it has no address, use the service's other ones."""
        key = (runner, connection, path)
        if key not in self._located:
            made = [] if connection.addresses else self.made_by(runner, connection.technology)
            made = [each for each in made if each.origin.path == path and each.connection.addresses] or made
            options = [_narrowed(each.connection, connection.technology) for each in made] or [connection]
            self._located[key] = self._choose(runner, list(dict.fromkeys(options)))
        return self._located[key]

    def database(self, runner: Part, store: Part) -> str:
        """The name of the database that a service uses within a relational store, if its clients all agree on one."""
        if (runner, store) not in self._databases:
            made = (
                each
                for each in self.made_by(runner, SQL)
                if self.locate(runner, each.connection, each.origin.path).part is store
            )
            texts = (self._system.expand(string, runner).text for each in made for string in each.connection.addresses)
            names = {
                found[1] if (found := _DATABASE.search(text)) else parse_address(text).path[1:] for text in texts
            } - {""}
            name = names.pop().lower() if len(names) == 1 else ""
            self._databases[runner, store] = name if re.fullmatch(r"[\w-]+", name) else ""
        return self._databases[runner, store]

    def draw_unused(self, drawing: Drawing) -> None:
        """Draw a `depends_on` edge to each store that a service connects to but is never seen to use."""
        for runner, made in self._made.items():
            for each in made:
                store = self.locate(runner, each.connection, each.origin.path)
                if each.origin.evidence and (runner, store.part) not in drawing.connected:
                    is_unselected = runner.deployed and not store.part.deployed
                    doubtful = store.doubtful or is_unselected
                    drawing.access(each.origin, runner, Relation.DEPENDS_ON, evolve(store, doubtful=doubtful))

    def _choose(self, runner: Part, options: list[Connection]) -> ReachedPart:
        """Pick the likeliest store among those that these connections reach, and mark it doubtful if there is a tie."""
        options = [each for each in options if each != ANY_DATABASE] or options
        found = [self._system.store(runner, each.technology, each.addresses) for each in options]
        best = min(
            found, key=lambda each: (each.doubtful, not each.part.deployed, self._ranks.get(each.part.technology, 0))
        )
        # An embedded engine beside a server is the fallback for development, and no rival.
        rivals = (each.part for each in found if not each.doubtful and each.part.technology not in self._ranks)
        has_rival = any(part is not best.part and part.deployed == best.part.deployed for part in rivals)
        return evolve(best, doubtful=True) if has_rival else best


def _narrowed(connection: Connection, technology: str) -> Connection:
    return replace(connection, technology=technology) if connection.technology == SQL else connection


def _makers(system: SystemContext, origin: Origin) -> Sequence[Part]:
    """List the services that open the database or broker connection which is set up at `origin`.

    One set up in a schema or settings file counts for all the services that share the folder.
    """
    if origin.evidence and "settings" not in origin.path:
        return system.runners(origin)
    runners = system.runners_of_file(origin.path)
    folders = {runner.folder for runner in runners} - {None}
    return [part for part in system.parts if part.folder in folders] or runners
