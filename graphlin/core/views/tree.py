"""The hierarchy of all possible boxes. A service holds the code that it runs, so a shared module appears in each."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import dirname

from attrs import evolve, frozen

from graphlin.core.graph.index import RUNNING_KINDS, Folders, RevisionIndex, is_test
from graphlin.core.views.scene import ViewFilter
from graphlin.model.graph import Classification, Edge, Kind, Node, is_doubtful, is_value_or_type
from graphlin.model.ids import NodeId, node_id

MAX_BOXES_PER_LEVEL = 36
_FEW_CONSTANTS = 3
"""With more than these, a module's constants and type aliases share one box beside its code."""

Scope = NodeId | None
"""The service inside which code is seen; None for code seen as it lies on disk, and for all that is not code."""


@frozen
class TreeItem:
    """One entry in the tree of all boxes that the viewer could draw, such as a service, folder or function."""

    id: str
    name: str
    node: Node | None
    scope: Scope
    overflow: tuple["TreeItem", ...] = ()
    """The items folded into an "N more" box, which has no node; or the members of a boundary."""

    @property
    def is_boundary(self) -> bool:
        return self.node is not None and bool(self.overflow)

    def nodes(self) -> Iterator[Node]:
        if self.node:
            yield self.node
        for item in self.overflow:
            yield from item.nodes()


class Tree:
    def __init__(self, index: RevisionIndex, lens: ViewFilter) -> None:
        self.index = index
        self.lens = lens
        self.is_physical = lens.files or index.is_library
        self._folders: dict[Scope, Folders] = {}
        self._children: dict[str | None, Sequence[TreeItem]] = {}

    def folders(self, scope: Scope) -> Folders:
        if scope not in self._folders:
            self._folders[scope] = Folders(self.index, self._modules(scope))
        return self._folders[scope]

    def children(self, item: TreeItem | None) -> Sequence[TreeItem]:
        """The items directly inside `item` or, given None, the outermost ones."""
        id = item.id if item else None
        if id not in self._children:
            found = [child for child in self._find_children(item) if self._admits(child)]
            self._children[id] = self._within_limit(id, sorted(found, key=_reading_order))
        return self._children[id]

    @cached_property
    def surroundings(self) -> list[TreeItem]:
        """The stores, hosts and packages outside the code, which get a box only where an arrow reaches them."""
        parts = [part for part in self.index.parts.values() if part.kind not in RUNNING_KINDS and self.is_physical]
        packages = self.index.of_kind(Kind.PACKAGE) if self.lens.packages else ()
        return [item for node in (*parts, *packages) if self._admits(item := self._item(node, None))]

    @cached_property
    def recorded_edges(self) -> Sequence[Edge]:
        """Extra edges to draw, which subclasses take from recorded facts."""
        return ()

    def size(self, item: TreeItem) -> int:
        """The number of modules in a folder or service, or of nodes in anything else."""
        if item.node is None or item.overflow:
            return len(item.overflow)
        if item.node.kind in RUNNING_KINDS:
            return len(self.index.members[item.node.id])
        if item.node.kind is Kind.FOLDER:
            return self.folders(item.scope).sizes[item.node.id]
        return self.index.graph.descendant_count(item.node.id)

    def is_expandable(self, item: TreeItem) -> bool:
        is_part = item.node is not None and item.node.kind in RUNNING_KINDS
        return self.size(item) > 0 or (is_part and bool(self.children(item)))

    def paths_to(self, id: NodeId, parts: Sequence[NodeId] = ()) -> list[list[TreeItem]]:
        """The chains of nested boxes that lead to a node, one for each service that runs it (or each of `parts`)."""
        lineage = {node.id for node in self.index.lineage(id)}
        starts = [lineage] if self.is_physical else [lineage | {part} for part in parts or self.index.parts_of(id)]
        return [steps for wanted in starts if (steps := self._descend(wanted))]

    def _descend(self, wanted: set[NodeId]) -> list[TreeItem]:
        steps: list[TreeItem] = []
        level = [*self.children(None), *self.surroundings]
        while step := next((item for item in level if any(node.id in wanted for node in item.nodes())), None):
            steps.append(step)
            level = list(self.children(step))
        return steps

    def _modules(self, scope: Scope) -> Sequence[Node]:
        if scope is not None:
            return self.index.members[scope]
        with_tests = self.lens.files and self.lens.tests
        return [module for module in self.index.modules if with_tests or not is_test(module)]

    def _find_children(self, item: TreeItem | None) -> Sequence[TreeItem]:
        if item is None:
            parts = [self._item(part, None) for part in self.index.parts.values()]
            return self._in_folder(None, None) if self.is_physical else parts
        if item.node is None:
            return item.overflow
        if item.node.kind in RUNNING_KINDS:
            return self._in_service(item.node.id)
        if item.node.kind is Kind.FOLDER:
            return self._in_folder(item.node.id, item.scope)
        inside = [node for node in self.index.graph.children(item.node.id) if serves(node, item.scope)]
        prefix = f"{item.node.name}."
        return [evolve(self._item(node, item.scope), name=node.name.removeprefix(prefix)) for node in inside]

    def _in_service(self, service: NodeId) -> list[TreeItem]:
        folders = self.folders(service)
        chain = folders.chain(None)
        declared_elsewhere = [
            self._item(route, service)
            for route in self.index.entrances
            if service in route.member_of and route.parent not in folders.modules
        ]
        return [*self._in_folder(chain[-1].id if chain else None, service), *declared_elsewhere]

    def _in_folder(self, id: NodeId | None, scope: Scope) -> list[TreeItem]:
        folders = self.folders(scope)
        chains = ([node, *folders.chain(node.id)] for node in list(folders.inside[id]))
        return [evolve(self._item(chain[-1], scope), name="/".join(node.name for node in chain)) for chain in chains]

    def _item(self, node: Node, scope: Scope) -> TreeItem:
        return TreeItem(f"{scope}|{node.id}" if scope else node.id, node.name, node, scope)

    def _admits(self, item: TreeItem) -> bool:
        return self.lens.tentative or item.node is None or item.node.classification is Classification.ACCEPTED

    def _within_limit(self, parent: str | None, items: list[TreeItem]) -> Sequence[TreeItem]:
        values = tuple(item for item in items if _is_value(item))
        if _FEW_CONSTANTS < len(values) < len(items):
            code = [item for item in items if not _is_value(item)]
            return [*self._within_limit(parent, code), more_box(f"{parent or ''}=", values)]
        if len(items) <= MAX_BOXES_PER_LEVEL:
            return items
        largest = {item.id for item in sorted(items, key=self._prominence)[: MAX_BOXES_PER_LEVEL - 1]}
        rest = tuple(item for item in items if item.id not in largest)
        return [*(item for item in items if item.id in largest), more_box(f"{parent or ''}+", rest)]

    def _prominence(self, item: TreeItem) -> tuple[int, bool, int]:
        """Ranks items for a crowded level: folders first, outside services last. Sizes are rough, to hold still."""
        node = item.node
        if node and node.kind is Kind.EXTERNAL:
            return 2, is_doubtful(node), "vendor" not in node.details
        return node is not None and node.kind is not Kind.FOLDER, False, -self.size(item).bit_length()


def more_box(id: str, folded: tuple[TreeItem, ...]) -> TreeItem:
    kinds = sorted({"constants" if item.node and item.node.kind is Kind.CONSTANT else "types" for item in folded})
    name = " and ".join(kinds) if id.endswith("=") else "more"
    return TreeItem(id, f"{len(folded)} {name}", None, folded[0].scope, folded)


def _is_value(item: TreeItem) -> bool:
    return item.node is not None and is_value_or_type(item.node)


def serves(node: Node, scope: Scope) -> bool:
    """Whether a node belongs in this service's box. Another service's route in a shared module does not."""
    return scope is None or not node.member_of or scope in node.member_of


def _reading_order(item: TreeItem) -> tuple[bool, str, str]:
    return item.node is None or item.node.kind is not Kind.FOLDER, item.name.lower(), item.id


@frozen
class BoxPath:
    """The ids of the boxes from the outermost down to a node's own."""

    boxes: tuple[str, ...]
    is_exact: bool
    """False if the node has no box of its own, and the last box is only the nearest to it."""


def box_paths_to(tree: Tree, id: NodeId) -> list[BoxPath]:
    """Finds the boxes that lead down to a node, for search results, agents' markers and deep links."""
    if found := tree.paths_to(id):
        return [
            BoxPath(tuple(item.id for item in steps), any(n.id == id for n in steps[-1].nodes())) for steps in found
        ]
    kind, _, path = id.partition(":")
    while kind in (Kind.MODULE, Kind.FOLDER) and path:
        if near := _paths_to_folder(tree, node_id(Kind.FOLDER, path)):
            return near
        path = dirname(path)
    return []


def _paths_to_folder(tree: Tree, folder: NodeId) -> list[BoxPath]:
    """The paths to a folder's box. In the system view, the folder must hold code of exactly one service."""
    parts = () if tree.is_physical else [part for part in tree.index.parts if tree.folders(part).sizes[folder]]
    found = tree.paths_to(folder, parts if len(parts) == 1 else ())
    return [BoxPath(tuple(item.id for item in steps), is_exact=False) for steps in found]
