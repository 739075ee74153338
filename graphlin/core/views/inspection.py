"""The data for the viewer's inspector panel, about one node or about the edges behind an arrow."""

from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from graphlin.core.graph.reader import GraphReader
from graphlin.model.graph import Edge, Kind, Node
from graphlin.model.ids import EdgeId, NodeId

_MAX_LINKS = 40
_MAX_EVIDENCE = 12


@frozen
class NodeLabel:
    """The few fields of a node that the viewer needs to list it and link to it."""

    id: NodeId
    kind: Kind
    name: str
    path: str | None

    @classmethod
    def of(cls, node: Node) -> "NodeLabel":
        return cls(node.id, node.kind, node.name, node.path)


@frozen
class InspectedEdge:
    edge: Edge
    source: NodeLabel
    target: NodeLabel
    evidence_count: int
    """How many places the edge cites. Its own list is cut short."""


@frozen
class Inspection:
    """A node with its edges. The lists are cut short, and the counts give their full lengths."""

    node: Node
    evidence_count: int
    incoming: Sequence[InspectedEdge]
    incoming_count: int
    outgoing: Sequence[InspectedEdge]
    outgoing_count: int


def inspect_node(graph: GraphReader, id: NodeId, max_links: int = _MAX_LINKS) -> Inspection | None:
    if not (node := graph.node(id)):
        return None
    incoming, outgoing = graph.edges_to(id), graph.edges_from(id)
    return Inspection(
        evolve(node, evidence=node.evidence[:_MAX_EVIDENCE]),
        len(node.evidence),
        _links(graph, incoming[:max_links]),
        len(incoming),
        _links(graph, outgoing[:max_links]),
        len(outgoing),
    )


def inspect_edges(graph: GraphReader, ids: Sequence[EdgeId]) -> list[InspectedEdge]:
    return _links(graph, filter(None, map(graph.edge, ids[:_MAX_LINKS])))


def _links(graph: GraphReader, edges: Iterable[Edge]) -> list[InspectedEdge]:
    return [
        InspectedEdge(
            evolve(edge, evidence=edge.evidence[:_MAX_EVIDENCE]),
            NodeLabel.of(source),
            NodeLabel.of(target),
            len(edge.evidence),
        )
        for edge in edges
        if (source := graph.node(edge.source)) and (target := graph.node(edge.target))
    ]
