"""Generated stubs are off the map, so servers and clients are known by the names that the generators give them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from graphlin.core.facts.expressions import Record
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Value, Values, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, Program
from graphlin.core.system.grpc.protos import SERVICES, rpc_key
from graphlin.core.system.parts import Part
from graphlin.core.system.recogniser import Recogniser
from graphlin.core.system.routes.handlers import arguments_of, ids_of, unwrapped
from graphlin.core.system.strings import PartialStrings, setting_key
from graphlin.core.system.system_context import Located, SystemContext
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
    origin: Origin
    path: str
    handlers: tuple[NodeId, ...]


@frozen
class Invokes:
    origin: Origin
    path: str
    addresses: PartialStrings


def _find(context: FileContext) -> Iterator[Serves | Invokes | Program]:
    services: dict[str, tuple[str, list[str]]] = {}
    for name, *rpcs in map(str.split, context.evaluator.project.lookup(SERVICES)):
        services.setdefault(name.rpartition(".")[2], (name, []))[1].extend(rpcs)
    if services:
        yield from _servers(context, services)
        yield from _clients(context, services)


def _servers(context: FileContext, services: Services) -> Iterator[Serves | Program]:
    file = context.file
    for index, definition in enumerate(file.definitions):
        for base in context.evaluator.members.bases(Class(file, index)) if definition.bases else ():
            if type(base) is Foreign and (named := _SERVER_BASE.search(base.name)) and named[1] in services:
                origin = Origin(
                    file.path, code_id(file, index), (context.cite(file, definition.start_line, definition.start_line),)
                )
                yield from _served(context, origin, services[named[1]], (Instance(Class(file, index)),))
    for site, callees in context.every_call():
        names = [found for each in callees if type(each) is Foreign and (found := _REGISTRATION.search(each.name))]
        if site.call.name == "addService" and site.call.arguments:
            given = context.evaluator.calls.argument(site, 0)
            names = [found for each in given if type(each) is Foreign and (found := _DEFINITION.search(each.name))]
        for name in dict.fromkeys(group for found in names for group in found.groups() if group in services):
            implementations = tuple(value for values in arguments_of(context, site) for value in values)
            yield Program(context.origin(site), "grpc")
            yield from _served(context, context.origin(site), services[name], implementations)


def _served(
    context: FileContext, origin: Origin, service: tuple[str, list[str]], implementations: Values
) -> Iterator[Serves]:
    name, rpcs = service
    for rpc in dict.fromkeys(rpcs):
        spellings = dict.fromkeys((rpc, rpc[:1].lower() + rpc[1:], re.sub(r"(?<=[a-z])(?=[A-Z])", "_", rpc).lower()))
        members = tuple(
            each for value in implementations for spelling in spellings for each in _member(context, value, spelling)
        )
        yield Serves(origin, f"/{name}/{rpc}", ids_of(unwrapped(context, members)))


def _member(context: FileContext, value: Value, name: str) -> Values:
    if type(value) is Literal and type(value.expression) is Record:
        return containers.field(context.evaluator, value, name) or ()
    return context.evaluator.members.of(value, name) if type(value) is Instance else ()


def _clients(context: FileContext, services: Services) -> Iterator[Invokes]:
    rpcs = {(simple, rpc_key(rpc)): f"/{name}/{rpc}" for simple, (name, names) in services.items() for rpc in names}
    called = {rpc for _, rpc in rpcs}
    for site, callees in context.every_call():
        if (gateway := _GATEWAY.fullmatch(site.call.name)) and gateway[1] in services:  # It forwards every rpc.
            addresses = context.texts.of(context.evaluator.calls.argument(site, 2))
            yield from (
                Invokes(context.origin(site), path, addresses) for (name, _), path in rpcs.items() if name == gateway[1]
            )
        for callee in callees if rpc_key(site.call.name) in called else ():
            if type(callee) is Foreign and "()" in callee.name and type(callee.via) is Foreign:
                stubs = [found[1] for found in map(_STUB.fullmatch, callee.name.split(".")[:-1]) if found]
                if path := next(filter(None, (rpcs.get((stub, rpc_key(site.call.name))) for stub in stubs)), None):
                    yield Invokes(context.origin(site), path, _addresses(context, callee, 0))


def _addresses(context: FileContext, value: Value, depth: int) -> PartialStrings:
    """The first argument of the stub's constructor, or of its channel's."""
    sites: list[Site] = [each.site for each in trail(value) if type(each) is Foreign and each.site is not None]
    for site in sites if depth < MAX_ADDRESS_DEPTH else ():
        for values in arguments_of(context, site)[:2]:
            found = context.texts.of(values) or next(
                filter(None, (_addresses(context, each, depth + 1) for each in values)), ()
            )
            if found:
                return found
    return ()


def _draw(findings: Sequence[Serves | Invokes | Program], system: SystemContext, drawing: Drawing) -> None:
    routes: dict[str, dict[Part, NodeId]] = {}
    for served in (each for each in findings if type(each) is Serves):
        for runner in system.runners(served.origin):
            id = routes.setdefault(served.path, {})[runner] = drawing.route(
                served.origin, runner, "RPC", served.path, runner.doubtful
            )
            for handler in served.handlers:
                drawing.edge(served.origin.path, id, Relation.CALLS, handler, served.origin.evidence, runner.doubtful)
    for call in (each for each in findings if type(each) is Invokes):
        servers = routes.get(call.path, {})
        for runner in system.runners(call.origin):
            if runner.is_drawn and (reached := _server(call, runner, list(servers), system)):
                drawing.access(call.origin, runner, Relation.CALLS, reached, servers.get(reached.part))


def _server(call: Invokes, runner: Part, servers: list[Part], system: SystemContext) -> Located | None:
    for expanded in (system.expand(address, runner) for address in call.addresses):
        if part := system.part_at(parse_address(expanded.text)):
            return Located(part, expanded.evidence)
    servers = [each for each in servers if not each.doubtful] or servers
    if len(servers) == 1:
        return Located(servers[0])
    # Its server may be in a language that is not parsed. Then a part that the caller is given must bear its name.
    service = setting_key(call.path.split("/")[1].rpartition(".")[2]).removesuffix("service")
    given = {
        found.part: found
        for found in system.given(runner)
        if found.part in servers or (not servers and setting_key(found.part.name).removesuffix("service") == service)
    }
    return next(iter(given.values())) if len(given) == 1 else None


GRPC = Recogniser(_find, _draw)
