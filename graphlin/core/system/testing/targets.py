"""Draws the edges from tests to the routes, pages, commands and handlers that they run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from posixpath import commonpath
from typing import Any, TypeVar

from graphlin.core.system.dispatch.findings import SentMessage
from graphlin.core.system.dispatch.matching import HandlerIndex
from graphlin.core.system.drawing import DrawnEntry
from graphlin.core.system.route_index import DrawnRoute, RouteIndex, segments_of
from graphlin.core.system.strings import HOLE
from graphlin.core.system.testing.finding import NAMED, FindingInTest, RunByTest
from graphlin.model.graph import DISPATCHED, Claims, Classification, Edge, Evidence, Kind, Relation
from graphlin.model.ids import NodeId, edge_id

T = TypeVar("T")
_NAME_SEPARATOR = re.compile("[:.]")


class EntryMatcher:
    """Finds the entry points that a test's request or command line runs."""

    def __init__(
        self, entries: Mapping[NodeId, DrawnEntry], route_names: Mapping[NodeId, set[tuple[str, ...]]]
    ) -> None:
        self.given = entries, route_names
        self._entries = entries
        self._routes, self._pages = RouteIndex(), RouteIndex()
        self._named: defaultdict[str, list[tuple[set[str], DrawnRoute]]] = defaultdict(list)
        self._commands = {id: entry.name.split()[1:] for id, entry in entries.items() if entry.kind is Kind.COMMAND}
        self._requested = cache(self._find_requested)
        for id, entry in entries.items():
            if entry.kind is Kind.PAGE:
                self._pages.add(DrawnRoute(id, "GET", entry.name))
            elif entry.kind is Kind.ROUTE:
                method, _, path = entry.name.partition(" ")
                self._routes.add(route := DrawnRoute(id, method, path))
                for name, *namespaces in sorted(route_names.get(id, ())):
                    self._named[name].append(({*namespaces}, route))

    def claims(self, path: str, findings: Iterable[FindingInTest], handlers: HandlerIndex) -> Claims:
        """The edges of one file's findings. They are tentative where a finding fits several entry points alike."""
        cited: defaultdict[tuple[NodeId, NodeId], dict[Evidence, None]] = defaultdict(dict)
        sure = set[tuple[NodeId, NodeId]]()
        for each in findings:
            if isinstance(each, SentMessage):
                nearest: Sequence[NodeId] = [
                    it.function for it, is_doubtful in handlers.hearing(each) if not is_doubtful
                ]
            elif isinstance(each, RunByTest):
                nearest = self._nearest(path, self._run(each.words))
            else:
                nearest = self._nearest(
                    path, self._requested(each.method, each.path, each.opens_page, each.may_lack_prefix)
                )
            for id in nearest:
                cited[each.origin.owner, id].update(dict.fromkeys(each.origin.evidence))
                sure.update([(each.origin.owner, id)] if len(nearest) == 1 or type(each) is SentMessage else ())
        edges = (
            Edge(
                edge_id(source, Relation.CALLS, target),
                source,
                target,
                Relation.CALLS,
                tuple(evidence),
                classification=Classification.ACCEPTED if (source, target) in sure else Classification.TENTATIVE,
                details={} if target in self._entries else DISPATCHED,
            )
            for (source, target), evidence in cited.items()
        )
        return Claims((), tuple(edges))

    def _nearest(self, path: str, ids: Sequence[NodeId]) -> Sequence[NodeId]:
        """Of several services' entry points with one name, those whose files lie nearest to the test's."""
        if len(ids) == len({self._entries[id].name for id in ids}):
            return ids
        return _best({id: len(commonpath([path, self._entries[id].path])) for id in ids})

    def _run(self, words: Sequence[str]) -> Sequence[NodeId]:
        """The commands with which a command line begins. A test may start it below the program, at a group."""
        scores = {
            id: (len(own) - skipped, -skipped)
            for id, own in self._commands.items()
            for skipped in reversed(range(len(own)))
            if own[skipped:] == list(words[: len(own) - skipped])
        }
        return _best(scores)

    def _find_requested(self, method: str, path: str, opens_page: bool, may_lack_prefix: bool) -> Sequence[NodeId]:
        if named := NAMED.match(path):
            name, *namespaces = reversed(_NAME_SEPARATOR.split(named[1]))
            # Django's names may hold dots, which in Flask's set a blueprint apart.
            whole, *outer = reversed(named[1].split(":"))
            routes, rest = self._known_as(whole, outer) or self._known_as(name, namespaces), path[named.end() :]
            if rest.strip(HOLE):
                paths = dict.fromkeys(each.path + rest for each in routes)
                return [id for each in paths for id in self._requested(method, each, opens_page, False)]
            exact = [each.id for each in routes if method in ("", each.method)]
            return exact or [each.id for each in routes if each.method == "ANY"]
        indexes = (self._pages, self._routes) if opens_page else (self._routes,)
        segments, prefixes = segments_of(path), (False, True) if may_lack_prefix else (False,)
        found = next(filter(None, (it.fitting(method, segments, each) for each in prefixes for it in indexes)), [])
        if not found and path.endswith(f"/{HOLE}") and len(segments) > 1:  # That may be a query string.
            return self._requested(method, path.removesuffix(HOLE), opens_page, may_lack_prefix)
        return _best({each.id: each.path.endswith("/") == path.endswith("/") for each in found})

    def _known_as(self, name: str, namespaces: Sequence[str]) -> list[DrawnRoute]:
        """The routes of this name that lie in these namespaces, and in the fewest others."""
        return _best({route: -len(own) for own, route in self._named.get(name, ()) if own.issuperset(namespaces)})


def _best(scores: Mapping[T, Any]) -> list[T]:
    highest = max(scores.values(), default=None)
    return [each for each, score in scores.items() if score == highest]
