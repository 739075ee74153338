"""Compares two whole graphs at the cost of what differs between them."""

from collections.abc import Iterable

from graphlin.core.compare.diff import Diff, IsEdited, diff, hash_differs
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.traversal import reachable
from graphlin.model.graph import Snapshot
from graphlin.model.ids import EdgeId, NodeId, node_id


def changes_between(before: Graph, after: Graph, is_edited: IsEdited = hash_differs, paths: Iterable[str] = ()) -> Diff:
    """Like `diff`, but of what is unchanged it lists only a little, such as the ends of changed edges.

    `paths` names the edited files. Their definitions are put to `is_edited` even where their nodes are the same.
    """
    ids = set(before.differences(after))
    edges = [tuple(filter(None, map(graph.edge, map(EdgeId, sorted(ids))))) for graph in (before, after)]
    ids.update(end for side in edges for edge in side for end in (edge.source, edge.target))
    for path in paths:
        ids.update(reachable(node_id("module", path), lambda id: [child.id for child in after.children(id)]))
    nodes = [tuple(filter(None, map(graph.node, map(NodeId, sorted(ids))))) for graph in (before, after)]
    return diff(Snapshot(before.revision, nodes[0], edges[0]), Snapshot(after.revision, nodes[1], edges[1]), is_edited)
