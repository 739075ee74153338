"""Where code connects, and so which store or broker its later calls reach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from graphlin.core.link.values import Site, Values
from graphlin.core.system.data.calls import CallMatcher, LibraryCall, LibraryRule, argument_texts, call_origin
from graphlin.core.system.data.drivers import driver_technology
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.parts import Part
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import PartialStrings, plain
from graphlin.core.system.system_context import Located, SystemContext
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

ADDRESS_OPTIONS = "connectionString url uri dsn conninfo host hostname server connection connectionUri"
_RANKS = {"sqlite": 1, SQL: 2}
_ADDRESS = Argument(0, ADDRESS_OPTIONS)


@frozen(kw_only=True)
class ClientRule(LibraryCall):
    """A call that makes a connection, a pool or a client."""

    technology: str = SQL
    address: Argument = _ADDRESS
    engine: Argument | None = None
    """The argument that names the driver or dialect, where the library serves several."""


@frozen
class Client(LibraryRule):
    """Makes a connection, a pool or a client."""

    technology: str
    address: Argument = _ADDRESS
    engine: Argument | None = None
    """Names the driver or dialect, where the library serves several."""


@frozen
class Connection:
    technology: str = SQL
    addresses: PartialStrings = ()


ANY_DATABASE = Connection()


@frozen
class OpenedClient:
    origin: Origin
    """With no evidence where a schema file, not code, names the connection."""
    connection: Connection


def find_clients(context: FileContext, clients: CallMatcher[ClientRule]) -> Iterator[OpenedClient]:
    for known in clients.calls(context):
        yield OpenedClient(call_origin(context, known.site), _connection(context, known.rule, known.site))


def connection_of(
    context: FileContext, callees: Values, clients: CallMatcher[ClientRule], technology: str
) -> Connection:
    """That of the client from which a callee was reached, as far as it is known."""
    made = [_connection(context, rule, site) for callee in callees for rule, site in clients.results(callee)]
    return next((each for each in made if each.addresses), made[0] if made else Connection(technology))


def _connection(context: FileContext, rule: ClientRule, site: Site) -> Connection:
    engines = (
        [driver_technology(plain(each)) for each in argument_texts(context, site, rule.engine)] if rule.engine else []
    )
    return Connection(next(filter(None, engines), rule.technology), argument_texts(context, site, rule.address))


class StoreLocator:
    def __init__(self, system: SystemContext, connected: Iterable[OpenedClient]) -> None:
        self._system = system
        self._located: dict[tuple[Part, Connection, str], Located] = {}
        self._made: defaultdict[Part, list[OpenedClient]] = defaultdict(list)
        for each in connected:
            for runner in _makers(system, each.origin):
                self._made[runner].append(each)

    def made_by(self, runner: Part, technology: str) -> list[OpenedClient]:
        return [
            each
            for each in self._made[runner]
            if self._system.technologies.serves(each.connection.technology, technology)
            or self._system.technologies.serves(technology, each.connection.technology)
        ]

    def locate(self, runner: Part, connection: Connection, path: str) -> Located:
        """Without an address of its own, a call takes that of the runner's clients, those of its own file first."""
        key = (runner, connection, path)
        if key not in self._located:
            made = [] if connection.addresses else self.made_by(runner, connection.technology)
            made = [each for each in made if each.origin.path == path and each.connection.addresses] or made
            options = [_narrowed(each.connection, connection.technology) for each in made] or [connection]
            self._located[key] = self._choose(runner, list(dict.fromkeys(options)))
        return self._located[key]

    def draw_unused(self, drawing: Drawing) -> None:
        """A client whose use is not seen shows a dependency and no more."""
        for runner, made in self._made.items():
            for each in made:
                store = self.locate(runner, each.connection, each.origin.path)
                if each.origin.evidence and (runner, store.part) not in drawing.connected:
                    is_unselected = runner.deployed and not store.part.deployed
                    doubtful = store.doubtful or is_unselected
                    drawing.access(each.origin, runner, Relation.DEPENDS_ON, evolve(store, doubtful=doubtful))

    def _choose(self, runner: Part, options: list[Connection]) -> Located:
        options = [each for each in options if each != ANY_DATABASE] or options
        found = [self._system.store(runner, each.technology, each.addresses) for each in options]
        best = min(found, key=lambda each: (each.doubtful, not each.part.deployed, _RANKS.get(each.part.technology, 0)))
        # An embedded engine beside a server is the fallback for development, and no rival.
        rivals = (each.part for each in found if not each.doubtful and each.part.technology not in _RANKS)
        has_rival = any(part is not best.part and part.deployed == best.part.deployed for part in rivals)
        return evolve(best, doubtful=True) if has_rival else best


def _narrowed(connection: Connection, technology: str) -> Connection:
    return evolve(connection, technology=technology) if connection.technology == SQL else connection


def _makers(system: SystemContext, origin: Origin) -> Sequence[Part]:
    """A framework loads a schema or a settings module for each process of the project, though nothing imports it."""
    if origin.evidence and "settings" not in origin.path:
        return system.runners(origin)
    runners = system.runners_of_file(origin.path)
    folders = {runner.folder for runner in runners} - {None}
    return [part for part in system.parts if part.folder in folders] or runners
