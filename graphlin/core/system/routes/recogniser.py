"""Finds a project's HTTP routes, however they are declared, and draws each with the prefixes of its routers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, ProgramStart
from graphlin.core.system.membership import may_serve
from graphlin.core.system.parts import Part
from graphlin.core.system.routes.annotated import find_annotated, find_setup, find_specified
from graphlin.core.system.routes.django import find_django
from graphlin.core.system.routes.files import find_by_place
from graphlin.core.system.routes.findings import FoundRoute, Mount, Router
from graphlin.core.system.routes.paths import join_path
from graphlin.core.system.routes.registered import Registrations
from graphlin.core.system.strings import HOLE, PartialString
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Evidence, Relation

MAX_MOUNTINGS = 8
MAX_NESTING = 12
_PROSE = re.compile(r"\s")
_FALLBACKS = (("ANY", "/*"), ("GET", "/*"), ("OPTIONS", "/*"))
"""Catch-all routes, which only answer what no other route does and are not drawn."""


class _MountChain(NamedTuple):
    """One way from an application down through nested routers, with the path prefixes collected along it."""

    prefixes: tuple[PartialString, ...]
    evidence: tuple[Evidence, ...]
    is_served: bool
    is_known: bool


def find_routes(context: FileContext) -> Iterator[FoundRoute | Mount | ProgramStart]:
    yield from Registrations(context).find()
    yield from find_setup(context)
    yield from find_annotated(context)
    yield from find_specified(context)
    yield from find_django(context)
    yield from find_by_place(context)


def draw_routes(findings: Sequence[FoundRoute | Mount | ProgramStart], system: SystemContext, drawing: Drawing) -> None:
    mounts: dict[Part, dict[str, list[Mount]]] = {}
    for mount in (each for each in findings if type(each) is Mount and each.child != each.parent.key):
        for runner in system.runners_of_file(mount.origin.path):
            mounts.setdefault(runner, {}).setdefault(mount.child, []).append(mount)
    serving = {part for part in system.parts if may_serve(part, system.rules)}
    for route in (each for each in findings if type(each) is FoundRoute):
        runners = system.runners_of_file(route.origin.path)
        servers = [runner for runner in runners if runner in serving] or runners
        chains = [
            (runner, chain)
            for runner in servers
            for chain in islice(_chains(route.router, mounts.get(runner, {}), ()), MAX_MOUNTINGS)
            if chain.is_known
        ]
        for runner, chain in [each for each in chains if each[1].is_served] or chains:
            path = join_path([system.expand(each, runner).text for each in (*chain.prefixes, route.path)])
            if (route.method, path) in _FALLBACKS or _PROSE.search(path):
                continue
            doubtful = not chain.is_served or HOLE in path or runner.doubtful
            origin = replace(route.origin, evidence=tuple(dict.fromkeys((*route.origin.evidence, *chain.evidence))))
            id = drawing.route(origin, runner, route.method, path, doubtful)
            for handler in route.handlers:
                drawing.edge(origin.path, id, Relation.CALLS, handler, route.origin.evidence, doubtful)


def _chains(router: Router, mounts: Mapping[str, list[Mount]], below: tuple[str, ...]) -> Iterator[_MountChain]:
    """List each way in which a router is mounted below an application. `below` has those visited, to cut cycles."""
    on_router = mounts.get(router.key, ()) if len(below) < MAX_NESTING else ()
    above = [each for each in on_router if each.parent.key not in below]
    is_joined = False
    for mount in [each for each in above if each.replaces] or above:
        own = () if mount.replaces else router.own_prefix
        for chain in islice(_chains(mount.parent, mounts, (*below, router.key)), MAX_MOUNTINGS):
            if chain.is_known:
                is_joined = True
                cited = mount.origin.evidence if mount.prefix else ()
                prefixes = (*chain.prefixes, mount.prefix, own, *router.prefixes)
                yield _MountChain(prefixes, (*cited, *chain.evidence), chain.is_served, is_known=True)
    if not is_joined:
        yield _MountChain((router.own_prefix, *router.prefixes), (), router.is_served, router.is_known)
