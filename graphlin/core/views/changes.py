"""Works out which nodes and edges to mark as added, modified or removed in the viewer."""

from collections.abc import Callable, Collection

from attrs import frozen

from graphlin.core.compare.diff import Change, diff, hash_differs, text_hash
from graphlin.core.graph.damage import is_read
from graphlin.core.graph.reader import GraphReader
from graphlin.model.graph import Edge, Kind, Node, Snapshot
from graphlin.model.ids import EdgeId, NodeId


@frozen
class TouchedIds:
    """The ids that the patches between two revisions touched, which are all that need to be compared."""

    nodes: Collection[NodeId]
    edges: Collection[EdgeId]


@frozen
class Changes:
    """The nodes and edges that differ from a baseline. A removed one is given as it was, any other as it is."""

    nodes: tuple[tuple[Change, Node], ...]
    edges: tuple[tuple[Change, Edge], ...]


def compare(
    before: GraphReader,
    after: GraphReader,
    suspects: TouchedIds | None = None,
    is_edited: Callable[[Node, Node], bool] | None = None,
) -> Changes:
    """Finds what changed between two graphs. A node that gains or loses an outgoing edge counts as modified."""

    def by_hashes(old: Node, new: Node) -> bool:
        if new.kind is Kind.CLASS and text_hash(old) != text_hash(new):
            return _members(before, old) == _members(after, new)  # Then its own lines differ.
        return hash_differs(old, new)

    found = diff(_narrowed(before, suspects), _narrowed(after, suspects), is_edited or by_hashes)
    edges = [(item.change, item.element) for item in found.edges if item.change is not Change.UNCHANGED]
    changed = (item for item in found.nodes if item.change is not Change.UNCHANGED)
    nodes = {item.element.id: (item.change, item.element) for item in changed}
    for _, edge in edges:
        if edge.source not in nodes and (node := after.node(edge.source)):
            nodes[node.id] = (Change.MODIFIED, node)
    return Changes(tuple(nodes[id] for id in sorted(nodes)), tuple(edges))


def of_files_alone(changes: Changes) -> Changes:
    """Keeps only changes to what was parsed. A commit holds no recorded facts, so those would all seem new."""
    return Changes(
        tuple(pair for pair in changes.nodes if any(map(is_read, pair[1].evidence))),
        tuple(pair for pair in changes.edges if any(map(is_read, pair[1].evidence))),
    )


def _members(graph: GraphReader, node: Node) -> list[str | None]:
    members = (member for member in graph.children(node.id) if member.evidence)
    return [text_hash(member) for member in sorted(members, key=lambda member: member.evidence[0].start_line or 0)]


def _narrowed(graph: GraphReader, suspects: TouchedIds | None) -> Snapshot:
    if suspects is None:
        return graph.snapshot()
    nodes, edges = map(graph.node, sorted(suspects.nodes)), map(graph.edge, sorted(suspects.edges))
    return Snapshot(graph.revision, tuple(filter(None, nodes)), tuple(filter(None, edges)))
