"""The graph in memory: a typed wrapper around the Rust reducer, which holds it and applies patches to it."""

from collections.abc import Mapping, Sequence
from typing import Self

from graphlin._native import Reducer
from graphlin.core.graph.reader import Bundle
from graphlin.core.graph.schema import Schema
from graphlin.model.graph import Edge, Kind, Node, Snapshot
from graphlin.model.ids import EdgeId, NodeId
from graphlin.model.patch import Patch
from graphlin.model.patch_json import encode_patch
from graphlin.model.wire import fast_decoder

# The reducer has checked this JSON already, so it skips the converter, which takes ten times as long.
_decode_node = fast_decoder(Node)
_decode_edge = fast_decoder(Edge)
_decode_nodes = fast_decoder(list[Node])
_decode_edges = fast_decoder(list[Edge])
_decode_bundles = fast_decoder(list[Bundle])
_decode_snapshot = fast_decoder(Snapshot)


class Graph:
    """The current graph, which can be read and patched. Any thread may call it; each call sees one whole revision."""

    def __init__(self) -> None:
        self._reducer = Reducer(Schema())

    @classmethod
    def load(cls, snapshot_json: bytes) -> Self:
        """Builds a graph from a stored snapshot, with the same checks as for a patch."""
        graph = cls()
        graph._reducer = Reducer(Schema(), snapshot_json)
        return graph

    def copy(self) -> Self:
        """Makes a graph that can be patched apart from this one. The two share their elements' JSON."""
        graph = type(self)()
        graph._reducer = self._reducer.copy()
        return graph

    def differences(self, other: Self) -> Sequence[str]:
        """The sorted ids of the nodes and edges that are not the same in both graphs."""
        return self._reducer.differences(other._reducer)

    def apply(self, patch: Patch) -> None:
        self.apply_json(encode_patch(patch))

    def apply_json(self, patch_json: bytes) -> None:
        """Applies the whole patch, or raises `PatchRefused` and changes nothing."""
        self._reducer.apply(patch_json)

    @property
    def revision(self) -> int:
        return self._reducer.revision()

    @property
    def node_count(self) -> int:
        return self._reducer.node_count()

    @property
    def edge_count(self) -> int:
        return self._reducer.edge_count()

    def ids(self) -> Sequence[str]:
        """The id of every node and edge, in no particular order."""
        return self._reducer.ids()

    def node(self, id: NodeId) -> Node | None:
        found = self._reducer.node(id)
        return _decode_node(found) if found else None

    def edge(self, id: EdgeId) -> Edge | None:
        found = self._reducer.edge(id)
        return _decode_edge(found) if found else None

    def nodes_of_kind(self, kind: Kind) -> Sequence[Node]:
        return _decode_nodes(self._reducer.nodes_of_kind(kind))

    def children(self, parent: NodeId | None) -> Sequence[Node]:
        return _decode_nodes(self._reducer.children(parent))

    def edges_from(self, id: NodeId) -> Sequence[Edge]:
        return _decode_edges(self._reducer.edges_from(id))

    def edges_to(self, id: NodeId) -> Sequence[Edge]:
        return _decode_edges(self._reducer.edges_to(id))

    def descendant_count(self, id: NodeId) -> int:
        return self._reducer.descendant_count(id)

    def search(self, text: str, limit: int) -> Sequence[Node]:
        return _decode_nodes(self._reducer.search(text, limit))

    def rollup(self, boxes: Mapping[NodeId, str], samples: int = 3) -> Sequence[Bundle]:
        return _decode_bundles(self._reducer.rollup(list(boxes.items()), samples))

    def snapshot(self) -> Snapshot:
        return _decode_snapshot(self.snapshot_json())

    def snapshot_json(self) -> bytes:
        return self._reducer.snapshot()
