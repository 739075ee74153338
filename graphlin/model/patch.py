"""Patches, the only way in which a graph changes. In JSON each operation carries its tag in `op`."""

from attrs import frozen

from graphlin.model.graph import Edge, Node
from graphlin.model.ids import EdgeId, NodeId


@frozen
class UpsertNode:
    node: Node


@frozen
class RemoveNode:
    id: NodeId


@frozen
class UpsertEdge:
    edge: Edge


@frozen
class RemoveEdge:
    id: EdgeId


Operation = UpsertNode | RemoveNode | UpsertEdge | RemoveEdge

OPERATION_TAGS: dict[type, str] = {
    UpsertNode: "node.upsert",
    RemoveNode: "node.remove",
    UpsertEdge: "edge.upsert",
    RemoveEdge: "edge.remove",
}
OPERATIONS = {tag: shape for shape, tag in OPERATION_TAGS.items()}


@frozen
class Patch:
    """The operations that take the graph from `base_revision` to the next revision, all together or not at all."""

    base_revision: int
    operations: tuple[Operation, ...]
