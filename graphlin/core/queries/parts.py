"""Summarises the system view for an agent's overview: its parts, and the connections between them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.reader import GraphReader
from graphlin.core.graph.sentences import noun, sentence
from graphlin.core.graph.system_view import arrows, system_view
from graphlin.model.graph import Basis, Edge, Kind, Node, Relation, author_of
from graphlin.model.ids import NodeId


@frozen
class PartSummary:
    """A service, store or top-level folder, with its size and what it offers."""

    node: Node
    files: int
    entrances: Mapping[str, Sequence[str]]
    """The names of the part's routes, tables and topics, by kind."""


@frozen
class PartConnection:
    """An arrow between two parts in words, with the routes, tables or topics that it goes through."""

    text: str
    through: Sequence[str]
    edge: Edge


@frozen
class SystemSummary:
    """The parts of the system, and what connects them."""

    parts: Sequence[PartSummary]
    connections: Sequence[PartConnection]
    uses: Mapping[str, Sequence[str]]
    """For each top-level folder of a library, the other folders that it uses, most used first."""


def parts_in_brief(graph: GraphReader) -> SystemSummary:
    index, view = RevisionIndex(graph, with_development=False), system_view(graph)
    nodes = {node.id: node for node in view.nodes}
    entrances: defaultdict[NodeId, dict[str, list[str]]] = defaultdict(dict)
    for node in index.entrances:
        for part in index.parts_of(node.id):
            entrances[part].setdefault(node.kind, []).append(node.name)
    through: defaultdict[tuple[NodeId, Relation, NodeId], set[str]] = defaultdict(set)
    for crossing in index.crossings:
        if crossing.edge.target != crossing.target_part and (target := index.node(crossing.edge.target)):
            through[crossing.source_part, crossing.edge.relation, crossing.target_part].add(target.name)
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    others = []
    for edge in arrows(view.nodes, view.edges):
        source, target = nodes[edge.source], nodes[edge.target]
        if source.kind is target.kind is Kind.FOLDER and not author_of(edge):
            uses[noun(source)][target.name] += len(edge.evidence)
        else:
            others.append(edge)
    connections = [
        PartConnection(
            sentence(nodes[edge.source], edge.relation, nodes[edge.target]),
            sorted(through[edge.source, edge.relation, edge.target]),
            evolve(edge, evidence=(min(edge.evidence, key=lambda item: list(Basis).index(item.basis)),)),
        )
        for edge in others
    ]
    parts = [
        PartSummary(node, len(index.members.get(id, ())) or index.module_counts[id], entrances[id])
        for id, node in nodes.items()
    ]
    return SystemSummary(
        sorted(parts, key=lambda part: not part.files),
        sorted(connections, key=lambda item: item.text),
        {name: [used for used, _ in counts.most_common()] for name, counts in sorted(uses.items())},
    )
