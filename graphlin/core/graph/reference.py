"""The reducer in plain Python: the specification that the Rust one is tested against.

A patch is judged by the graph that it would leave, so the order of its operations matters only for one id.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from typing import Any, Self

from msgspec import ValidationError, convert

from graphlin.core.graph.reader import Bundle
from graphlin.core.graph.refusal import PatchRefused, Reason
from graphlin.core.graph.schema import is_within_bounds
from graphlin.core.graph.traversal import reachable
from graphlin.model.graph import Classification, Edge, Kind, Node, Relation, Snapshot, Validity
from graphlin.model.ids import EdgeId, NodeId
from graphlin.model.patch import OPERATIONS, Operation, Patch, RemoveEdge, RemoveNode, UpsertEdge, UpsertNode
from graphlin.model.wire import converter


class ReferenceGraph:
    """A graph with the same methods and complexity as `Graph`, written to be read."""

    def __init__(self) -> None:
        self.revision = 0
        self._nodes: dict[NodeId, Node] = {}
        self._edges: dict[EdgeId, Edge] = {}
        self._children: defaultdict[NodeId | None, set[NodeId]] = defaultdict(set)
        self._incident: defaultdict[NodeId, set[EdgeId]] = defaultdict(set)

    @classmethod
    def load(cls, snapshot_json: bytes) -> Self:
        try:
            snapshot = convert(json.loads(snapshot_json.decode()), Snapshot)
        except (ValueError, ValidationError) as error:
            raise PatchRefused(Reason.MALFORMED) from error
        graph = cls()
        graph._change([*map(UpsertNode, snapshot.nodes), *map(UpsertEdge, snapshot.edges)])
        graph.revision = snapshot.revision
        return graph

    def copy(self) -> Self:
        graph = type(self)()
        graph._change([*map(UpsertNode, self._nodes.values()), *map(UpsertEdge, self._edges.values())])
        graph.revision = self.revision
        return graph

    def differences(self, other: Self) -> Sequence[str]:
        nodes = [id for id in {*self._nodes, *other._nodes} if self._nodes.get(id) != other._nodes.get(id)]
        edges = [id for id in {*self._edges, *other._edges} if self._edges.get(id) != other._edges.get(id)]
        return sorted({*nodes, *edges})

    def apply(self, patch: Patch) -> None:
        if patch.base_revision != self.revision:
            raise PatchRefused(Reason.WRONG_REVISION)
        self._change(patch.operations)
        self.revision += 1

    def apply_json(self, patch_json: bytes) -> None:
        self.apply(_parse_patch(patch_json))

    def _change(self, operations: Iterable[Operation]) -> None:
        draft = _Draft(self, operations)
        draft.check()
        for node_id, node in draft.nodes.items():
            if old_node := self._nodes.pop(node_id, None):
                self._children[old_node.parent].remove(node_id)
            if node:
                self._nodes[node_id] = node
                self._children[node.parent].add(node_id)
        for edge_id, edge in draft.edges.items():
            if old_edge := self._edges.pop(edge_id, None):
                self._incident[old_edge.source].discard(edge_id)
                self._incident[old_edge.target].discard(edge_id)
            if edge:
                self._edges[edge_id] = edge
                self._incident[edge.source].add(edge_id)
                self._incident[edge.target].add(edge_id)

    @property
    def node_count(self) -> int:
        return len(self._nodes)

    @property
    def edge_count(self) -> int:
        return len(self._edges)

    def node(self, id: NodeId) -> Node | None:
        return self._nodes.get(id)

    def edge(self, id: EdgeId) -> Edge | None:
        return self._edges.get(id)

    def nodes_of_kind(self, kind: Kind) -> Sequence[Node]:
        return sorted((node for node in self._nodes.values() if node.kind is kind), key=lambda node: node.id)

    def children(self, parent: NodeId | None) -> Sequence[Node]:
        return [self._nodes[child] for child in sorted(self._children[parent])]

    def edges_from(self, id: NodeId) -> Sequence[Edge]:
        return [self._edges[edge] for edge in sorted(self._incident[id]) if self._edges[edge].source == id]

    def edges_to(self, id: NodeId) -> Sequence[Edge]:
        return [self._edges[edge] for edge in sorted(self._incident[id]) if self._edges[edge].target == id]

    def descendant_count(self, id: NodeId) -> int:
        return len(list(reachable(id, self._children.__getitem__))) - 1

    def search(self, text: str, limit: int) -> Sequence[Node]:
        ranks = ((_search_rank(node, text.lower()), node) for node in self._nodes.values())
        hits = ((rank, len(node.name.encode()), node.id) for rank, node in ranks if rank is not None)
        return [self._nodes[id] for *_, id in nsmallest(limit, hits)]

    def rollup(self, boxes: Mapping[NodeId, str], samples: int = 3) -> Sequence[Bundle]:
        within = {top: reachable(top, lambda id: self._children[id] - boxes.keys()) for top in boxes}
        box_of = {id: box for top, box in boxes.items() for id in within[top]}
        groups: defaultdict[tuple[str, str, Relation], list[Edge]] = defaultdict(list)
        for edge in self._edges.values():
            if edge.source in box_of and edge.target in box_of and box_of[edge.source] != box_of[edge.target]:
                groups[box_of[edge.source], box_of[edge.target], edge.relation].append(edge)
        return [
            Bundle(
                *key,
                count=len(edges),
                stale=sum(edge.validity is Validity.STALE for edge in edges),
                tentative=sum(edge.classification is Classification.TENTATIVE for edge in edges),
                samples=tuple(nsmallest(samples, (edge.id for edge in edges))),
            )
            for key, edges in sorted(groups.items())
        ]

    def snapshot(self) -> Snapshot:
        nodes = tuple(self._nodes[id] for id in sorted(self._nodes))
        return Snapshot(self.revision, nodes, tuple(self._edges[id] for id in sorted(self._edges)))

    def snapshot_json(self) -> bytes:
        return converter.dumps(self.snapshot())


class _Draft:
    """A preview of the graph after a patch, used to check the patch before applying it. None marks a removal."""

    def __init__(self, graph: ReferenceGraph, operations: Iterable[Operation]) -> None:
        self._graph = graph
        self.nodes: dict[NodeId, Node | None] = {}
        self.edges: dict[EdgeId, Edge | None] = {}
        for operation in operations:
            match operation:
                case UpsertNode(node):
                    _require(is_within_bounds(node), Reason.OUT_OF_BOUNDS, node.id)
                    self.nodes[node.id] = node
                case UpsertEdge(edge):
                    _require(is_within_bounds(edge), Reason.OUT_OF_BOUNDS, edge.id)
                    self.edges[edge.id] = edge
                case RemoveNode(node_id):
                    _require(self._node(node_id), Reason.ABSENT, node_id)
                    self.nodes[node_id] = None
                case RemoveEdge(edge_id):
                    _require(self.edges.get(edge_id, graph.edge(edge_id)), Reason.ABSENT, edge_id)
                    self.edges[edge_id] = None

    def check(self) -> None:
        for id, node in self.nodes.items():
            if node is None:
                _require(self._is_released(id), Reason.IN_USE, id)
            elif node.parent is not None:
                _require(self._node(node.parent), Reason.MISSING_PARENT, id)
        for edge in filter(None, self.edges.values()):
            _require(self._node(edge.source) and self._node(edge.target), Reason.MISSING_ENDPOINT, edge.id)
        self._check_cycles()

    def _node(self, id: NodeId) -> Node | None:
        return self.nodes.get(id, self._graph.node(id))

    def _is_released(self, id: NodeId) -> bool:
        """Whether a node may be removed: the patch also removes or replaces each of its children and edges."""
        return self._graph._children[id] <= self.nodes.keys() and self._graph._incident[id] <= self.edges.keys()

    def _check_cycles(self) -> None:
        rooted: set[NodeId] = set()
        for id, node in self.nodes.items():
            if _parent(node) == _parent(self._graph.node(id)):
                continue
            trail: set[NodeId] = set()
            step: NodeId | None = id
            while step is not None and step not in rooted:
                _require(step not in trail, Reason.PARENT_CYCLE, id)
                trail.add(step)
                step = _parent(self._node(step))
            rooted |= trail


def _parent(node: Node | None) -> NodeId | None:
    return node.parent if node else None


def _require(condition: object, reason: Reason, subject: str) -> None:
    if not condition:
        raise PatchRefused(reason, subject)


def _parse_patch(patch_json: bytes) -> Patch:
    """Parses a patch's JSON strictly. The shared converter would accept 5 where "5" is required."""
    try:
        fields = json.loads(patch_json.decode())
        listed = convert(fields["operations"], list[dict[str, Any]])
        operations: list[Operation] = [convert(operation, OPERATIONS[operation["op"]]) for operation in listed]
        return Patch(convert(fields["base_revision"], int), tuple(operations))
    except (ValueError, KeyError, TypeError, ValidationError) as error:
        raise PatchRefused(Reason.MALFORMED) from error


def _search_rank(node: Node, text: str) -> int | None:
    name = node.name.lower()
    tests = (
        name == text,
        name.endswith(f".{text}"),
        name.startswith(text) or f".{text}" in name,
        text in name,
        text in node.id.partition(":")[2].lower(),
    )
    return tests.index(True) if any(tests) else None
