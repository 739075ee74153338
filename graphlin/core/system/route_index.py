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

    def candidates(self, segments: Sequence[str], has_unknown_prefix: bool) -> list[DrawnRoute]:
        """The routes with the same text as these segments or a parameter in each place."""
        levels = [self]
        for segment in reversed(segments):
            keys = dict.fromkeys((segment.removesuffix(HOLE).lower(), HOLE))
            levels = [level._by_segment[key] for level in levels for key in keys if key in level._by_segment]
        return [route for level in levels for route in (level._routes if has_unknown_prefix else level._complete)]


def segments_of(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment and segment != "."]
