"""Detects code that moved between two graphs. Ids hold paths, so a move would otherwise look like a removal."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from graphlin.model.graph import Kind, Node
from graphlin.model.ids import NodeId

_CODE_KINDS = frozenset({Kind.FOLDER, Kind.MODULE, Kind.CLASS, Kind.FUNCTION})

_Key = Callable[[Node], Hashable | None]


def find_moves(
    before: Mapping[NodeId, Node], after: Mapping[NodeId, Node], is_edited: Callable[[Node, Node], bool]
) -> dict[NodeId, NodeId]:
    """Maps the old id of each moved node to its new id. Where two candidates fit equally well, neither is taken."""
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
    return node.name if node.kind in (Kind.CLASS, Kind.FUNCTION) else None


def _is_same_container(old: Node, new: Node) -> bool:
    return old.kind is new.kind and _definition_name(old) == _definition_name(new)


def _unique(nodes: Iterable[Node], key: _Key) -> dict[Hashable, Node]:
    groups: defaultdict[Hashable, list[Node]] = defaultdict(list)
    for node in nodes:
        if found := key(node):
            groups[node.kind, found].append(node)
    return {found: group[0] for found, group in groups.items() if len(group) == 1}
