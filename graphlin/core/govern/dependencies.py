"""Tells which edges are dependencies that the architecture rules should count, and of which sort."""

from collections.abc import Collection
from functools import cache

from graphlin.core.govern.rules import EdgeSort
from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.traversal import reachable
from graphlin.model.graph import (
    DEFINITION_KINDS,
    Edge,
    Kind,
    Node,
    Relation,
    author_of,
    is_anonymous,
    is_callback,
    is_dispatched,
    is_method_of,
    is_type_only,
)
from graphlin.model.ids import NodeId, edge_id

REQUESTED_KINDS = (Kind.ROUTE, Kind.PAGE, Kind.COMMAND)
"""The entry points that code reaches from outside their process. An edge to one is of the sort `network`."""
_NAMING_NEEDS_AN_IMPORT = frozenset({"python", "javascript", "typescript"})


def is_mention(edge: Edge) -> bool:
    """Whether an edge is a use of a function, class or constant that does not call it."""
    return edge.relation is Relation.DEPENDS_ON and edge.target.partition(":")[0] in DEFINITION_KINDS


class Dependencies:
    """Judges the edges of one graph, whatever layers they join."""

    def __init__(self, index: RevisionIndex) -> None:
        self._index = index
        self._visible_from = cache(
            lambda module, with_types: set(reachable(module, lambda id: self._imports(id, with_types)))
        )

    def includes(self, edge: Edge, ignored: Collection[EdgeSort]) -> bool:
        """Whether an edge's source depends on its target, in a way that is not of the `ignored` sorts."""
        # Rules judge the files, so that a check gives the same verdict on every machine.
        if author_of(edge) or self._index.is_sent_by_test(edge):
            return False
        if self._is_unknown_to_source(edge) or is_callback(edge) or is_dispatched(edge) or is_method_of(edge):
            return False
        if EdgeSort.NETWORK in ignored and edge.target.partition(":")[0] in REQUESTED_KINDS:
            return False
        with_types = EdgeSort.TYPES not in ignored
        return (with_types or not self._is_for_types(edge)) and not self._is_injected(edge, with_types)

    def import_behind(self, edge: Edge) -> Edge | None:
        """The import by which the file of an edge's source names the file, or else the package, of its target."""
        home, away = self.module_of(edge.source), self.module_of(edge.target)
        if home is None or away is None:
            return None
        ids = (edge_id(home.id, Relation.DEPENDS_ON, each) for each in (away.id, away.parent) if each)
        return next(filter(None, map(self._index.graph.edge, ids)), None)

    def module_of(self, id: NodeId) -> Node | None:
        return next((node for node in self._index.lineage(id) if node.kind is Kind.MODULE), None)

    def _is_unknown_to_source(self, edge: Edge) -> bool:
        """Whether the source's file never names the target: Go's interface, or a trait or handler added elsewhere."""
        if edge.relation is not Relation.EXTENDS and edge.source.partition(":")[0] not in REQUESTED_KINDS:
            return False
        source, target = map(self._index.node, (edge.source, edge.target))
        places = {item.path for item in edge.evidence}
        return is_type_only(edge) or bool(source and target and places == {target.path} - {source.path})

    def _is_for_types(self, edge: Edge) -> bool:
        """Whether an edge rests on types alone, as `implements` does, or a call on a value whose type was imported."""
        if is_type_only(edge):
            return True
        target = self._index.node(edge.target)
        if target is None or target.kind not in DEFINITION_KINDS:
            return False
        if statement := self.import_behind(edge):
            return is_type_only(statement)
        return edge.relation is Relation.EXTENDS and self._needs_import(edge) and not self._is_visible(edge, False)

    def _is_injected(self, edge: Edge, with_types: bool) -> bool:
        """Whether the target was handed to the source, whose file does not import it, even indirectly."""
        target = self._index.node(edge.target)
        if target is None or target.kind not in DEFINITION_KINDS or edge.relation is Relation.EXTENDS:
            return False
        if self._is_visible(edge, with_types):
            return False
        return self._needs_import(edge) or (edge.relation is Relation.CALLS and self._is_passed_around(target))

    def _is_visible(self, edge: Edge, with_types: bool) -> bool:
        home, away = self.module_of(edge.source), self.module_of(edge.target)
        return not (home and away and self._visible_from(home.id, with_types).isdisjoint((away.id, away.parent)))

    def _needs_import(self, edge: Edge) -> bool:
        home = self.module_of(edge.source)
        return home is not None and home.details.get("language") in _NAMING_NEEDS_AN_IMPORT

    def _imports(self, module: NodeId, with_types: bool) -> list[NodeId]:
        edges = (edge for edge in self._index.graph.edges_from(module) if edge.relation is Relation.DEPENDS_ON)
        return [edge.target for edge in edges if not is_mention(edge) and (with_types or not is_type_only(edge))]

    def _is_passed_around(self, function: Node) -> bool:
        mentions = map(is_mention, self._index.graph.edges_to(function.id))
        return function.kind is Kind.FUNCTION and (is_anonymous(function) or any(mentions))
