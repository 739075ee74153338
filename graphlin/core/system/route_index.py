"""An index of one service's routes, which finds those that a request's path may fit without trying them all."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from graphlin.core.system.strings import HOLE
from graphlin.model.ids import NodeId


class DrawnRoute(NamedTuple):
    """An HTTP route that is already on the map, kept so that outgoing requests can be matched to it."""

    id: NodeId
    method: str
    path: str


class RouteIndex:
    """A tree of routes by their paths' segments. The last segment comes first, since a prefix may be unknown."""

    def __init__(self) -> None:
        self._routes: list[DrawnRoute] = []
        self._by_segment: defaultdict[str, RouteIndex] = defaultdict(RouteIndex)
        self._complete: list[DrawnRoute] = []
        """The routes whose paths have no further segment."""

    def __len__(self) -> int:
        return len(self._routes)

    def add(self, route: DrawnRoute) -> None:
        level = self
        for segment in reversed(segments_of(route.path)):
            level._routes.append(route)
            level = level._by_segment[HOLE if "{" in segment else segment.lower()]
        level._routes.append(route)
        level._complete.append(route)

    def best(self, method: str, segments: list[str], has_unknown_prefix: bool) -> list[DrawnRoute]:
        """Pick the routes that best match a request: those of one path, and none if two paths tie."""
        best = self.fitting(method, segments, has_unknown_prefix)
        return best if len({each.path for each in best}) == 1 else []

    def fitting(self, method: str, segments: list[str], has_unknown_prefix: bool) -> list[DrawnRoute]:
        """List the routes that match a request no worse than any other does."""
        scored: dict[DrawnRoute, tuple[int, bool]] = {}
        for endpoint in self._candidates(segments, has_unknown_prefix):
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
        return [endpoint for endpoint, score in scored.items() if score == highest]

    def _candidates(self, segments: Sequence[str], has_unknown_prefix: bool) -> list[DrawnRoute]:
        """The routes with the same text as these segments or a parameter in each place."""
        levels = [self]
        for segment in reversed(segments):
            keys = dict.fromkeys((segment.removesuffix(HOLE).lower(), HOLE))
            levels = [level._by_segment[key] for level in levels for key in keys if key in level._by_segment]
        return [route for level in levels for route in (level._routes if has_unknown_prefix else level._complete)]


def segments_of(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment and segment != "."]


def _fit(wanted: str, given: str) -> int:
    """Score a segment of a request's path against a route's: 2 if alike, 1 if it fills a parameter, 0 if neither."""
    if "{" in wanted:
        return 2 if "{" in given else 1
    return 2 if wanted.lower() == given.removesuffix(HOLE).lower() else 0
