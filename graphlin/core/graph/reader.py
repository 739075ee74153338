"""What views and queries may ask of a graph. Every listing is sorted by id."""

from collections.abc import Sequence
from typing import Protocol

from graphlin.model.graph import Edge, Kind, Node, Snapshot
from graphlin.model.ids import EdgeId, NodeId


class GraphReader(Protocol):
    @property
    def revision(self) -> int: ...

    def node(self, id: NodeId) -> Node | None: ...

    def edge(self, id: EdgeId) -> Edge | None: ...

    def nodes_of_kind(self, kind: Kind) -> Sequence[Node]: ...

    def children(self, parent: NodeId | None) -> Sequence[Node]:
        """With None, the nodes that have no parent."""

    def edges_from(self, id: NodeId) -> Sequence[Edge]: ...

    def edges_to(self, id: NodeId) -> Sequence[Edge]: ...

    def snapshot(self) -> Snapshot: ...
