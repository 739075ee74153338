"""The read-only interface of a graph. Every listing is sorted by id, unless it says otherwise."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from attrs import frozen

from graphlin.model.graph import Edge, Kind, Node, Relation, Snapshot
from graphlin.model.ids import EdgeId, NodeId


@frozen
class Bundle:
    """A summary of all the edges of one relation from one box (a group of nodes) to another."""

    source: str
    target: str
    relation: Relation
    count: int
    stale: int
    tentative: int
    samples: tuple[EdgeId, ...]
    """A few of the edges: those with the lowest ids."""


class GraphReader(Protocol):
    @property
    def revision(self) -> int: ...

    @property
    def node_count(self) -> int: ...

    def node(self, id: NodeId) -> Node | None: ...

    def edge(self, id: EdgeId) -> Edge | None: ...

    def nodes_of_kind(self, kind: Kind) -> Sequence[Node]: ...

    def children(self, parent: NodeId | None) -> Sequence[Node]:
        """The nodes directly inside `parent` or, given None, those that have no parent."""

    def edges_from(self, id: NodeId) -> Sequence[Edge]: ...

    def edges_to(self, id: NodeId) -> Sequence[Edge]: ...

    def descendant_count(self, id: NodeId) -> int:
        """How many nodes lie inside this one, at any depth."""

    def search(self, text: str, limit: int) -> Sequence[Node]:
        """Nodes whose name holds the text in any case, best first; then those whose id does, after its kind."""

    def rollup(self, boxes: Mapping[NodeId, str], samples: int = 3) -> Sequence[Bundle]:
        """Groups nodes into the given boxes, and sums up the edges between boxes, by source, target and relation.

        A node lies in the box of its nearest mapped ancestor, itself first. An edge that does not join two boxes
        is left out.
        """

    def snapshot(self) -> Snapshot: ...
