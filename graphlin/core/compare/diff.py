"""Compares two graphs. Moved code, shifted lines and staleness do not count as changes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from enum import StrEnum
from operator import attrgetter
from typing import Generic, TypeVar

from attrs import evolve, frozen

from graphlin.core.graph.damage import STALE_CAUSE
from graphlin.model.graph import DEFINITION_KINDS, Edge, Element, Kind, Node, Snapshot
from graphlin.model.ids import NodeId, edge_id

E = TypeVar("E", Node, Edge)
IsEdited = Callable[[Node, Node], bool]
"""Tells whether the text of a definition changed, given its old node and its new one."""
_Nodes = Mapping[NodeId, Node]
_CODE_KINDS = frozenset({Kind.FOLDER, Kind.MODULE, *DEFINITION_KINDS})

_Key = Callable[[Node], Hashable | None]


class Change(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    MODIFIED = "modified"
    UNCHANGED = "unchanged"


@frozen
class Changed(Generic[E]):
    """A node or edge, marked with how it changed. A removed one keeps its old data, but moved nodes' new ids."""

    element: E
    change: Change
    moved_from: NodeId | None = None


@frozen
class Diff:
    """Nodes and edges of two graphs, each with how it changed, sorted by id."""

    nodes: tuple[Changed[Node], ...]
    edges: tuple[Changed[Edge], ...]

    @property
    def moves(self) -> dict[NodeId, NodeId]:
        """The new id of each moved node, by its old id."""
        return {item.moved_from: item.element.id for item in self.nodes if item.moved_from}


def hash_differs(old: Node, new: Node) -> bool:
    """Whether a function or constant was edited, judged by its hash alone. A class is left to its methods."""
    return new.kind in (Kind.FUNCTION, Kind.CONSTANT) and text_hash(old) != text_hash(new)


def diff(before: Snapshot, after: Snapshot, is_edited: IsEdited = hash_differs, within: Diff | None = None) -> Diff:
    """Lists how two graphs differ. For two system views, `within` is the full graphs' diff, which says what moved."""
    old_nodes, new_nodes = ({node.id: node for node in snapshot.nodes} for snapshot in (before, after))
    moves = within.moves if within else find_moves(old_nodes, new_nodes, is_edited)
    moves = {old: new for old, new in moves.items() if old in old_nodes and new in new_nodes}
    old_edges = {edge.id: edge for edge in (_rehang(edge, moves) for edge in before.edges)}
    new_edges = {edge.id: edge for edge in after.edges}
    edges = [Changed(edge, Change.REMOVED) for id, edge in old_edges.items() if id not in new_edges]
    edges += (Changed(edge, _change(old_edges.get(id), edge)) for id, edge in new_edges.items())
    nodes, by_id = _changed_nodes(old_nodes, new_nodes, moves, is_edited), attrgetter("element.id")
    return Diff(tuple(sorted(nodes, key=by_id)), tuple(sorted(edges, key=by_id)))


def completed(changes: Diff, after: Snapshot) -> Diff:
    """Adds to some changes every other node and edge of the later graph, as unchanged."""

    def complete(listed: tuple[Changed[E], ...], elements: tuple[E, ...]) -> tuple[Changed[E], ...]:
        items = {each.id: Changed(each, Change.UNCHANGED) for each in elements} | {it.element.id: it for it in listed}
        return tuple(items[id] for id in sorted(items))

    return Diff(complete(changes.nodes, after.nodes), complete(changes.edges, after.edges))


def _changed_nodes(
    before: _Nodes, after: _Nodes, moves: Mapping[NodeId, NodeId], is_edited: IsEdited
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


def find_moves(before: _Nodes, after: _Nodes, is_edited: IsEdited) -> dict[NodeId, NodeId]:
    """Detects code that moved, and maps each old node id to its new one. An ambiguous match is not a move."""
    gone = {id: node for id, node in before.items() if id not in after and node.kind in _CODE_KINDS}
    come = {id: node for id, node in after.items() if id not in before and node.kind in _CODE_KINDS}
    moves: dict[NodeId, NodeId] = {}

    def accept(pairs: Iterable[tuple[Node, Node]]) -> None:
        for old, new in list(pairs):
            if old.id in gone and new.id in come:
                moves[gone.pop(old.id).id] = come.pop(new.id).id

    def alike(old_key: _Key, new_key: _Key | None = None) -> list[tuple[Node, Node]]:
        olds, news = _unique(gone.values(), old_key), _unique(come.values(), new_key or old_key)
        return [(old, news[key]) for key, old in olds.items() if key in news]

    accept(alike(lambda node: (hash := text_hash(node)) and (node.name, hash)))
    accept(alike(lambda node: text_hash(node) if node.kind is Kind.MODULE else None))
    accept(pair for pair in alike(_definition_name) if not is_edited(*pair))
    settled = -1
    while settled < len(moves):
        settled = len(moves)
        # A container goes where most of its content went, and takes along what has kept its name.
        votes = Counter((before[old].parent, after[new].parent) for old, new in moves.items())
        homes = ((gone.get(old), come.get(new)) for (old, new), _ in votes.most_common() if old and new)
        accept((old, new) for old, new in homes if old and new and _is_same_container(old, new))
        accept(alike(lambda node: node.parent in moves and (moves[node.parent], node.name), _place))
    return moves


def text_hash(node: Node) -> str | None:
    return node.evidence[0].hash if node.evidence else None


def _place(node: Node) -> Hashable:
    return node.parent, node.name


def _definition_name(node: Node) -> str | None:
    return node.name if node.kind in DEFINITION_KINDS else None


def _is_same_container(old: Node, new: Node) -> bool:
    return old.kind is new.kind and _definition_name(old) == _definition_name(new)


def _unique(nodes: Iterable[Node], key: _Key) -> dict[Hashable, Node]:
    groups: defaultdict[Hashable, list[Node]] = defaultdict(list)
    for node in nodes:
        if found := key(node):
            groups[node.kind, found].append(node)
    return {found: group[0] for found, group in groups.items() if len(group) == 1}
