"""Tells which of the product's services a client talks to, where a request's address does not say."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from graphlin.core.system.membership import may_serve
from graphlin.core.system.parts import Part
from graphlin.core.system.proxied import proxied
from graphlin.core.system.requests.names import UrlVariable
from graphlin.core.system.requests.sent import SentRequest
from graphlin.core.system.route_index import DrawnRoute, RouteIndex
from graphlin.core.system.strings import HOLE, name_stem
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Evidence, Kind

_API_PREFIX = re.compile(r"api|rest|v\d+|\{\}")
_FAR_MORE = 3
"""A server with this many times the requests or routes of any other is the main one."""


class Servers:
    """The services that may answer the requests of the product's own code."""

    def __init__(self, system: SystemContext, endpoints: Mapping[Part, RouteIndex]) -> None:
        self._system, self._endpoints = system, endpoints
        self._given: dict[Part, set[Part]] = {}
        self._proxied = list(proxied(system))
        serving = [part for part in system.parts if endpoints[part]]
        homes = {part.folder for part in serving if not part.for_development}
        # A program that is built on a server's code, as its benchmark is, has all its routes and serves none.
        self.with_routes = [part for part in serving if homes.isdisjoint(part.libraries) and not part.for_development]
        self.with_routes = self.with_routes or serving

    def of(self, runner: Part, reached: Counter[Part]) -> ReachedPart | None:
        """The server of a client: the one that its other requests or its settings lead to, or else the main one."""
        endpoints = self._endpoints
        own = [
            each for each in self.with_routes or self._system.parts if each.folder is not None and each is not runner
        ]
        own = [each for each in own if each.kind is Kind.SERVICE and may_serve(each, self._system.rules)]
        behind = {found.part: found.evidence for proxy, found in self._proxied if proxy is runner}
        sizes = Counter({each: len(endpoints[each]) or bool(each.ports) for each in own})
        for weights in (reached, Counter([*behind]), Counter(self.given_to(runner)), sizes):
            ranked = sorted(own, key=lambda each: (-weights[each], rank(each)))
            rivals = [weights[each] for each in ranked if each.folder != ranked[0].folder]
            if ranked and weights[ranked[0]] > _FAR_MORE * max(rivals, default=0):
                return ReachedPart(ranked[0], behind.get(ranked[0], ()), doubtful=ranked[0] not in behind)
        return None

    def named_by(self, variable: UrlVariable, runner: Part) -> Part | None:
        """The other server of the product that a variable such as `SEARCH_BASE_URL` is named after."""
        wanted = name_stem("".join(variable.words)) if variable.names_a_service else ""
        others = (each for each in self.with_routes if each.folder != runner.folder)
        return min((each for each in others if name_stem(each.name) == wanted), key=rank, default=None)

    def fitting(self, sent: SentRequest) -> tuple[dict[Part, list[DrawnRoute]], tuple[Evidence, ...]]:
        """The servers with routes for a request's path, and the lines of any proxy that must pass it on."""
        request, runner, address, _, _ = sent

        def among(servers: Iterable[Part], segments: list[str], is_open: bool) -> dict[Part, list[DrawnRoute]]:
            return {
                it: found for it in servers if (found := self._endpoints[it].best(request.method, segments, is_open))
            }

        found = among(self.with_routes, sent.segments, HOLE in address.host and not address.scheme)
        if found or address.host:
            return found, ()
        others = [each for each in self.with_routes if each is not runner]
        if request.is_guess and not runner.is_worker and (request.may_be_in_browser or not self._endpoints[runner]):
            found = among(others, sent.segments, True)  # A front end's or a tool's client may add a prefix unseen.
        if found or not sent.segments[1:]:
            return found, ()
        behind = {it.part: it.evidence for _, it in self._proxied if it.part is not runner}
        found = among(behind, sent.segments[1:], False)  # A proxy commonly strips the prefix that it routes by.
        return found, tuple(item for server in found for item in behind[server])

    def loosely(self, server: Part, sent: SentRequest) -> list[DrawnRoute]:
        """The routes that fit a path if the client adds a prefix out of sight, or the server does."""
        routes, method, segments = self._endpoints[server], sent.request.method, sent.segments
        found = routes.best(method, segments, True) if segments else []
        while not found and segments[1:] and _API_PREFIX.fullmatch(segments[0]):
            segments = segments[1:]
            found = routes.best(method, segments, False)
        return found

    def behind(self, proxy: Part, sent: SentRequest) -> ReachedPart | None:
        """The server to which a plain reverse proxy passes a request: the only one, or the one with a route for it."""
        behind = {it.part: it for each, it in self._proxied if each is proxy and it.part is not sent.runner}
        servers = [] if self._endpoints[proxy] else [each for each in behind if self._endpoints[each]]
        servers = [each for each in servers if self.loosely(each, sent)] if len(servers) > 1 else servers
        return behind[servers[0]] if len(servers) == 1 else None

    def given_to(self, runner: Part) -> set[Part]:
        if runner not in self._given:
            self._given[runner] = {found.part for found in self._system.given(runner)}
        return self._given[runner]


def rank(server: Part) -> tuple[bool, ...]:
    """Orders the services that share one code base, with the one that answers requests first."""
    return server.for_development, server.doubtful, server.is_worker, not server.ports
