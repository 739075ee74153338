"""Finds code that has moved, and remembers the ids that it had, so that recorded facts and pins can follow it."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice
from math import inf
from operator import itemgetter
from posixpath import basename

from attrs import evolve, frozen

from graphlin.core.compare.diff import find_moves, text_hash
from graphlin.core.facts.file import FileFacts
from graphlin.core.graph.reader import GraphReader
from graphlin.core.graph.traversal import reachable
from graphlin.core.link.nodes import definition_nodes, folders_of
from graphlin.core.snippets import snippet_hash
from graphlin.model.graph import DEFINITION_KINDS, Kind, Node
from graphlin.model.ids import NodeId, node_id

Outline = dict[NodeId, Node]
"""The folders, modules and definitions of some files, by id."""
NewIds = dict[NodeId, NodeId]
"""The new id of each node that moved, by its old id."""

_EMPTY = snippet_hash(b"", 1, 1)
_REMEMBERED_CHANGES = 20


@frozen
class NodeMove:
    """One node's change of id, as seen in any worktree of the repository. This is a stored format."""

    old: NodeId
    new: NodeId
    seen_at: float


class MovedIds:
    """Gives the id that a node has in one graph, from an id that it had on any branch."""

    def __init__(self, moves: Iterable[NodeMove], graph: GraphReader) -> None:
        self._graph = graph
        self.path_now = cache(self._path_now)
        self._from: defaultdict[NodeId, list[NodeMove]] = defaultdict(list)
        self._to: defaultdict[NodeId, list[NodeId]] = defaultdict(list)
        for move in sorted(moves, key=lambda move: -move.seen_at):
            self._from[move.old].append(move)
            self._to[move.new].append(move.old)

    def now(self, id: str, named_at: float = inf) -> NodeId:
        """The node's id here. If it is absent, that is the id that it would have in a file that is here, or `id`."""
        if len(ids := self.known(id, named_at)) == 1:
            return ids[0]
        in_place = (each for each in ids if self._graph.node(node_id(Kind.MODULE, path_of(each))))
        return next(chain(filter(self._graph.node, ids), in_place), NodeId(id))

    def known(self, id: str, named_at: float = inf) -> list[NodeId]:
        """Every id that the node has had, likeliest first. If it moved after `named_at`, `id` may be another's now."""
        start = NodeId(id)
        if start not in self._from and start not in self._to:
            return [start]

        def later(id: NodeId, since: float = 0) -> Iterator[NodeId]:
            return reachable(id, lambda id: (move.new for move in self._from[id] if move.seen_at >= since))

        related = (each for earlier in reachable(start, self._to.__getitem__) for each in later(earlier))
        return list(dict.fromkeys((*islice(later(start, named_at), 1, None), *related)))

    def _path_now(self, path: str, named_at: float) -> str:
        """Where a file or folder has moved to, by itself or with a folder that holds it."""
        for id in ids_along(path):
            if (new := self.now(id, named_at)) != id:
                return path_of(new) + path.removeprefix(path_of(id))
        return path


class RecentChanges:
    """The code that lately left or joined the map. A move may take two saves: a copy, and then a deletion."""

    def __init__(self) -> None:
        self._changes: deque[tuple[Outline, Outline]] = deque(maxlen=_REMEMBERED_CHANGES)

    def add(self, before: Outline, after: Outline) -> None:
        self._changes.append((_without(before, after), _without(after, before)))

    def moves(self) -> NewIds:
        left: Outline = {}
        joined: Outline = {}
        for gone, come in self._changes:
            left, joined = _without(left, come) | gone, _without(joined, gone) | _without(come, left)
        return moves_between(left, joined)


def moves_between(before: Outline, after: Outline) -> NewIds:
    """The moves that `diff` sees, but that empty files are not alike: each new Python package has one."""
    before = {id: evolve(node, evidence=()) if text_hash(node) == _EMPTY else node for id, node in before.items()}
    return find_moves(before, after, _is_edited)


def renamed_by_upgrade(file: FileFacts, before: Outline, absent: Iterable[NodeId]) -> NewIds:
    """Find the ids that this release gives to a file's definitions, from the nodes that an earlier one made of it.

    The file may have been edited since. Of the `absent` ids there are no nodes, as for code on another branch.
    """
    # Earlier releases numbered every anonymous function, as `Definition.name` does.
    nodes = zip(definition_nodes(file), file.definitions, strict=False)  # Constants come last.
    news = {node.id: (node.kind.value, definition.name, text_hash(node)) for node, definition in nodes}
    in_order = sorted(before.values(), key=lambda node: (node.evidence[0].start_line or 0, node.id))
    olds = {node.id: (node.kind.value, node.name, text_hash(node)) for node in in_order}
    olds |= {id: (id.partition(":")[0], id.partition(f"{file.path}#")[2], None) for id in absent if id not in olds}
    for id in [id for id in olds if id in news and "<lambda" not in id]:
        del olds[id], news[id]
    moves = NewIds()
    for trait in (itemgetter(0, 1, 2), itemgetter(0, 2), itemgetter(0, 1)):
        alike = defaultdict[object, deque[NodeId]](deque)
        for id, new in news.items():
            alike[trait(new)].append(id)
        for id in list(olds):
            if found := alike[trait(olds[id])]:
                moves[id] = found.popleft()
                del olds[id], news[moves[id]]
    return {old: new for old, new in moves.items() if old != new}


def outline(graph: GraphReader, paths: Collection[str]) -> Outline:
    def definitions_in(id: NodeId) -> Iterator[Node]:
        for child in graph.children(id):
            if child.kind in DEFINITION_KINDS:
                yield from (child, *definitions_in(child.id))

    folders = {node_id(Kind.FOLDER, folder) for path in paths for folder in folders_of(path)}
    modules = [node_id(Kind.MODULE, path) for path in paths]
    nodes = (*map(graph.node, (*sorted(folders), *modules)), *(node for id in modules for node in definitions_in(id)))
    return {node.id: node for node in nodes if node}


def ids_along(path: str) -> list[NodeId]:
    """The ids that a path would have as a module and as a folder, then those of the folders above it."""
    return [node_id(Kind.MODULE, path), *(node_id(Kind.FOLDER, each) for each in (path, *folders_of(path)))]


def path_of(id: str) -> str:
    """The path within the id of a folder, module or definition. Other ids hold none, and give an empty string."""
    kind, _, key = id.partition(":")
    if kind in DEFINITION_KINDS:
        # A private method's name begins with `#`.
        return key.replace(".#", ".").rpartition("#")[0]
    return key if kind in (Kind.FOLDER, Kind.MODULE) else ""


def _is_edited(old: Node, new: Node) -> bool:
    # The old text is gone, so an edit to a class cannot be told from one to its methods. Its file's name decides.
    is_same_class = new.kind is Kind.CLASS and basename(old.path or "") == basename(new.path or "")
    return text_hash(old) != text_hash(new) and not is_same_class


def _without(nodes: Outline, others: Mapping[NodeId, Node]) -> Outline:
    return {id: node for id, node in nodes.items() if id not in others}
