"""Decides where each request goes: by its host, by the route that its path fits, or by the names around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from graphlin.core.link.nodes import folders_of
from graphlin.core.system.addresses import LOOPBACK, domain_of
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Origin
from graphlin.core.system.parts import Part
from graphlin.core.system.requests.findings import HeldUrl, HttpRequest, RegisteredBase, RequestFinding
from graphlin.core.system.requests.forms import is_for_testing, is_link, is_tile_template
from graphlin.core.system.requests.outside import OutsideServices
from graphlin.core.system.requests.sent import SentRequest, as_sent
from graphlin.core.system.requests.servers import Servers, rank
from graphlin.core.system.route_index import DrawnRoute
from graphlin.core.system.strings import HOLE, plain
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Evidence, Kind, Relation
from graphlin.model.ids import NodeId

_FILE = re.compile(r"\.[a-z]\w{1,4}$")


def draw_requests(findings: Sequence[RequestFinding], system: SystemContext, drawing: Drawing) -> None:
    """Draw an edge for each request, once for every service that runs its code. The surest are drawn first."""
    if not findings:
        return
    targets = _Targets(system, drawing)
    requests = sorted(_requests(findings, system), key=lambda each: is_for_testing(each.address.host))
    targets.find_own_hosts(requests)
    unplaced = [each for each in requests if not targets.draw_placed(each)]
    for held in _held(findings, system):
        targets.draw_held(held)
    for sent in sorted(unplaced, key=lambda each: (not each.variable, each.variable.name if each.variable else "")):
        targets.draw_unplaced(sent)
    targets.finish()
    for sent in unplaced:
        targets.draw_unknown(sent)


def _requests(findings: Sequence[RequestFinding], system: SystemContext) -> Iterator[SentRequest]:
    """Each request as every service sends it, with the base URL that the service registers for it."""
    bases = (each for each in findings if type(each) is RegisteredBase)
    registered = {(runner, each.client): each for each in bases for runner in system.runners_of_file(each.origin.path)}
    for request in (each for each in findings if type(each) is HttpRequest):
        for runner in (each for each in system.runners(request.origin) if each.is_drawn):
            is_shared = runner.folder not in ("", *folders_of(request.origin.path))
            if request.is_declared and is_shared and not system.membership.is_called_by(runner, request.origin.owner):
                continue
            if not plain(request.base) and (given := registered.get((runner, request.client))):
                origin = replace(request.origin, evidence=(*request.origin.evidence, *given.origin.evidence))
                yield as_sent(replace(request, origin=origin, base=given.base), runner, system)
            else:
                yield as_sent(request, runner, system)


def _held(findings: Sequence[RequestFinding], system: SystemContext) -> Iterator[SentRequest]:
    """The addresses that were not followed to a request, for each service that may well send one there."""
    senders = {each.origin.path for each in findings if type(each) is HttpRequest and not each.has_host}
    servers = {runner for path in senders for runner in system.runners_of_file(path) if runner.kind is Kind.SERVICE}
    for each in findings:
        if type(each) is HeldUrl:
            is_sent, url = not senders.isdisjoint(each.senders), each.url
            runners = [it for it in system.runners(each.origin) if is_sent or (each.is_api and it in servers)]
        elif type(each) is RegisteredBase:
            runners, url = [*system.runners_of_file(each.origin.path)], each.base
        else:
            continue
        request = HttpRequest(each.origin, "", url, is_guess=True)
        yield from (as_sent(request, runner, system) for runner in runners if runner.is_drawn)


class _Targets:
    """Draws requests, and remembers where they went, since that tells where the less clear ones go."""

    def __init__(self, system: SystemContext, drawing: Drawing) -> None:
        self._system, self._drawing = system, drawing
        self._servers, self._outside = Servers(system, drawing.endpoints), OutsideServices(system, drawing)
        self._reached: defaultdict[Part, Counter[Part]] = defaultdict(Counter)
        self._server = cache(lambda runner: self._servers.of(runner, self._reached[runner]))
        self._edges = defaultdict[tuple[Evidence, Part, Part], list[tuple[Origin, ReachedPart, NodeId | None]]](list)
        self._leads_to: dict[tuple[Part, str], Part] = {}
        """The server behind a variable, as shown by a request whose path fits one of its routes."""
        self._own_hosts: dict[str, Part] = {}
        self._own_clients: set[str] = set()
        """The files with a request that fits one of the product's routes."""

    def find_own_hosts(self, requests: Sequence[SentRequest]) -> None:
        """Note the public hosts by which an app or a command-line tool reaches the product's own server."""
        for sent in (each for each in requests if each.has_path and not self._drawing.endpoints[each.runner]):
            if domain_of(sent.address.host).partition(".")[0] in self._system.product_words:
                fitting = [each for each in self._servers.with_routes if self._servers.loosely(each, sent)]
                if len({each.folder for each in fitting}) == 1:
                    self._own_hosts[sent.address.host] = min(fitting, key=rank)

    def draw_placed(self, sent: SentRequest) -> bool:
        """Draw a request whose host is known or whose path fits a route. Say whether that settles it."""
        system, (request, runner, address, _, _) = self._system, sent
        is_hidden = address.host in LOOPBACK or HOLE in address.host
        if part := system.part_at(address, runner):
            self._draw_to(sent, ReachedPart(part))
        elif self._outside.is_own_default(sent) and self._servers.loosely(runner, sent):
            self._own_clients.add(request.origin.path)
        elif self._outside.host_of(sent):
            is_shown = request.is_guess and is_link(address) and not is_tile_template(address)
            if named := self._outside.own_server_at(address.host, self._servers.with_routes):
                if named.folder != runner.folder and not is_shown:
                    self._draw_loosely(sent, ReachedPart(named, doubtful=True))
            elif not self._drawing.endpoints[runner] and (own := self._own_hosts.get(address.host)):
                self._draw_loosely(sent, ReachedPart(own, doubtful=True))
            elif address.scheme and not is_shown and (outside := self._outside.at_host(sent)):
                self._draw(sent, ReachedPart(outside))
        elif is_hidden and (needed := system.needed_by_name(runner, (*request.base, *request.url))):
            self._draw_to(sent, needed)
        elif sent.has_path and self._draw_by_path(sent):
            self._own_clients.add(request.origin.path)
        else:
            return False
        return True

    def draw_held(self, held: SentRequest) -> None:
        if self._outside.is_new(held):
            self.draw_placed(held)

    def draw_unplaced(self, sent: SentRequest) -> None:
        """Draw a request with no known host or route: to the sender's server, or to the service it is named for."""
        request, runner, address, _, variable = sent
        endpoints, outside = self._drawing.endpoints, None
        if variable is None:
            is_local = not address.scheme or address.host in LOOPBACK or HOLE in address.host
            is_own_api = request.origin.path in self._own_clients or not (endpoints[runner] or runner.is_worker)
            outside = self._outside.by_names(sent, is_own_api)
            is_path = sent.has_path and not _FILE.search(sent.segments[-1])
            if not outside and is_path and is_local and runner.kind is Kind.CLIENT and (server := self._server(runner)):
                self._draw_loosely(sent, server)
        elif known := self._leads_to.get((runner, variable.name)):
            self._draw_loosely(sent, ReachedPart(known, doubtful=True))
        elif named := self._servers.named_by(variable, runner):
            self._draw_loosely(sent, ReachedPart(named, doubtful=True))
        elif not (variable.may_name_server and (self._server(runner) or endpoints[runner])):
            outside = self._outside.by_variable(sent, variable)
        elif (server := self._server(runner)) and (runner.kind is Kind.CLIENT or variable.names_a_service):
            if (request.may_be_in_browser and server.part.folder != runner.folder) or not endpoints[runner]:
                self._draw_loosely(sent, server)
        elif runner.kind is Kind.SERVICE:
            outside = self._outside.by_names(sent, is_own_api=True)
        if outside:
            self._draw(sent, ReachedPart(outside, doubtful=True))

    def draw_unknown(self, sent: SentRequest) -> None:
        """Draw a client's request with no known address to its server, if none that could be read has led there."""
        request, runner, drawing = sent.request, sent.runner, self._drawing
        is_unknown = request.may_be_in_browser and request.url == (HOLE,) and not request.base
        if not is_unknown or runner.kind is not Kind.CLIENT or request.origin.path in drawing.tooling:
            return
        if (server := self._server(runner)) and not any(
            (runner, each) in drawing.connected for each in (server.part, *self._servers.with_routes)
        ):
            drawing.access(request.origin, runner, Relation.CALLS, server, doubtful=True)

    def finish(self) -> None:
        """Add the edges to the drawing. Where one form of a call's address fits a route, the others are left out."""
        for (_, runner, _), edges in self._edges.items():
            for origin, reached, route in [each for each in edges if each[2]] or edges:
                self._drawing.access(origin, runner, Relation.CALLS, reached, route)

    def _draw_by_path(self, sent: SentRequest) -> bool:
        """Draw a request to the one server that has a route for its path, if there is one."""
        request, runner, address, _, _ = sent
        fitting, evidence = self._servers.fitting(sent)
        given = self._servers.given_to(runner)
        is_browser = request.may_be_in_browser and (not address.host or not self._drawing.endpoints[runner])
        servers = [runner] if is_browser and runner in fitting else [each for each in fitting if each in given]
        servers = servers or [each for each in fitting if each is not runner]
        if sent.variable and len(likely := servers or [*fitting]) == 1:
            self._leads_to[runner, sent.variable.name] = likely[0]
        if len({each.folder for each in servers}) == 1 and (len(servers) == 1 or runner.kind is Kind.CLIENT):
            server = min(servers, key=rank)
            is_plain = is_browser or server in given or address.host in LOOPBACK
            self._draw(sent, ReachedPart(server, evidence, doubtful=not is_plain), fitting[server])
            return True
        return runner in fitting

    def _draw_to(self, sent: SentRequest, reached: ReachedPart) -> None:
        if sent.request.may_be_in_browser and (behind := self._servers.behind(reached.part, sent)):
            self._draw_loosely(sent, ReachedPart(behind.part, (*reached.evidence, *behind.evidence), reached.doubtful))
        elif routes := self._drawing.endpoints[reached.part].best(sent.request.method, sent.segments, False):
            self._draw(sent, reached, routes)
        elif sent.runner.kind is Kind.CLIENT:
            self._draw_loosely(sent, reached)
        else:
            self._draw(sent, reached)

    def _draw_loosely(self, sent: SentRequest, server: ReachedPart) -> None:
        self._draw(sent, server, self._servers.loosely(server.part, sent))

    def _draw(self, sent: SentRequest, reached: ReachedPart, routes: Sequence[DrawnRoute] = ()) -> None:
        request, runner = sent.request, sent.runner
        self._reached[runner][reached.part] += 1
        reached = ReachedPart(reached.part, (*sent.evidence, *reached.evidence), reached.doubtful or request.is_guess)
        route = routes[0].id if len(routes) == 1 else None
        self._edges[request.origin.evidence[0], runner, reached.part].append((request.origin, reached, route))
