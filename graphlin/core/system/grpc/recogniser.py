"""Finds gRPC servers and clients by the names of the generated code that they use, such as `OrdersStub`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from graphlin.core.facts.expressions import Record
from graphlin.core.link import containers
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Value, Values, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, ProgramStart
from graphlin.core.system.grpc.protos import SERVICES, rpc_key, words_of
from graphlin.core.system.grpc.rules import SERVICE, GrpcGeneratorRule
from graphlin.core.system.parts import Part
from graphlin.core.system.routes.handlers import arguments_of, ids_of, unwrapped
from graphlin.core.system.strings import PartialStrings, setting_key
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Relation
from graphlin.model.ids import NodeId

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class _ProtoService(Struct):
    """A gRPC service, gathered from every copy of its .proto file."""

    name: str
    rpcs: list[str] = []
    words: set[str] = set()
    folders: list[str] = []


Services = Mapping[str, Mapping[str, _ProtoService]]
"""The services by their names without the package, and then by their full names."""


class RpcServed(Struct, frozen=True):
    """A finding that some code implements an rpc."""

    origin: Origin
    path: str
    handlers: tuple[NodeId, ...]
    doubtful: bool = False
    """Whether the code fits another service of the same name just as well."""


class RpcCall(Struct, frozen=True):
    """A finding that some code calls an rpc, with the addresses that its channel may have."""

    origin: Origin
    paths: tuple[str, ...]
    """There are several if the code does not tell services of one name apart."""
    addresses: PartialStrings


def find_rpcs(context: FileContext) -> Iterator[RpcServed | RpcCall | ProgramStart]:
    services: dict[str, dict[str, _ProtoService]] = {}
    for folder, declared, words in (each.rsplit("|", 2) for each in context.evaluator.project.lookup(SERVICES)):
        name, *rpcs = declared.split()
        service = services.setdefault(name.rpartition(".")[2], {}).setdefault(name, _ProtoService(name))
        service.rpcs += [each for each in rpcs if each not in service.rpcs]
        service.words.update(words.split())
        service.folders.append(folder)
    if services:
        yield from _servers(context, services)
        yield from _clients(context, services)


@lru_cache(4096)
def _service_names(name: str, templates: tuple[str, ...]) -> list[str]:
    """Extract gRPC service names from a generated name: `pb.OrdersStub` and `{service}Stub` give `Orders`."""
    ends = (template.partition(SERVICE) for template in templates)
    stems = ((before, name.removesuffix(after).rpartition(".")[2]) for before, _, after in ends if name.endswith(after))
    return [stem.removeprefix(before) for before, stem in stems if stem.startswith(before)]


def _named(
    context: FileContext, values: Iterable[Value], templates: tuple[str, ...], services: Services
) -> list[list[_ProtoService]]:
    """For each of these values that was generated for a gRPC service, find the services that it may be."""
    names = (each.name for each in values if type(each) is Foreign)
    found = {name: whole for whole in names for name in _service_names(whole, templates) if name in services}
    return [_meant(context, services[name].values(), whole) for name, whole in found.items()]


def _meant(context: FileContext, namesakes: Collection[_ProtoService], generated: str) -> list[_ProtoService]:
    """Narrow services of one name, as in `v1` and `v2`, by the packages in a generated name or the imports."""
    if len(namesakes) < 2:
        return list(namesakes)
    imported = " ".join(
        (context.file.namespace, *(f"{each.specifier} {each.member or ''}" for each in context.file.imports))
    )
    hints = [words_of(generated), words_of(imported)]
    return _best(namesakes, lambda each: [len(hint & each.words) for hint in hints])


def _best(services: Collection[_ProtoService], score: Callable[[_ProtoService], list[int]]) -> list[_ProtoService]:
    highest = max(map(score, services))
    return [each for each in services if score(each) == highest]


def _servers(context: FileContext, services: Services) -> Iterator[RpcServed | ProgramStart]:
    file, names = context.file, context.rules.joined(GrpcGeneratorRule)
    for cls in (Class(file, index) for index, definition in enumerate(file.definitions) if definition.bases):
        for service in _named(context, context.evaluator.members.bases(cls), names.base_classes, services):
            yield from _served(context, context.origin_of(cls.index), service, (Instance(cls),))
    for site, callees in context.every_call():
        is_added = site.call.name in names.added_by
        generated = context.evaluator.calls.argument(site, 0) if is_added else callees
        for service in _named(context, generated, names.definitions if is_added else names.registrations, services):
            implementations = tuple(value for values in arguments_of(context, site) for value in values)
            yield ProgramStart(context.origin(site), "grpc")
            yield from _served(context, context.origin(site), service, implementations)


def _served(
    context: FileContext, origin: Origin, namesakes: list[_ProtoService], implementations: Values
) -> Iterator[RpcServed]:
    """The rpcs that some code serves. Among namesakes, it serves the one that it implements, or else the nearest."""
    handlers = {rpc: _handlers(context, rpc, implementations) for each in namesakes for rpc in each.rpcs}
    own_folders = set(folders_of(origin.path))

    def fit(service: _ProtoService) -> list[int]:
        nearness = max(len(own_folders.intersection(folders_of(f"{each}/"))) for each in service.folders)
        return [sum(bool(handlers[rpc]) for rpc in service.rpcs), nearness]

    meant = _best(namesakes, fit)
    for service in meant:
        yield from (RpcServed(origin, f"/{service.name}/{rpc}", handlers[rpc], len(meant) > 1) for rpc in service.rpcs)


def _handlers(context: FileContext, rpc: str, implementations: Values) -> tuple[NodeId, ...]:
    """The methods that implement an rpc, however the language spells its name."""
    snake = _WORD_START.sub("_", rpc).lower()
    capitalised = (rpc, "".join(map(str.capitalize, snake.split("_"))))
    spellings = dict.fromkeys((*capitalised, *(each[:1].lower() + each[1:] for each in capitalised), snake))
    found = (_member(context, value, spelling) for value in implementations for spelling in spellings)
    return ids_of(unwrapped(context, tuple(each for values in found for each in values)))


def _member(context: FileContext, value: Value, name: str) -> Values:
    if type(value) is Literal and type(value.expression) is Record:
        return containers.field(context.evaluator, value, name) or ()
    return context.evaluator.members.of(value, name) if type(value) is Instance else ()


def _clients(context: FileContext, services: Services) -> Iterator[RpcCall]:
    called = {rpc_key(rpc) for namesakes in services.values() for each in namesakes.values() for rpc in each.rpcs}
    generated = context.rules.joined(GrpcGeneratorRule)
    for site, callees in context.every_call():
        for service in (each for each in _service_names(site.call.name, generated.gateways) if each in services):
            whole = " ".join(each.name for each in callees if type(each) is Foreign)
            meant, given = _meant(context, services[service].values(), whole), context.evaluator.calls.argument(site, 2)
            addresses = context.texts.of(given) or tuple(
                found for each in given for found in _addresses(context, each, set())
            )
            for key in dict.fromkeys(rpc_key(rpc) for each in meant for rpc in each.rpcs):
                yield RpcCall(context.origin(site), _paths(meant, key), addresses)
        for callee in callees if (key := rpc_key(site.call.name)) in called else ():
            if type(callee) is Foreign and "()" in callee.name and type(callee.via) is Foreign:
                steps = (step.removesuffix("()") for step in callee.name.split(".")[:-1])
                stubs = (name for step in steps for name in _service_names(step, generated.clients) if name in services)
                offering = ([each for each in services[stub].values() if _paths([each], key)] for stub in stubs)
                if meant := _meant(context, next(filter(None, offering), []), callee.name):
                    yield RpcCall(context.origin(site), _paths(meant, key), _addresses(context, callee, set()))


def _paths(services: list[_ProtoService], key: str) -> tuple[str, ...]:
    return tuple(f"/{each.name}/{rpc}" for each in services for rpc in each.rpcs if rpc_key(rpc) == key)


def _addresses(context: FileContext, value: Value, seen: set[Site]) -> PartialStrings:
    """Find the addresses that a gRPC client connects to, in the arguments that it or its channel was made with."""
    sites: list[Site] = [each.site for each in trail(value) if type(each) is Foreign and each.site is not None]
    for site in (each for each in sites if each not in seen):
        seen.add(site)
        for values in arguments_of(context, site)[:2]:  # Only a context ever comes before the address.
            deeper = (_addresses(context, each, seen) for each in values)
            if found := context.texts.of(values) or next(filter(None, deeper), ()):
                return found
    return ()


def draw_rpcs(findings: Sequence[RpcServed | RpcCall | ProgramStart], system: SystemContext, drawing: Drawing) -> None:
    routes: dict[str, dict[Part, NodeId]] = {}
    for served in (each for each in findings if type(each) is RpcServed):
        for runner in system.runners(served.origin):
            doubtful = runner.doubtful or served.doubtful
            id = drawing.route(served.origin, runner, "RPC", served.path, doubtful)
            routes.setdefault(served.path, {})[runner] = id
            for handler in served.handlers:
                drawing.edge(served.origin.path, id, Relation.CALLS, handler, served.origin.evidence, doubtful)
    for call in (each for each in findings if type(each) is RpcCall):
        servers: dict[Part, NodeId | None] = {}
        for part, id in (each for path in call.paths for each in routes.get(path, {}).items()):
            servers[part] = None if part in servers else id
        for runner in system.runners(call.origin):
            if runner.is_drawn and (reached := _server(call, runner, list(servers), system)):
                drawing.access(call.origin, runner, Relation.CALLS, reached, servers.get(reached.part))


def _server(call: RpcCall, runner: Part, servers: list[Part], system: SystemContext) -> ReachedPart | None:
    """The part that a call reaches: the one at its address, or else the only one that serves the rpc."""
    for expanded in (system.expand(address, runner) for address in call.addresses):
        if part := system.part_at(parse_address(expanded.text), runner):
            return ReachedPart(part, expanded.evidence)
    servers = [each for each in servers if not each.doubtful] or servers
    if len(servers) == 1:
        return ReachedPart(servers[0])
    # Its server may be in a language that is not parsed. Then a part that the caller is given must bear its name.
    service = setting_key(call.paths[0].split("/")[1].rpartition(".")[2]).removesuffix("service")
    given = {
        found.part: found
        for found in system.given(runner)
        if found.part in servers or (not servers and setting_key(found.part.name).removesuffix("service") == service)
    }
    return next(iter(given.values())) if len(given) == 1 else None
