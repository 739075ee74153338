"""Tells which of the product's services a client talks to, where a request's address does not say."""

from collections import Counter
from collections.abc import Mapping

from graphlin.core.system.membership import may_serve
from graphlin.core.system.parts import Part
from graphlin.core.system.proxied import proxied
from graphlin.core.system.route_index import RouteIndex
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Kind

_FAR_MORE = 3
"""A server with this many times the requests or routes of any other is the main one."""


class Servers:
    """The services that may answer the requests of the product's own code."""

    def __init__(self, system: SystemContext, endpoints: Mapping[Part, RouteIndex]) -> None:
        self._system, self._endpoints = system, endpoints
        self._given: dict[Part, set[Part]] = {}
        self.proxied = list(proxied(system))
        self.behind_proxy = {found.part: found.evidence for _, found in self.proxied}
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
        behind = {found.part: found.evidence for proxy, found in self.proxied if proxy is runner}
        sizes = Counter({each: len(endpoints[each]) or bool(each.ports) for each in own})
        for weights in (reached, Counter([*behind]), Counter(self.given_to(runner)), sizes):
            ranked = sorted(own, key=lambda each: (-weights[each], rank(each)))
            rivals = [weights[each] for each in ranked if each.folder != ranked[0].folder]
            if ranked and weights[ranked[0]] > _FAR_MORE * max(rivals, default=0):
                return ReachedPart(ranked[0], behind.get(ranked[0], ()), doubtful=ranked[0] not in behind)
        return None

    def given_to(self, runner: Part) -> set[Part]:
        if runner not in self._given:
            self._given[runner] = {found.part for found in self._system.given(runner)}
        return self._given[runner]


def rank(server: Part) -> tuple[bool, ...]:
    """Orders the services that share one code base, with the one that answers requests first."""
    return server.for_development, server.doubtful, server.is_worker, not server.ports
