"""Finds gRPC servers and clients by the names of the generated code that they use, such as `OrdersStub`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache, partial

from inflection import camelize, underscore
from msgspec import Struct

from graphlin.core.facts.expressions import Imported, Name
from graphlin.core.limits import Limit
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.project import ProjectView
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value, Values, trail
from graphlin.core.system.call_values import argument_values, flattened, making_calls
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.file_context import FileContext, Origin, ProgramStart, listed
from graphlin.core.system.grpc.protos import SERVICES, rpc_key, words_of
from graphlin.core.system.grpc.rules import SERVICE, GrpcGeneratorRule
from graphlin.core.system.guards import Guards, guards_named, guards_of
from graphlin.core.system.routes.handlers import Handler, unwrapped
from graphlin.core.system.rpc.findings import RpcCall, RpcInterceptors, RpcServed
from graphlin.core.system.rpc.values import member
from graphlin.core.system.strings import PartialStrings

OPTIONS = Limit(200, "calls among the options of one gRPC server")
_GRPC = "grpc"


class _ProtoService(Struct):
    """A gRPC service, gathered from every copy of its .proto file."""

    name: str
    rpcs: list[str] = []
    requests: set[tuple[str, str, str]] = set()
    """Each HTTP request that stands for an rpc: the rpc, the method and the path."""
    words: set[str] = set()
    folders: list[str] = []


Services = Mapping[str, Mapping[str, _ProtoService]]
"""The services by their names without the package, and then by their full names."""


def find_grpc(context: FileContext) -> Iterator[RpcServed | RpcInterceptors | RpcCall | ProgramStart]:
    project = context.evaluator.project
    if services := project.once(_declared_services, partial(_declared_services, project)):
        yield from _servers(context, services)
        yield from _passed_interceptors(context)
        yield from _clients(context, services)


def _declared_services(project: ProjectView) -> Services:
    services: dict[str, dict[str, _ProtoService]] = {}
    for folder, declared, words in (each.rsplit("|", 2) for each in project.lookup(SERVICES)):
        name, *listed = declared.split()
        rpcs = [each for each in listed if "=" not in each]
        service = services.setdefault(name.rpartition(".")[2], {}).setdefault(name, _ProtoService(name))
        service.rpcs += [each for each in rpcs if each not in service.rpcs]
        service.requests.update(
            (rpc, method, path) for rpc, method, path in (each.split("=", 2) for each in listed if "=" in each)
        )
        service.words.update(words.split())
        service.folders.append(folder)
    return services


def _naming_a_service(context: FileContext, services: Services) -> list[int]:
    """The file's calls into libraries whose names hold a service's, as all generated names do."""
    names = context.evaluator.project.once(_naming_a_service, lambda: re.compile("|".join(map(re.escape, services))))
    return [index for calls in context.outline.foreign.values() for index, name in calls if names.search(name)]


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
    adding = listed(context.outline.written, names.added_by.__contains__)
    for site in context.sites(sorted({*_naming_a_service(context, services), *adding})):
        callees = context.callees(site)
        is_added = site.call.name in names.added_by
        generated = _described(context, site) if is_added else callees
        is_transcoded = bool(_service_names(site.call.name, names.transcoders))
        templates = names.definitions if is_added else names.registrations + names.transcoders
        for service in _named(context, generated, templates, services):
            implementations = tuple(value for values in argument_values(context, site) for value in values)
            yield ProgramStart(context.origin(site), "grpc")
            yield from _served(
                context, context.origin(site), service, implementations, _interceptors(context, site), is_transcoded
            )


def _described(context: FileContext, site: Site) -> Values:
    """The generated description that a call is given first. If its file is not in the project, its name is taken."""
    written, values = next(iter(site.call.arguments), None), context.evaluator.calls.argument(site, 0)
    if values or type(written) is not Name:
        return values
    return tuple(Foreign(written.name) for at in written.bindings if type(site.file.bindings[at].value) is Imported)


def _passed_interceptors(context: FileContext) -> Iterator[RpcInterceptors]:
    """The interceptors that the file passes to the project's functions, by themselves or in a server."""
    if context.named(context.rules.joined(GrpcGeneratorRule).interceptors):
        for site in context.sites(listed(context.outline.functions, bool)):
            callees = [each for each in context.callees(site) if type(each) is Function]
            guards = _interceptors(context, site)
            yield from (RpcInterceptors(each, guards) for each in ids_of(callees) if guards)


def _interceptors(context: FileContext, site: Site) -> Guards:
    """The interceptors that a registration is given, or that the server which it is given was made with."""
    holders, sites = context.rules.joined(GrpcGeneratorRule).interceptors, [site]
    for outer in sites:
        given = (each for values in argument_values(context, outer) for each in flattened(context, values))
        made = dict.fromkeys(each for each in making_calls(given) if each not in sites)
        sites += made if outer.call.name not in holders and OPTIONS.allows(len(sites)) else ()
    adding = (each for each in sites if each.call.name in holders)
    return tuple(name for each in adding for name in guards_named(context, each, each.call.arguments))


def _served(
    context: FileContext,
    origin: Origin,
    namesakes: list[_ProtoService],
    implementations: Values,
    interceptors: Guards = (),
    is_transcoded: bool = False,
) -> Iterator[RpcServed]:
    """The rpcs that some code serves. Among namesakes, it serves the one that it implements, or else the nearest."""
    handlers = {rpc: _handlers(context, rpc, implementations) for each in namesakes for rpc in each.rpcs}
    own_folders = set(folders_of(origin.path))

    def fit(service: _ProtoService) -> list[int]:
        nearness = max(len(own_folders.intersection(folders_of(f"{each}/"))) for each in service.folders)
        return [sum(bool(handlers[rpc]) for rpc in service.rpcs), nearness]

    meant = _best(namesakes, fit)
    for service in meant:
        routes = [(rpc, "RPC", f"/{service.name}/{rpc}") for rpc in service.rpcs]
        for rpc, method, path in (*routes, *sorted(service.requests if is_transcoded else ())):
            guards = (*interceptors, *(name for each in handlers[rpc] for name in guards_of(context, each)))
            yield RpcServed(origin, _GRPC, path, ids_of(handlers[rpc]), guards, method=method, doubtful=len(meant) > 1)


def _handlers(context: FileContext, rpc: str, implementations: Values) -> list[Handler]:
    """The methods that implement an rpc, however the language spells its name."""
    snake = underscore(rpc)
    capitalised = (rpc, camelize(snake))
    spellings = dict.fromkeys((*capitalised, *(each[:1].lower() + each[1:] for each in capitalised), snake))
    found = (member(context, value, spelling) for value in implementations for spelling in spellings)
    return unwrapped(context, tuple(each for values in found for each in values))


def _clients(context: FileContext, services: Services) -> Iterator[RpcCall]:
    keys = (rpc_key(rpc) for namesakes in services.values() for each in namesakes.values() for rpc in each.rpcs)
    called = context.evaluator.project.once(_clients, lambda: frozenset(keys))
    generated = context.rules.joined(GrpcGeneratorRule)
    rpc_calls = listed(
        context.outline.written, lambda name: rpc_key(name) in called or bool(_service_names(name, generated.gateways))
    )
    for site in context.sites(sorted(rpc_calls)):
        callees = context.callees(site)
        for service in (each for each in _service_names(site.call.name, generated.gateways) if each in services):
            whole = " ".join(each.name for each in callees if type(each) is Foreign)
            meant, given = _meant(context, services[service].values(), whole), context.evaluator.calls.argument(site, 2)
            addresses = context.texts.of(given) or tuple(
                found for each in given for found in _addresses(context, each, set())
            )
            for key in dict.fromkeys(rpc_key(rpc) for each in meant for rpc in each.rpcs):
                yield _call(context.origin(site), meant, key, addresses)
        for callee in callees if (key := rpc_key(site.call.name)) in called else ():
            if type(callee) is Foreign and "()" in callee.name and type(callee.via) is Foreign:
                stubs = (name for name in _stub_names(context, callee) if name in services)
                offering = ([each for each in services[stub].values() if _paths([each], key)] for stub in stubs)
                if meant := _meant(context, next(filter(None, offering), []), callee.name):
                    yield _call(context.origin(site), meant, key, _addresses(context, callee, set()))


def _stub_names(context: FileContext, method: Foreign) -> Iterator[str]:
    """The services that a method's receiver may be a client of, going by its generated name or by how it was made."""
    generated = context.rules.joined(GrpcGeneratorRule)
    for step in method.name.split(".")[:-1]:
        yield from _service_names(step.removesuffix("()"), generated.clients)
    for site in making_calls(trail(method)):
        for value in _described(context, site) if site.call.name in generated.made_by else ():
            yield from _service_names(value.name, generated.definitions) if type(value) is Foreign else ()


def _call(origin: Origin, services: list[_ProtoService], key: str, addresses: PartialStrings) -> RpcCall:
    return RpcCall(origin, _GRPC, _paths(services, key), addresses, service=services[0].name.rpartition(".")[2])


def _paths(services: list[_ProtoService], key: str) -> tuple[str, ...]:
    return tuple(f"/{each.name}/{rpc}" for each in services for rpc in each.rpcs if rpc_key(rpc) == key)


def _addresses(context: FileContext, value: Value, seen: set[Site]) -> PartialStrings:
    """Find the addresses that a gRPC client connects to, in the arguments that it or its channel was made with."""
    for site in (each for each in making_calls(trail(value)) if each not in seen):
        seen.add(site)
        for values in argument_values(context, site)[:2]:  # Only a context ever comes before the address.
            deeper = (_addresses(context, each, seen) for each in values)
            if found := context.texts.of(values) or next(filter(None, deeper), ()):
                return found
    return ()
