"""Shows a recorded flow as a picture of its own, with one box for each step."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from attrs import evolve

from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.recorded.claims import steps_of
from graphlin.core.views.recorded import RecordedTree
from graphlin.core.views.scene import ViewFilter
from graphlin.core.views.tree import Tree, TreeItem
from graphlin.model.graph import Edge, Kind, Node, Relation, is_recorded
from graphlin.model.ids import NodeId


def tree_for(index: RevisionIndex, lens: ViewFilter) -> Tree:
    chosen = index.node(NodeId(lens.perspective))
    return FlowTree(index, lens, chosen) if chosen and chosen.kind is Kind.FLOW else RecordedTree(index, lens)


class FlowTree(Tree):
    def __init__(self, index: RevisionIndex, lens: ViewFilter, flow: Node) -> None:
        super().__init__(index, lens)
        self._flow = flow
        self._order = steps_of(flow)
        self._items = {id: self._step(node) for id in self._order if (node := index.node(id))}

    def children(self, item: TreeItem | None) -> Sequence[TreeItem]:
        return [] if item else list(self._items.values())

    def is_expandable(self, item: TreeItem) -> bool:
        return False

    def paths_to(self, id: NodeId, parts: Sequence[NodeId] = ()) -> list[list[TreeItem]]:
        return [[self._items[node.id]] for node in self.index.lineage(id) if node.id in self._items][:1]

    @cached_property
    def surroundings(self) -> list[TreeItem]:
        return []

    @cached_property
    def recorded_edges(self) -> Sequence[Edge]:
        """The edges among the steps, plus a "then" edge between consecutive steps that nothing else joins."""
        graph = self.index.graph
        among = [edge for id in self._items for edge in graph.edges_from(id) if edge.target in self._items]
        joined = {frozenset((edge.source, edge.target)) for edge in among}
        visits = {edge.target: edge for edge in graph.edges_from(self._flow.id) if edge.relation is Relation.VISITS}
        pairs = dict.fromkeys(pair for pair in pairwise(self._order) if frozenset(pair) not in joined)
        told = [evolve(visits[later], source=earlier) for earlier, later in pairs if later in visits]
        return [*filter(self._is_left_to_draw, among), *told]

    def _is_left_to_draw(self, edge: Edge) -> bool:
        """Whether the edge would be missed by the usual arrows, which come from crossings or from a library's code."""
        if self.is_physical:
            return is_recorded(edge.source) or is_recorded(edge.target)
        return not self.index.crossings_of(edge)

    def _step(self, node: Node) -> TreeItem:
        parts = [self.index.parts[id] for id in self.index.parts_of(node.id) if id != node.id]
        scope = next((part.id for part in parts if part.kind in RUNNING_KINDS and not self.is_physical), None)
        item = self._item(node, scope)
        return evolve(item, name=f"{parts[0].name}: {node.name}") if len(parts) == 1 else item
