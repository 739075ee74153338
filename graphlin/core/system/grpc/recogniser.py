"""Finds gRPC servers and clients by the names of the generated code that they use, such as `OrdersStub`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from graphlin.core.facts.expressions import Record
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Value, Values, trail
from graphlin.core.system.addresses import parse_address
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, ProgramStart
from graphlin.core.system.grpc.protos import SERVICES, rpc_key
from graphlin.core.system.grpc.rules import SERVICE, GrpcGeneratorRule
from graphlin.core.system.parts import Part
from graphlin.core.system.routes.handlers import arguments_of, ids_of, unwrapped
from graphlin.core.system.strings import PartialStrings, setting_key
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Relation
from graphlin.model.ids import NodeId

_WORD = re.compile(r"[^\W_]+")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

Services = Mapping[str, Mapping[str, list[str]]]
"""Each service's rpcs, by its name without the package and then by its full name."""


class RpcServed(Struct, frozen=True):
    """A finding that some code implements an rpc."""

    origin: Origin
    path: str
    handlers: tuple[NodeId, ...]


class RpcCall(Struct, frozen=True):
    """A finding that some code calls an rpc, with the addresses that its channel may have."""

    origin: Origin
    path: str
    addresses: PartialStrings


def find_rpcs(context: FileContext) -> Iterator[RpcServed | RpcCall | ProgramStart]:
    services: dict[str, dict[str, list[str]]] = {}
    for name, *rpcs in map(str.split, context.evaluator.project.lookup(SERVICES)):
        services.setdefault(name.rpartition(".")[2], {}).setdefault(name, []).extend(rpcs)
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
) -> Iterable[tuple[str, list[str]]]:
    """Find the gRPC services that these values, such as a class's generated bases, were generated for."""
    names = (each.name for each in values if type(each) is Foreign)
    found = ((whole, name) for whole in names for name in _service_names(whole, templates) if name in services)
    return dict(_meant(context, services[name], whole) for whole, name in found).items()


def _meant(context: FileContext, namesakes: Mapping[str, list[str]], generated: str) -> tuple[str, list[str]]:
    """Choose among services of one name, as in `v1` and `v2`, by the packages in a generated name or the imports."""
    if len(namesakes) == 1:
        return next(iter(namesakes.items()))
    imported = " ".join((context.file.namespace, *(each.specifier for each in context.file.imports)))
    hints = [{*_WORD.findall(text.lower())} for text in (generated, imported)]
    return max(namesakes.items(), key=lambda each: [len(hint & {*_WORD.findall(each[0].lower())}) for hint in hints])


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
    context: FileContext, origin: Origin, service: tuple[str, list[str]], implementations: Values
) -> Iterator[RpcServed]:
    name, rpcs = service
    for rpc in dict.fromkeys(rpcs):
        spellings = dict.fromkeys((rpc, rpc[:1].lower() + rpc[1:], _WORD_START.sub("_", rpc).lower()))
        found = (_member(context, value, spelling) for value in implementations for spelling in spellings)
        members = tuple(each for values in found for each in values)
        yield RpcServed(origin, f"/{name}/{rpc}", ids_of(unwrapped(context, members)))


def _member(context: FileContext, value: Value, name: str) -> Values:
    if type(value) is Literal and type(value.expression) is Record:
        return containers.field(context.evaluator, value, name) or ()
    return context.evaluator.members.of(value, name) if type(value) is Instance else ()


def _clients(context: FileContext, services: Services) -> Iterator[RpcCall]:
    called = {rpc_key(rpc) for namesakes in services.values() for rpcs in namesakes.values() for rpc in rpcs}
    generated = context.rules.joined(GrpcGeneratorRule)
    for site, callees in context.every_call():
        for service in (each for each in _service_names(site.call.name, generated.gateways) if each in services):
            whole = " ".join(each.name for each in callees if type(each) is Foreign)
            name, rpcs = _meant(context, services[service], whole)
            addresses = context.texts.of(context.evaluator.calls.argument(site, 2))
            yield from (RpcCall(context.origin(site), f"/{name}/{rpc}", addresses) for rpc in rpcs)
        for callee in callees if rpc_key(site.call.name) in called else ():
            if type(callee) is Foreign and "()" in callee.name and type(callee.via) is Foreign:
                steps = (step.removesuffix("()") for step in callee.name.split(".")[:-1])
                stubs = [name for step in steps for name in _service_names(step, generated.clients)]
                meant = (_meant(context, services[stub], callee.name) for stub in stubs if stub in services)
                paths = (
                    f"/{name}/{rpc}" for name, rpcs in meant for rpc in rpcs if rpc_key(rpc) == rpc_key(site.call.name)
                )
                if path := next(paths, None):
                    yield RpcCall(context.origin(site), path, _addresses(context, callee, set()))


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
            id = drawing.route(served.origin, runner, "RPC", served.path, runner.doubtful)
            routes.setdefault(served.path, {})[runner] = id
            for handler in served.handlers:
                drawing.edge(served.origin.path, id, Relation.CALLS, handler, served.origin.evidence, runner.doubtful)
    for call in (each for each in findings if type(each) is RpcCall):
        servers = routes.get(call.path, {})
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
    service = setting_key(call.path.split("/")[1].rpartition(".")[2]).removesuffix("service")
    given = {
        found.part: found
        for found in system.given(runner)
        if found.part in servers or (not servers and setting_key(found.part.name).removesuffix("service") == service)
    }
    return next(iter(given.values())) if len(given) == 1 else None
