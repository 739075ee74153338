"""Recognises calls to callbacks and injected objects. These are not dependencies, so they break no layer rule."""

from functools import cache

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.traversal import reachable
from graphlin.core.queries.impact import short_name
from graphlin.model.graph import Edge, Kind, Node, Relation
from graphlin.model.ids import NodeId

_NAMING_NEEDS_AN_IMPORT = frozenset({"python", "javascript", "typescript"})


class Callbacks:
    def __init__(self, index: RevisionIndex) -> None:
        self._index = index
        self._visible_from = cache(lambda module: set(reachable(module, self._imports)))

    def includes(self, edge: Edge) -> bool:
        """Whether this is a call into a file that no chain of the caller's imports leads to."""
        target = self._index.node(edge.target)
        if edge.relation is not Relation.CALLS or target is None or target.kind not in (Kind.FUNCTION, Kind.CLASS):
            return False
        home, away = self._module_of(edge.source), self._module_of(edge.target)
        if home is None or away is None or not self._visible_from(home.id).isdisjoint((away.id, away.parent)):
            return False
        return home.details.get("language") in _NAMING_NEEDS_AN_IMPORT or self._is_passed_around(target)

    def _module_of(self, id: NodeId) -> Node | None:
        return next((node for node in self._index.lineage(id) if node.kind is Kind.MODULE), None)

    def _imports(self, module: NodeId) -> list[NodeId]:
        return [edge.target for edge in self._index.graph.edges_from(module) if edge.relation is Relation.DEPENDS_ON]

    def _is_passed_around(self, function: Node) -> bool:
        mentions = (edge.relation is Relation.DEPENDS_ON for edge in self._index.graph.edges_to(function.id))
        return function.kind is Kind.FUNCTION and (short_name(function).startswith("<lambda") or any(mentions))
