"""Draws what agents and people recorded: boxes around groups (boundaries), subsets of the map, and flows of steps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse, pairwise

from attrs import evolve

from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.graph.traversal import reachable
from graphlin.core.recorded.claims import steps_of
from graphlin.core.views.scene import ViewFilter
from graphlin.core.views.tree import Tree, TreeItem
from graphlin.model.graph import ENTITY_KINDS, Classification, Edge, Kind, Node, Relation, author_of, is_recorded
from graphlin.model.ids import NodeId

_MAX_LOOSE_ENTITIES = 8
"""If more entities than this lie in no boundary, they share one box, so that they do not bury the system."""
_MAX_DEPTH = 8
_SAMPLES_BETWEEN_PARTS = 200
_GATHERING = (Relation.CONTAINS, Relation.VISITS)


class RecordedTree(Tree):
    def paths_to(self, id: NodeId, parts: Sequence[NodeId] = ()) -> list[list[TreeItem]]:
        if id in self._entities:
            return [steps] if (steps := self._descend({id})) else []
        return super().paths_to(id, parts)

    @cached_property
    def recorded_edges(self) -> Sequence[Edge]:
        """The edges that touch a node added by a recorded fact, and recorded edges between two services' code."""
        graph = self.index.graph
        touching = (edge for id in self._entities for edge in (*graph.edges_from(id), *graph.edges_to(id)))
        drawn = (edge for edge in touching if not edge.source.startswith((f"{Kind.FLOW}:", f"{Kind.PERSPECTIVE}:")))
        return list({edge.id: edge for edge in (*drawn, *self._between_code())}.values())

    @cached_property
    def _entities(self) -> dict[NodeId, Node]:
        """The nodes that recorded facts add to the picture, such as boundaries, by id. The Files view shows none."""
        nodes = () if self.lens.files else (node for kind in ENTITY_KINDS for node in self.index.of_kind(kind))
        shown = (node for node in nodes if self.lens.tentative or node.classification is Classification.ACCEPTED)
        return {node.id: node for node in shown}

    @cached_property
    def _boundary_of(self) -> dict[NodeId, Node]:
        """Maps each node to the boundary (a recorded group) that it is drawn in: the smallest that can hold it."""
        members = {id: self._members(id) for id, node in self._entities.items() if node.kind is Kind.BOUNDARY}
        chosen: dict[NodeId, Node] = {}
        for id in sorted(members, key=lambda id: (len(members[id]), id)):
            for member in members[id]:
                if member not in chosen and member not in _outwards(self._entities[id], chosen):
                    chosen[member] = self._entities[id]
        return {id: node for id, node in chosen.items() if len(_outwards(node, chosen)) <= _MAX_DEPTH}

    @cached_property
    def _perspective(self) -> tuple[set[NodeId], set[NodeId]] | None:
        """The nodes in the chosen perspective (a recorded subset of the map), and the nodes that contain them."""
        if not (chosen := self.index.node(NodeId(self.lens.perspective))):
            return None
        members = set(reachable(chosen.id, lambda id: self._members(id) if is_recorded(id) else ()))
        holders = {node.id for each in members for node in self.index.lineage(each)}
        return members, holders.union(*map(self.index.parts_of, members))

    def _members(self, id: NodeId) -> list[NodeId]:
        """The members of a group or flow. A folder also brings in the services whose code it holds."""
        ids = [edge.target for edge in self.index.graph.edges_from(id) if edge.relation in _GATHERING]
        folders = {each.removeprefix(f"{Kind.FOLDER}:") for each in ids}
        services = (part for part in self.index.parts.values() if part.kind in RUNNING_KINDS and part.path)
        return ids + [part.id for part in services if any(f"{part.path}/".startswith(f"{at}/") for at in folders)]

    def _find_children(self, item: TreeItem | None) -> Sequence[TreeItem]:
        if item and item.overflow:
            return item.overflow
        found = list(super()._find_children(item))
        if not self._entities:
            return found
        if item:
            return self._grouped(found, f"{item.id}|")
        level = self._grouped([*found, *(self._item(node, None) for node in self._entities.values())], "")
        loose = tuple(filter(self._is_lone_entity, level))
        if len(loose) <= _MAX_LOOSE_ENTITIES:
            return level
        folded = TreeItem("recorded+", f"{len(loose)} recorded", None, None, loose)
        return [*filterfalse(self._is_lone_entity, level), folded]

    def _is_lone_entity(self, item: TreeItem) -> bool:
        return item.node is not None and item.node.id in self._entities and not item.overflow

    def _grouped(self, items: Sequence[TreeItem], prefix: str) -> list[TreeItem]:
        """Nests sibling items inside a box for each boundary (a recorded group) that they belong to."""
        inside: defaultdict[NodeId | None, dict[str, TreeItem]] = defaultdict(dict)
        for item in filter(self._admits, items):
            boundary = self._boundary_around(item)
            while True:
                inside[boundary.id if boundary else None].setdefault(item.id, item)
                if boundary is None:
                    break
                item = TreeItem(f"{prefix}{boundary.id}", boundary.name, boundary, item.scope)
                boundary = self._boundary_of.get(boundary.id)

        def filled(item: TreeItem) -> TreeItem:
            members = inside.get(item.node.id) if item.node and item.node.kind is Kind.BOUNDARY else None
            return evolve(item, overflow=tuple(map(filled, members.values()))) if members else item

        return list(map(filled, inside[None].values()))

    def _boundary_around(self, item: TreeItem) -> Node | None:
        """The boundary (a recorded group) in which to draw an item. A box like `a/b` joins that of `a` or `b`."""
        assert item.node
        chain = list(self.index.lineage(item.node.id))[: item.name.count("/") + 1]
        own = chain if item.node.kind in (Kind.FOLDER, Kind.MODULE) else [item.node]
        found = (self._boundary_of[node.id] for node in own if node.id in self._boundary_of)
        boundary = next(found, None)
        # Where the whole service lies in the boundary, saying so again inside it adds nothing.
        return None if item.scope and self._boundary_of.get(item.scope) == boundary else boundary

    def _admits(self, item: TreeItem) -> bool:
        if not super()._admits(item):
            return False
        if self._perspective is None or item.node is None or item.overflow:
            return True
        members, holders = self._perspective
        is_inside = item.scope in members or any(node.id in members for node in self.index.lineage(item.node.id))
        return is_inside or item.node.id in holders

    def _prominence(self, item: TreeItem) -> tuple[int, bool, int]:
        """Ranks items for a crowded level: boundaries first, and other nodes from recorded facts last."""
        if self._is_lone_entity(item):
            return 3, False, 0
        return (0, False, 0) if item.overflow else super()._prominence(item)

    def _between_code(self) -> Iterator[Edge]:
        """Yields the recorded edges that join two services' code directly, with no route, table or topic between."""
        index = self.index
        runners = {id: id for id, part in index.parts.items()}
        if self.is_physical or len(runners) < 2:
            return
        boxes = {module.id: "\n".join(module.member_of) for module in index.modules if module.member_of}
        for bundle in index.graph.rollup({**boxes, **runners}, _SAMPLES_BETWEEN_PARTS):
            if set(bundle.source.split("\n")).isdisjoint(bundle.target.split("\n")):
                edges = filter(None, map(index.graph.edge, bundle.samples))
                yield from (edge for edge in edges if author_of(edge) and not index.crossings_of(edge))


def _outwards(boundary: Node, boundary_of: dict[NodeId, Node]) -> list[NodeId]:
    """The id of a boundary (a recorded group of boxes), then that of each boundary around it."""
    return list(reachable(boundary.id, lambda id: [boundary_of[id].id] if id in boundary_of else []))


def tree_for(index: RevisionIndex, lens: ViewFilter) -> Tree:
    chosen = index.node(NodeId(lens.perspective))
    return FlowTree(index, lens, chosen) if chosen and chosen.kind is Kind.FLOW else RecordedTree(index, lens)


class FlowTree(Tree):
    """Shows a recorded flow as a picture of its own, with one box for each step."""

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
        """Whether a recorded edge must be added to the scene, since the ordinary arrows would not include it."""
        if self.is_physical:
            return is_recorded(edge.source) or is_recorded(edge.target)
        return not self.index.crossings_of(edge)

    def _step(self, node: Node) -> TreeItem:
        parts = [self.index.parts[id] for id in self.index.parts_of(node.id) if id != node.id]
        scope = next((part.id for part in parts if part.kind in RUNNING_KINDS and not self.is_physical), None)
        item = self._item(node, scope)
        return evolve(item, name=f"{parts[0].name}: {node.name}") if len(parts) == 1 else item
