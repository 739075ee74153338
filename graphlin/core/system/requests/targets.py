"""Decides where each request goes: by its host, by the route that its path fits, or by the variable that it names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.addresses import LOOPBACK, PLACEHOLDER, Address, parse_address, resolved_url
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.parts import Part
from graphlin.core.system.requests.findings import HeldUrl, HttpRequest, RegisteredBase, RequestFinding, UnknownRequests
from graphlin.core.system.requests.forms import is_link, is_tile_template, service_host
from graphlin.core.system.requests.servers import Servers, rank
from graphlin.core.system.requests.variables import UrlVariable, host_variable, hosts_by_word
from graphlin.core.system.route_index import DrawnRoute, segments_of
from graphlin.core.system.strings import HOLE, PartialString, is_known, name_stem, plain, setting_key, words_in
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Evidence, Kind, Relation
from graphlin.model.ids import NodeId

_API_PREFIX = re.compile(r"api|rest|v\d+|\{\}")
_HOSTED = frozenset({"app", "cloud", "demo", "try"})
"""Before the product's name, these give the host at which its makers run the product itself."""
_FILE = re.compile(r"\.[a-z]\w{1,4}$")


class _Sent(NamedTuple):
    """A request as one service sends it, with that service's settings filled in."""

    request: HttpRequest
    runner: Part
    address: Address
    evidence: tuple[Evidence, ...]
    variable: UrlVariable | None


def draw_requests(findings: Sequence[RequestFinding], system: SystemContext, drawing: Drawing) -> None:
    """Draw an edge for each request, once for every service that runs its code."""
    if not findings:
        return
    targets = _Targets(system, drawing)
    unplaced = [
        sent
        for request, runner in _with_runners(findings, system)
        if not targets.draw_placed(sent := targets.filled_in(request, runner))
    ]
    senders = {each.origin.path for each in findings if type(each) is UnknownRequests}
    unknown = (each.origin for each in findings if type(each) is UnknownRequests and each.may_be_to_own_server)
    sending = {runner for path in senders for runner in system.runners_of_file(path)}
    for held in (each for each in findings if type(each) is HeldUrl):
        for runner in (each for each in system.runners(held.origin) if each.is_drawn):
            is_server = held.is_api and runner in sending and runner.kind is Kind.SERVICE
            if is_server or not senders.isdisjoint(held.senders):
                targets.draw_held(held.origin, held.url, runner)
    for base in (each for each in findings if type(each) is RegisteredBase):
        for runner in system.runners_of_file(base.origin.path):
            targets.draw_held(base.origin, base.base, runner)
    for sent in sorted(unplaced, key=lambda each: each.variable.name if each.variable else ""):
        targets.draw_unplaced(sent)
    targets.finish()
    for origin in (each for each in unknown if each.path not in drawing.tooling):
        for runner in system.runners(origin):
            targets.draw_unknown(origin, runner)


def _with_runners(findings: Sequence[RequestFinding], system: SystemContext) -> Iterator[tuple[HttpRequest, Part]]:
    """Pair each request with every service that sends it, and add the base URL that the service registers for it."""
    bases = (each for each in findings if type(each) is RegisteredBase)
    registered = {(runner, each.client): each for each in bases for runner in system.runners_of_file(each.origin.path)}
    for request in (each for each in findings if type(each) is HttpRequest):
        for runner in (each for each in system.runners(request.origin) if each.is_drawn):
            is_shared = runner.folder not in ("", *folders_of(request.origin.path))
            if request.is_declared and is_shared and not system.membership.is_called_by(runner, request.origin.owner):
                continue
            if not plain(request.base) and (given := registered.get((runner, request.client))):
                origin = replace(request.origin, evidence=(*request.origin.evidence, *given.origin.evidence))
                yield replace(request, origin=origin, base=given.base), runner
            else:
                yield request, runner


class _Targets:
    """Draws requests, and remembers where they went, since that tells where the less clear ones go."""

    def __init__(self, system: SystemContext, drawing: Drawing) -> None:
        self._system, self._drawing = system, drawing
        self._servers = Servers(system, drawing.endpoints)
        self._product = {*words_in(system.product_name), setting_key(system.product_name)}
        self._reached: defaultdict[Part, Counter[Part]] = defaultdict(Counter)
        self._server = cache(lambda runner: self._servers.of(runner, self._reached[runner]))
        self._with_libraries = frozenset(drawing.vendor_callers)
        self._edges = defaultdict[tuple[Evidence, Part, Part], list[tuple[Origin, ReachedPart, NodeId | None]]](list)
        self._known_variables: dict[tuple[Part, str], Part] = {}
        """The server that a variable leads to, as shown by a request whose path fits one of its routes."""
        self._named: dict[str, str] = {}

    def filled_in(self, request: HttpRequest, runner: Part) -> _Sent:
        url, base = self._system.expand(request.url, runner), self._system.expand(request.base, runner)
        is_whole = "://" in url.text or not base.text
        text = (url.text if is_whole else f"{base.text.rstrip('/')}/{url.text.lstrip('/')}").partition("?")[0]
        if request.resolves_url and not is_whole and not base.text.endswith(HOLE):
            text = plain(resolved_url((base.text,), (url.text.partition("?")[0],)))
        evidence = url.evidence if is_whole else (*base.evidence, *url.evidence)
        address = _address(PLACEHOLDER.sub(HOLE, text) if "%" in text else text, runner, self._system)
        variable = host_variable(request.url if is_whole else request.base, self._product)
        return _Sent(request, runner, address, evidence, variable)

    def draw_placed(self, sent: _Sent) -> bool:
        """Draw a request whose host is known or whose path fits a route. Say whether that settles it."""
        system, (request, runner, address, _, _) = self._system, sent
        part = system.part_at(address, runner)
        if part is None and (outside := service_host(system.network.outside_host(address))):
            is_own = not self._product.isdisjoint(outside.split(".")) and not self._drawing.endpoints[runner]
            is_doubtful = request.is_guess and is_link(address) and not is_tile_template(address)
            if not (is_own and self._draw_by_path(sent)) and address.scheme and not is_doubtful:
                self._draw(sent, ReachedPart(system.external(outside, is_known(address.host) and not sent.evidence)))
            return True
        is_hidden = address.host in LOOPBACK or HOLE in address.host
        if part is None and is_hidden and (needed := system.needed_by_name(runner, (*request.base, *request.url))):
            self._draw_to(sent, needed)
        elif part is not None:
            self._draw_to(sent, ReachedPart(part))
        else:
            return self._draw_by_path(sent)
        return True

    def draw_held(self, origin: Origin, url: PartialString, runner: Part) -> None:
        """Draw an address that was not followed to a request, unless a request was seen to go there anyway."""
        sent = self.filled_in(HttpRequest(origin, "", url, is_guess=True), runner)
        host = service_host(self._system.network.outside_host(sent.address))
        first, second, *_ = f"{host}.".split(".")
        if not (host and runner.is_drawn) or (first in _HOSTED and second in self._product):
            return
        part = self._system.external(host)
        if part not in self._reached[runner] and (runner, part) not in self._drawing.connected:
            self.draw_placed(sent)

    def draw_unplaced(self, sent: _Sent) -> None:
        """Draw a request with no known host or route: to the sender's server, or to what its variable names."""
        request, runner, address, _, variable = sent
        segments, server = segments_of(address.path), self._server(runner)
        if variable is None:
            is_path = any(map(is_known, segments)) and not _FILE.search(segments[-1])
            is_local = not address.scheme or address.host in LOOPBACK or HOLE in address.host
            if server and runner.kind is Kind.CLIENT and is_path and is_local:
                self._draw(sent, server, self._loosely(server.part, sent))
        elif known := self._known_variables.get((runner, variable.name)):
            self._draw(sent, ReachedPart(known, doubtful=True), self._loosely(known, sent))
        elif not (variable.may_name_server and (server or self._drawing.endpoints[runner])):
            self._draw_variable(sent, variable)
        elif server and (runner.kind is Kind.CLIENT or variable.names_a_service):
            is_front = request.may_be_in_browser and server.part.folder != runner.folder
            if is_front or not self._drawing.endpoints[runner]:
                self._draw(sent, server, self._loosely(server.part, sent))

    def draw_unknown(self, origin: Origin, runner: Part) -> None:
        """Draw a client's request to its server, if none that could be read has led there."""
        server = self._server(runner) if runner.kind is Kind.CLIENT else None
        if server and not any(
            (runner, each) in self._drawing.connected for each in (server.part, *self._servers.with_routes)
        ):
            self._drawing.access(origin, runner, Relation.CALLS, server, doubtful=True)

    def _draw_variable(self, sent: _Sent, variable: UrlVariable) -> None:
        """Draw a request to the known service that its variable is named for, or else to a box named after that."""
        if self._is_drawn_already(variable, sent.runner):
            return
        known = self._system.rules.derived(hosts_by_word)
        host = known.get("".join(variable.words[:2])) or known.get(variable.service)
        # Beside a vendor's library, such a variable most likely gives that service another address.
        if not host and variable.names_a_service and sent.request.origin.path not in self._with_libraries:
            host = self._named.setdefault(variable.service, variable.name)
        if host:
            self._draw(sent, ReachedPart(self._system.external(host), doubtful=True))

    def _draw_by_path(self, sent: _Sent) -> bool:
        """Draw a request to the one server that has a route for its path, if there is one."""
        request, runner, address, _, _ = sent
        endpoints, segments = self._drawing.endpoints, segments_of(address.path)
        if not any(map(is_known, segments)):
            return False
        is_open = HOLE in address.host and not address.scheme
        fitting = _non_empty(
            {it: endpoints[it].best(request.method, segments, is_open) for it in self._servers.with_routes}
        )
        evidence: tuple[Evidence, ...] = ()
        if not fitting and request.is_guess and request.may_be_in_browser and not (address.host or runner.is_worker):
            # A front end's client may add a prefix out of sight.
            others = (each for each in self._servers.with_routes if each is not runner)
            fitting = _non_empty({each: endpoints[each].best(request.method, segments, True) for each in others})
        if not fitting and not address.host and segments[1:]:  # A proxy commonly strips the prefix that it routes by.
            behind = (each for each in self._servers.behind_proxy if each is not runner)
            fitting = _non_empty({each: endpoints[each].best(request.method, segments[1:], False) for each in behind})
            evidence = tuple(item for server in fitting for item in self._servers.behind_proxy[server])
        given = self._servers.given_to(runner)
        is_browser = request.may_be_in_browser and (not address.host or not endpoints[runner])
        servers = [runner] if is_browser and runner in fitting else [each for each in fitting if each in given]
        servers = servers or [each for each in fitting if each is not runner]
        if sent.variable and len(likely := servers or [*fitting]) == 1:
            self._known_variables[runner, sent.variable.name] = likely[0]
        if len({each.folder for each in servers}) == 1 and (len(servers) == 1 or runner.kind is Kind.CLIENT):
            server = min(servers, key=rank)
            is_plain = is_browser or server in given or address.host in LOOPBACK
            self._draw(sent, ReachedPart(server, evidence, doubtful=not is_plain), fitting[server])
            return True
        return runner in fitting

    def _draw_to(self, sent: _Sent, reached: ReachedPart) -> None:
        if sent.request.may_be_in_browser and (behind := self._behind_proxy(reached.part, sent)):
            reached = ReachedPart(behind.part, (*reached.evidence, *behind.evidence), reached.doubtful)
            self._draw(sent, reached, self._loosely(behind.part, sent))
            return
        routes = self._drawing.endpoints[reached.part].best(sent.request.method, segments_of(sent.address.path), False)
        self._draw(
            sent, reached, routes or (self._loosely(reached.part, sent) if sent.runner.kind is Kind.CLIENT else [])
        )

    def _behind_proxy(self, proxy: Part, sent: _Sent) -> ReachedPart | None:
        """The server to which a plain reverse proxy passes a request: the only one, or the one with a route for it."""
        endpoints = self._drawing.endpoints
        behind = {it.part: it for each, it in self._servers.proxied if each is proxy and it.part is not sent.runner}
        servers = [] if endpoints[proxy] else [each for each in behind if endpoints[each]]
        servers = [each for each in servers if self._loosely(each, sent)] if len(servers) > 1 else servers
        return behind[servers[0]] if len(servers) == 1 else None

    def _draw(self, sent: _Sent, reached: ReachedPart, routes: Sequence[DrawnRoute] = ()) -> None:
        request, runner = sent.request, sent.runner
        self._reached[runner][reached.part] += 1
        reached = ReachedPart(reached.part, (*sent.evidence, *reached.evidence), reached.doubtful or request.is_guess)
        route = routes[0].id if len(routes) == 1 else None
        self._edges[request.origin.evidence[0], runner, reached.part].append((request.origin, reached, route))

    def finish(self) -> None:
        """Add the edges to the drawing. Where one form of a call's address fits a route, the others are left out."""
        for (_, runner, _), edges in self._edges.items():
            for origin, reached, route in [each for each in edges if each[2]] or edges:
                self._drawing.access(origin, runner, Relation.CALLS, reached, route)

    def _loosely(self, server: Part, sent: _Sent) -> list[DrawnRoute]:
        """The routes that fit a path if the client adds a prefix out of sight, or the server does."""
        routes, method, segments = self._drawing.endpoints[server], sent.request.method, segments_of(sent.address.path)
        found = routes.best(method, segments, True) if segments else []
        while not found and segments[1:] and _API_PREFIX.fullmatch(segments[0]):
            segments = segments[1:]
            found = routes.best(method, segments, False)
        return found

    def _is_drawn_already(self, variable: UrlVariable, runner: Part) -> bool:
        """Whether a variable is named for a part or for an outside host that is reached, and so needs no box."""
        names = {name_stem(each) for part in self._system.parts for each in (part.name, part.technology, *part.hosts)}
        reached = (*self._reached[runner], *(part for user, part in self._drawing.connected if user is runner))
        names.update(label for part in reached for label in part.name.split(".")[:-1])
        stems = {name_stem("".join(variable.words)), name_stem(variable.service)}
        return not variable.may_name_server and not names.isdisjoint(stems)


def _non_empty(routes: Mapping[Part, list[DrawnRoute]]) -> dict[Part, list[DrawnRoute]]:
    return {server: found for server, found in routes.items() if found}


def _address(text: str, runner: Part, system: SystemContext) -> Address:
    """Parse a request's URL, which may be relative. Unknown text after a host (`http://api{}`) is read as a path."""
    address = parse_address(text)
    host = address.host.removesuffix(HOLE)
    if host != address.host and is_known(host) and not host.endswith(("-", ".")):
        return Address(address.scheme, host, address.port, f"/{HOLE}{address.path}")
    is_relative = not address.scheme and is_known(address.host) and address.port is None
    return Address(path=f"/{text}") if is_relative and system.part_at(address, runner) is None else address
