"""Compares two graphs. Moved code, shifted lines and staleness do not count as changes."""

from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from typing import Generic, TypeVar

from attrs import evolve, frozen

from graphlin.core.compare.moves import find_moves, text_hash
from graphlin.core.graph.damage import STALE_CAUSE
from graphlin.model.graph import Edge, Element, Kind, Node, Snapshot
from graphlin.model.ids import NodeId, edge_id

E = TypeVar("E", Node, Edge)


class Change(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    MODIFIED = "modified"
    UNCHANGED = "unchanged"


@frozen
class Changed(Generic[E]):
    """A node or edge with how it changed. A removed one is as it was, but refers to moved nodes by their new ids."""

    element: E
    change: Change
    moved_from: NodeId | None = None


@frozen
class Diff:
    """Every node and edge of two graphs, each with how it changed, sorted by id."""

    nodes: tuple[Changed[Node], ...]
    edges: tuple[Changed[Edge], ...]

    @property
    def moves(self) -> dict[NodeId, NodeId]:
        """The new id of each moved node, by its old id."""
        return {item.moved_from: item.element.id for item in self.nodes if item.moved_from}


def hash_differs(old: Node, new: Node) -> bool:
    """Whether a function was edited, judged by its hash alone. A class is skipped: its methods report their edits."""
    return new.kind is Kind.FUNCTION and text_hash(old) != text_hash(new)


def diff(
    before: Snapshot,
    after: Snapshot,
    is_edited: Callable[[Node, Node], bool] = hash_differs,
    within: Diff | None = None,
) -> Diff:
    """Compares two snapshots. `is_edited` tells whether the text of a definition changed.

    To compare two views, pass the whole graphs' diff as `within`: a view lacks the code that shows what moved.
    """
    old_nodes, new_nodes = ({node.id: node for node in snapshot.nodes} for snapshot in (before, after))
    moves = within.moves if within else find_moves(old_nodes, new_nodes, is_edited)
    moves = {old: new for old, new in moves.items() if old in old_nodes and new in new_nodes}
    old_edges = {edge.id: edge for edge in (_rehang(edge, moves) for edge in before.edges)}
    new_edges = {edge.id: edge for edge in after.edges}
    edges = [Changed(edge, Change.REMOVED) for id, edge in old_edges.items() if id not in new_edges]
    edges += (Changed(edge, _change(old_edges.get(id), edge)) for id, edge in new_edges.items())
    return Diff(
        tuple(sorted(_changed_nodes(old_nodes, new_nodes, moves, is_edited), key=lambda item: item.element.id)),
        tuple(sorted(edges, key=lambda item: item.element.id)),
    )


def _changed_nodes(
    before: Mapping[NodeId, Node],
    after: Mapping[NodeId, Node],
    moves: Mapping[NodeId, NodeId],
    is_edited: Callable[[Node, Node], bool],
) -> Iterator[Changed[Node]]:
    origins = {new: old for old, new in moves.items()}
    for id, node in before.items():
        if id not in after and id not in moves:
            yield Changed(evolve(node, parent=node.parent and moves.get(node.parent, node.parent)), Change.REMOVED)
    for id, node in after.items():
        old = before.get(origins.get(id, id))
        change = Change.MODIFIED if old and is_edited(old, node) else _change(old, node)
        yield Changed(node, change, origins.get(id))


def _rehang(edge: Edge, moves: Mapping[NodeId, NodeId]) -> Edge:
    if edge.source not in moves and edge.target not in moves:
        return edge
    source, target = moves.get(edge.source, edge.source), moves.get(edge.target, edge.target)
    return evolve(edge, id=edge_id(source, edge.relation, target), source=source, target=target)


def _change(old: Element | None, new: Element) -> Change:
    if old is None:
        return Change.ADDED
    return Change.UNCHANGED if _traits(old) == _traits(new) else Change.MODIFIED


def _traits(element: Element) -> object:
    details = {key: value for key, value in element.details.items() if key != STALE_CAUSE}
    return element.classification, element.member_of, details
