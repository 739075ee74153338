"""Decides where each request goes: by its host if that is known, and otherwise by the one route that its path fits."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.addresses import LOOPBACK, Address, parse_address, resolved_url
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.parts import Part
from graphlin.core.system.proxied import proxied
from graphlin.core.system.requests.finding import HttpRequest, RegisteredBase
from graphlin.core.system.route_index import DrawnRoute, RouteIndex, segments_of
from graphlin.core.system.strings import HOLE, is_known, plain
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Evidence, Relation
from graphlin.model.ids import NodeId

_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9_-]*\.)*[a-z0-9_-]+")


def draw_requests(findings: Sequence[HttpRequest | RegisteredBase], system: SystemContext, drawing: Drawing) -> None:
    """Draw an edge for each request, once for every service that runs its code."""
    bases = (each for each in findings if type(each) is RegisteredBase)
    registered = {(runner, each.client): each for each in bases for runner in system.runners_of_file(each.origin.path)}
    behind = {found.part: found.evidence for _, found in proxied(system)} if findings else {}
    for request in (each for each in findings if type(each) is HttpRequest):
        for runner in (each for each in system.runners(request.origin) if each.is_drawn):
            is_shared = runner.folder not in ("", *folders_of(request.origin.path))
            if request.is_declared and is_shared and not system.membership.is_called_by(runner, request.origin.owner):
                continue
            sent = request
            if not plain(request.base) and (given := registered.get((runner, request.client))):
                origin = replace(request.origin, evidence=(*request.origin.evidence, *given.origin.evidence))
                sent = replace(request, origin=origin, base=given.base)
            _draw(sent, runner, behind, system, drawing)


def _draw(
    request: HttpRequest,
    runner: Part,
    behind: Mapping[Part, tuple[Evidence, ...]],
    system: SystemContext,
    drawing: Drawing,
) -> None:
    url, base = system.expand(request.url, runner), system.expand(request.base, runner)
    is_whole = "://" in url.text or not base.text
    text = (url.text if is_whole else f"{base.text.rstrip('/')}/{url.text.lstrip('/')}").partition("?")[0]
    if request.resolves_url and not is_whole and not base.text.endswith(HOLE):
        text = plain(resolved_url((base.text,), (url.text.partition("?")[0],)))
    evidence = url.evidence if is_whole else (*base.evidence, *url.evidence)
    address = _address(text, runner, system)
    part = system.part_at(address, runner)
    if part is None and is_known(outside := system.network.outside_host(address)):
        if address.scheme and _HOST_NAME.fullmatch(outside):
            drawing.access(request.origin, runner, Relation.CALLS, ReachedPart(system.external(outside), evidence))
        return
    is_hidden = address.host in LOOPBACK or HOLE in address.host
    if part is None and is_hidden and (needed := system.needed_by_name(runner, (*request.base, *request.url))):
        part, evidence = needed.part, (*evidence, *needed.evidence)
    segments = segments_of(address.path)
    has_unknown_prefix = part is None and not address.scheme and HOLE in address.host
    if part is not None:
        route = _only(_best(drawing.endpoints[part], request.method, segments, False))
        drawing.access(request.origin, runner, Relation.CALLS, ReachedPart(part, evidence), route)
    elif any(map(is_known, segments)):
        fitting = {
            server: endpoint
            for server in system.parts
            if (endpoint := _best(drawing.endpoints[server], request.method, segments, has_unknown_prefix))
        }
        if not fitting and not address.host and segments[1:]:  # A proxy commonly strips the prefix that it routes by.
            shortened = ((each, _best(drawing.endpoints[each], request.method, segments[1:], False)) for each in behind)
            fitting = {server: endpoint for server, endpoint in shortened if endpoint and server is not runner}
            evidence += tuple(item for server in fitting for item in behind[server])
        given = {found.part for found in system.given(runner)}
        is_browser = request.may_be_in_browser and (not address.host or not drawing.endpoints[runner])
        servers = [runner] if is_browser and runner in fitting else [each for each in fitting if each in given]
        servers = servers or [each for each in fitting if each is not runner]
        if len(servers) == 1:
            is_plain = is_browser or servers[0] in given or address.host in LOOPBACK
            reached = ReachedPart(servers[0], evidence, doubtful=not is_plain)
            drawing.access(request.origin, runner, Relation.CALLS, reached, _only(fitting[servers[0]]))


def _address(text: str, runner: Part, system: SystemContext) -> Address:
    """Parse a request's URL, which may be relative. Unknown text after a host (`http://api{}`) is read as a path."""
    address = parse_address(text)
    host = address.host.removesuffix(HOLE)
    if host != address.host and is_known(host) and not host.endswith(("-", ".")):
        return Address(address.scheme, host, address.port, f"/{HOLE}{address.path}")
    is_relative = not address.scheme and is_known(address.host) and address.port is None
    return Address(path=f"/{text}") if is_relative and system.part_at(address, runner) is None else address


def _best(endpoints: RouteIndex, method: str, segments: list[str], has_unknown_prefix: bool) -> list[DrawnRoute]:
    """Pick the routes that best match a request: those of one path, and none if two paths tie."""
    scored: dict[DrawnRoute, tuple[int, bool]] = {}
    for endpoint in endpoints.candidates(segments, has_unknown_prefix):
        if method and endpoint.method not in (method, "ANY"):
            continue
        pattern = segments_of(endpoint.path)
        pattern = pattern[max(len(pattern) - len(segments), 0) :] if has_unknown_prefix else pattern
        if len(pattern) == len(segments):
            fits = [_fit(wanted, given) for wanted, given in zip(pattern, segments, strict=True)]
            shares_text = any(fit == 2 and "{" not in wanted for fit, wanted in zip(fits, pattern, strict=True))
            if all(fits) and (shares_text or not segments):
                scored[endpoint] = (sum(fits), endpoint.method == method)
    highest = max(scored.values(), default=None)
    best = [endpoint for endpoint, score in scored.items() if score == highest]
    return best if len({each.path for each in best}) == 1 else []


def _only(routes: list[DrawnRoute]) -> NodeId | None:
    return routes[0].id if len(routes) == 1 else None


def _fit(wanted: str, given: str) -> int:
    """Score a segment of a request's path against a route's: 2 if alike, 1 if it fills a parameter, 0 if neither."""
    if "{" in wanted:
        return 2 if "{" in given else 1
    return 2 if wanted.lower() == given.removesuffix(HOLE).lower() else 0
