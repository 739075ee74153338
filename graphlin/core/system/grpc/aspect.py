"""Generated stubs are off the map, so servers and clients are known by the names that the generators give them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from graphlin.core.extract.expressions import Record
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Value, Values, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.aspect import Aspect
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.grpc.protos import SERVICES, rpc_key
from graphlin.core.system.parts import Part
from graphlin.core.system.phrases import Phrases, setting_key
from graphlin.core.system.routes.handlers import arguments_of, ids_of, unwrapped
from graphlin.core.system.scene import Program, Scene, Spot
from graphlin.core.system.world import Located, World
from graphlin.model.graph import Relation
from graphlin.model.ids import NodeId

_REGISTRATION = re.compile(r"(?:Register(\w+)Server|add_(\w+)Servicer_to_server|(\w+)Server\.new)$")
_GATEWAY = re.compile(r"Register(\w+)Handler(?:FromEndpoint)?")
_SERVER_BASE = re.compile(r"(\w+?)(?:Servicer|ImplBase|Base)$")
_DEFINITION = re.compile(r"(\w+)\.service$|(\w+)Service$")
_STUB = re.compile(r"(?:New)?(\w+?)(?:(?:Blocking|Future)?Stub|Client|Grpc)?(?:\(\))?")
MAX_ADDRESS_DEPTH = 3

Services = Mapping[str, tuple[str, list[str]]]
"""By the simple name: the full name and the rpcs."""


@frozen
class Serves:
    spot: Spot
    path: str
    handlers: tuple[NodeId, ...]


@frozen
class Invokes:
    spot: Spot
    path: str
    addresses: Phrases


def _find(scene: Scene) -> Iterator[Serves | Invokes | Program]:
    services: dict[str, tuple[str, list[str]]] = {}
    for name, *rpcs in map(str.split, scene.evaluator.project.lookup(SERVICES)):
        services.setdefault(name.rpartition(".")[2], (name, []))[1].extend(rpcs)
    if services:
        yield from _servers(scene, services)
        yield from _clients(scene, services)


def _servers(scene: Scene, services: Services) -> Iterator[Serves | Program]:
    file = scene.file
    for index, definition in enumerate(file.definitions):
        for base in scene.evaluator.members.bases(Class(file, index)) if definition.bases else ():
            if type(base) is Foreign and (named := _SERVER_BASE.search(base.name)) and named[1] in services:
                spot = Spot(
                    file.path, code_id(file, index), (scene.cite(file, definition.start_line, definition.start_line),)
                )
                yield from _served(scene, spot, services[named[1]], (Instance(Class(file, index)),))
    for site, callees in scene.every_call():
        names = [found for each in callees if type(each) is Foreign and (found := _REGISTRATION.search(each.name))]
        if site.call.name == "addService" and site.call.arguments:
            given = scene.evaluator.calls.argument(site, 0)
            names = [found for each in given if type(each) is Foreign and (found := _DEFINITION.search(each.name))]
        for name in dict.fromkeys(group for found in names for group in found.groups() if group in services):
            implementations = tuple(value for values in arguments_of(scene, site) for value in values)
            yield Program(scene.spot(site), "grpc")
            yield from _served(scene, scene.spot(site), services[name], implementations)


def _served(scene: Scene, spot: Spot, service: tuple[str, list[str]], implementations: Values) -> Iterator[Serves]:
    name, rpcs = service
    for rpc in dict.fromkeys(rpcs):
        spellings = dict.fromkeys((rpc, rpc[:1].lower() + rpc[1:], re.sub(r"(?<=[a-z])(?=[A-Z])", "_", rpc).lower()))
        members = tuple(
            each for value in implementations for spelling in spellings for each in _member(scene, value, spelling)
        )
        yield Serves(spot, f"/{name}/{rpc}", ids_of(unwrapped(scene, members)))


def _member(scene: Scene, value: Value, name: str) -> Values:
    if type(value) is Literal and type(value.expression) is Record:
        return containers.field(scene.evaluator, value, name) or ()
    return scene.evaluator.members.of(value, name) if type(value) is Instance else ()


def _clients(scene: Scene, services: Services) -> Iterator[Invokes]:
    rpcs = {(simple, rpc_key(rpc)): f"/{name}/{rpc}" for simple, (name, names) in services.items() for rpc in names}
    called = {rpc for _, rpc in rpcs}
    for site, callees in scene.every_call():
        if (gateway := _GATEWAY.fullmatch(site.call.name)) and gateway[1] in services:  # It forwards every rpc.
            addresses = scene.texts.of(scene.evaluator.calls.argument(site, 2))
            yield from (
                Invokes(scene.spot(site), path, addresses) for (name, _), path in rpcs.items() if name == gateway[1]
            )
        for callee in callees if rpc_key(site.call.name) in called else ():
            if type(callee) is Foreign and "()" in callee.name and type(callee.via) is Foreign:
                stubs = [found[1] for found in map(_STUB.fullmatch, callee.name.split(".")[:-1]) if found]
                if path := next(filter(None, (rpcs.get((stub, rpc_key(site.call.name))) for stub in stubs)), None):
                    yield Invokes(scene.spot(site), path, _addresses(scene, callee, 0))


def _addresses(scene: Scene, value: Value, depth: int) -> Phrases:
    """The first argument of the stub's constructor, or of its channel's."""
    sites: list[Site] = [each.site for each in trail(value) if type(each) is Foreign and each.site is not None]
    for site in sites if depth < MAX_ADDRESS_DEPTH else ():
        for values in arguments_of(scene, site)[:2]:
            found = scene.texts.of(values) or next(
                filter(None, (_addresses(scene, each, depth + 1) for each in values)), ()
            )
            if found:
                return found
    return ()


def _draw(findings: Sequence[Serves | Invokes | Program], world: World, drawing: Drawing) -> None:
    routes: dict[str, dict[Part, NodeId]] = {}
    for served in (each for each in findings if type(each) is Serves):
        for runner in world.runners(served.spot):
            id = routes.setdefault(served.path, {})[runner] = drawing.route(
                served.spot, runner, "RPC", served.path, runner.doubtful
            )
            for handler in served.handlers:
                drawing.edge(served.spot.path, id, Relation.CALLS, handler, served.spot.evidence, runner.doubtful)
    for call in (each for each in findings if type(each) is Invokes):
        servers = routes.get(call.path, {})
        for runner in world.runners(call.spot):
            if runner.is_drawn and (reached := _server(call, runner, list(servers), world)):
                drawing.access(call.spot, runner, Relation.CALLS, reached, servers.get(reached.part))


def _server(call: Invokes, runner: Part, servers: list[Part], world: World) -> Located | None:
    for expanded in (world.expand(address, runner) for address in call.addresses):
        if part := world.part_at(parse_address(expanded.text)):
            return Located(part, expanded.evidence)
    servers = [each for each in servers if not each.doubtful] or servers
    if len(servers) == 1:
        return Located(servers[0])
    # Its server may be in a language that is not parsed. Then a part that the caller is given must bear its name.
    service = setting_key(call.path.split("/")[1].rpartition(".")[2]).removesuffix("service")
    given = {
        found.part: found
        for found in world.given(runner)
        if found.part in servers or (not servers and setting_key(found.part.name).removesuffix("service") == service)
    }
    return next(iter(given.values())) if len(given) == 1 else None


GRPC = Aspect(_find, _draw)
