"""The tree with what was recorded: boundaries group their members, and a perspective narrows the map to its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse

from attrs import evolve

from graphlin.core.graph.index import RUNNING_KINDS
from graphlin.core.graph.traversal import reachable
from graphlin.core.views.tree import Item, Tree
from graphlin.model.graph import ENTITY_KINDS, Classification, Edge, Kind, Node, Relation, author_of, is_recorded
from graphlin.model.ids import NodeId

_MAX_LOOSE_ENTITIES = 8
"""More than this, in no boundary, share one box, so that they do not bury the system."""
_MAX_DEPTH = 8
_SAMPLES_BETWEEN_PARTS = 200
_GATHERING = (Relation.CONTAINS, Relation.VISITS)


class RecordedTree(Tree):
    def trails(self, id: NodeId, parts: Sequence[NodeId] = ()) -> list[list[Item]]:
        if id in self._entities:
            return [trail] if (trail := self._descend({id})) else []
        return super().trails(id, parts)

    @cached_property
    def recorded_edges(self) -> Sequence[Edge]:
        """Those that touch an entity, and those from one service's code to another's."""
        graph = self.index.graph
        touching = (edge for id in self._entities for edge in (*graph.edges_from(id), *graph.edges_to(id)))
        drawn = (edge for edge in touching if not edge.source.startswith((f"{Kind.FLOW}:", f"{Kind.PERSPECTIVE}:")))
        return list({edge.id: edge for edge in (*drawn, *self._between_code())}.values())

    @cached_property
    def _entities(self) -> dict[NodeId, Node]:
        """The files are shown as they lie on disk, with nothing added."""
        nodes = () if self.lens.files else (node for kind in ENTITY_KINDS for node in self.index.of_kind(kind))
        return {
            node.id: node for node in nodes if self.lens.tentative or node.classification is Classification.ACCEPTED
        }

    @cached_property
    def _boundary_of(self) -> dict[NodeId, Node]:
        """A member of several is drawn in the smallest. One that would lie in itself, or too deep, is left outside."""
        members = {id: self._members(id) for id, node in self._entities.items() if node.kind is Kind.BOUNDARY}
        chosen: dict[NodeId, Node] = {}
        for id in sorted(members, key=lambda id: (len(members[id]), id)):
            for member in members[id]:
                if member not in chosen and member not in _outwards(self._entities[id], chosen):
                    chosen[member] = self._entities[id]
        return {id: node for id, node in chosen.items() if len(_outwards(node, chosen)) <= _MAX_DEPTH}

    @cached_property
    def _perspective(self) -> tuple[set[NodeId], set[NodeId]] | None:
        """Its members, those of its boundaries and flows included; and the nodes that hold any."""
        if not (chosen := self.index.node(NodeId(self.lens.perspective))):
            return None
        members = set(reachable(chosen.id, lambda id: self._members(id) if is_recorded(id) else ()))
        holders = {node.id for each in members for node in self.index.lineage(each)}
        return members, holders.union(*map(self.index.parts_of, members))

    def _members(self, id: NodeId) -> list[NodeId]:
        """A service's folder stands for the service too."""
        ids = [edge.target for edge in self.index.graph.edges_from(id) if edge.relation in _GATHERING]
        folders = {each.removeprefix(f"{Kind.FOLDER}:") for each in ids}
        services = (part for part in self.index.parts.values() if part.kind in RUNNING_KINDS and part.path)
        return ids + [part.id for part in services if any(f"{part.path}/".startswith(f"{at}/") for at in folders)]

    def _find_children(self, item: Item | None) -> Sequence[Item]:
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
        folded = Item("recorded+", f"{len(loose)} recorded", None, None, loose)
        return [*filterfalse(self._is_lone_entity, level), folded]

    def _is_lone_entity(self, item: Item) -> bool:
        return item.node is not None and item.node.id in self._entities and not item.overflow

    def _grouped(self, items: Sequence[Item], prefix: str) -> list[Item]:
        """Boundaries wrap those of their members that lie on this level."""
        inside: defaultdict[NodeId | None, dict[str, Item]] = defaultdict(dict)
        for item in filter(self._admits, items):
            boundary = self._boundary_around(item)
            while True:
                inside[boundary.id if boundary else None].setdefault(item.id, item)
                if boundary is None:
                    break
                item = Item(f"{prefix}{boundary.id}", boundary.name, boundary, item.scope)
                boundary = self._boundary_of.get(boundary.id)

        def filled(item: Item) -> Item:
            members = inside.get(item.node.id) if item.node and item.node.kind is Kind.BOUNDARY else None
            return evolve(item, overflow=tuple(map(filled, members.values()))) if members else item

        return list(map(filled, inside[None].values()))

    def _boundary_around(self, item: Item) -> Node | None:
        """One box may stand for a chain of folders."""
        assert item.node
        chain = list(self.index.lineage(item.node.id))[: item.name.count("/") + 1]
        own = chain if item.node.kind in (Kind.FOLDER, Kind.MODULE) else [item.node]
        found = (self._boundary_of[node.id] for node in own if node.id in self._boundary_of)
        boundary = next(found, None)
        # Where the whole service lies in the boundary, saying so again inside it adds nothing.
        return None if item.scope and self._boundary_of.get(item.scope) == boundary else boundary

    def _admits(self, item: Item) -> bool:
        if not super()._admits(item):
            return False
        if self._perspective is None or item.node is None or item.overflow:
            return True
        members, holders = self._perspective
        is_inside = item.scope in members or any(node.id in members for node in self.index.lineage(item.node.id))
        return is_inside or item.node.id in holders

    def _prominence(self, item: Item) -> tuple[bool, int]:
        """What was parsed keeps its box before what was recorded."""
        return (True, 1) if self._is_lone_entity(item) else (False, 0) if item.overflow else super()._prominence(item)

    def _between_code(self) -> Iterator[Edge]:
        """The parser joins two services through a route, a table or a topic. A recorded edge need not."""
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
    """The boundary's id, then that of each boundary around it."""
    return list(reachable(boundary.id, lambda id: [boundary_of[id].id] if id in boundary_of else []))
