"""Finds a project's HTTP routes, however they are declared, and draws each with the prefixes of its routers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

from graphlin.core.link.file_links import any_method
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, ProgramStart
from graphlin.core.system.membership import may_serve
from graphlin.core.system.parts import Part
from graphlin.core.system.routes.annotated import find_annotated
from graphlin.core.system.routes.applications import find_setup
from graphlin.core.system.routes.arguments import UNREADABLE
from graphlin.core.system.routes.conventions import find_conventions
from graphlin.core.system.routes.django import find_django
from graphlin.core.system.routes.files import find_by_place, find_file_middleware
from graphlin.core.system.routes.findings import FoundRoute, InheritedRoutes, Middleware, Mount
from graphlin.core.system.routes.guarding import ServiceMiddleware
from graphlin.core.system.routes.named import find_named
from graphlin.core.system.routes.prefixes import MountChain, ServicePrefixes, Setup
from graphlin.core.system.routes.registered import Registrations
from graphlin.core.system.routes.specified import find_operations, find_specified
from graphlin.core.system.strings import HOLE, plain
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Relation

RouteFinding = FoundRoute | Setup | Middleware | InheritedRoutes | ProgramStart
_PROSE = re.compile(r"\s")
_FALLBACKS = (("ANY", "/*"), ("GET", "/*"), ("OPTIONS", "/*"))
"""Catch-all routes, which only answer what no other route does and are not drawn."""


def find_routes(context: FileContext) -> Iterator[RouteFinding]:
    yield from Registrations(context).find()
    yield from find_setup(context)
    yield from find_conventions(context)
    yield from find_annotated(context)
    yield from find_specified(context)
    yield from find_operations(context)
    yield from find_django(context)
    yield from find_by_place(context)
    yield from find_file_middleware(context)
    yield from find_named(context)


def draw_routes(findings: Sequence[RouteFinding], system: SystemContext, drawing: Drawing) -> None:
    prefixes_of = cache(partial(ServicePrefixes, system))
    middleware: defaultdict[Part, ServiceMiddleware] = defaultdict(ServiceMiddleware)
    for finding in _setups(findings):
        for runner in system.runners_of_file(finding.origin.path):
            if not isinstance(finding, Middleware):
                prefixes_of(runner).add(finding)
            if isinstance(finding, Middleware | Mount):
                middleware[runner].add(finding)
    serving = {part for part in system.parts if may_serve(part, system.rules)}
    inherited = {each.base for each in findings if type(each) is InheritedRoutes}
    cited: set[object] = set()
    for route in sorted((each for each in findings if type(each) is FoundRoute), key=lambda each: each.is_loose):
        first = route.origin.evidence[0]
        is_guess = route.path == UNREADABLE[0] or HOLE not in plain(route.path)
        is_handled = is_guess and route.handlers and cited.issuperset(route.handlers)
        is_superseded = route.is_loose and (first in cited or is_handled)
        if is_superseded or (route.is_template and route.router.key in inherited):
            continue
        runners = system.runners_of_file(route.origin.path)
        servers = [runner for runner in runners if runner in serving] or runners
        placed = [(runner, path, chain) for runner in servers for path, chain in prefixes_of(runner).paths(route)]
        cited.update([*route.handlers, *route.origin.evidence[1:]] if placed and not route.is_loose else ())
        for runner, path, chain in [each for each in placed if each[2].is_served] or placed:
            if (route.method, path) in _FALLBACKS or _PROSE.search(path):
                continue
            doubtful = not chain.is_served or HOLE in path or runner.doubtful
            origin = replace(route.origin, evidence=tuple(dict.fromkeys((*route.origin.evidence, *chain.evidence))))
            id = drawing.route(origin, runner, route.method, path, doubtful, middleware[runner].guards(route, chain))
            drawing.route_names[id].update(_names(route, chain))
            for handler in route.handlers:
                drawing.edge(origin.path, id, Relation.CALLS, handler, route.origin.evidence, doubtful)


def _names(route: FoundRoute, chain: MountChain) -> list[tuple[str, ...]]:
    """The names by which code may ask for a route's path, each followed by the namespaces that it lies in."""
    outer = (name for mount, _ in chain.mounts for name in (*mount.namespaces, mount.parent.namespace))
    namespaces = sorted({*outer, *route.namespaces, route.router.namespace} - {""})
    names = [route.name] if route.name else [any_method(each)[1:] for each in route.handlers]
    return [(name, *namespaces) for name in names]


def _setups(findings: Sequence[RouteFinding]) -> Iterator[Setup | Middleware]:
    """All that puts something before routes, without the mounts in wrappers that were read from their callers."""
    cited = {
        item for each in findings if type(each) is Mount and not each.is_loose for item in each.origin.evidence[1:]
    }
    for each in (each for each in findings if isinstance(each, Setup | Middleware)):
        if not (type(each) is Mount and each.is_loose and each.origin.evidence[0] in cited):
            yield each
