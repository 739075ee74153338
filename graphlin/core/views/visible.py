"""Works out which boxes are visible, given what the user has opened, and which of them holds any given node."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from graphlin.core.graph.index import RUNNING_KINDS, Crossing, is_test
from graphlin.core.views.scene import Box, Viewpoint
from graphlin.core.views.tree import Scope, Tree, TreeItem, more_box, serves
from graphlin.model.graph import Basis, Classification, Edge, Evidence, Kind, Node, Validity, is_recorded
from graphlin.model.ids import NodeId

MAX_BOXES = 400
"""Once a scene has this many boxes, no more are opened."""
_SMALL_PROJECT_MODULES = 10
_SHARE_THAT_OPENS = 0.6
_SHARE_THAT_OPENS_DEEPER = 0.85
_STORES = (Kind.DATASTORE, Kind.QUEUE)
_COUNTED = dict.fromkeys(_STORES, "item") | dict.fromkeys((Kind.FOLDER, *RUNNING_KINDS), "file")
NOWHERE = ""


def best_basis(evidence: Sequence[Evidence]) -> Basis:
    found = {item.basis for item in evidence}
    return next((basis for basis in Basis if basis in found), Basis.PARSED)


def _unbounded(items: Sequence[TreeItem]) -> Iterator[TreeItem]:
    """Replaces each boundary (a recorded group of boxes) by its members, so that they show under their own names."""
    for item in items:
        yield from _unbounded(item.overflow) if item.is_boundary else (item,)


class VisibleBoxes:
    def __init__(self, tree: Tree, viewpoint: Viewpoint) -> None:
        self.tree = tree
        self.focus: list[TreeItem] = []
        self.boxes: dict[str, Box] = {}
        self.scopes: list[Scope] = [None] if tree.is_physical else []
        """The services whose code is visible. None stands for code shown as it lies on disk."""
        self._expanded = viewpoint.expanded
        self._shown: defaultdict[Scope, dict[NodeId, str]] = defaultdict(dict)
        self._recorded: dict[NodeId, str] = {}

        level, surroundings = [*tree.children(None)], tree.surroundings
        for id in viewpoint.focus:
            folded = (each for item in level if item.node is None for each in item.overflow)
            step = next((item for item in (*level, *folded, *surroundings) if item.id == id), None)
            if step is None or not tree.is_expandable(step):
                break
            surroundings = [item for item in (*surroundings, *level) if item is not step]
            self.focus.append(step)
            self._enter(step)
            level = [*tree.children(step)]
        for item in self.focus[-1:] or self._unfolded(level):
            self._add(item, None, is_open=bool(self.focus) or self._opens(item))
        for item in _unbounded(surroundings):
            self._add(item, None, is_open=False, outside=True)
        # A boundary that is drawn around its members, further in, needs no box of its own as well.
        for box in [box for box in self.boxes.values() if box.open and box.kind == Kind.BOUNDARY]:
            if box.node and (alone := self.boxes.get(box.node)) and not alone.expandable:
                del self.boxes[alone.id]
                self._recorded[box.node] = box.id

    def holders(self, id: NodeId) -> list[str]:
        """The innermost box around a node, in each service that runs it."""
        if is_recorded(id):
            return [self._recorded[id]] if id in self._recorded else []
        parts = [None] if self.tree.is_physical else self.tree.index.parts_of(id)
        return [box for part in parts if (box := self._place(id, part))]

    def ends(self, crossing: Crossing) -> tuple[str, str]:
        edge = crossing.edge
        return self._place(edge.source, crossing.source_part), self._place(edge.target, crossing.target_part)

    def lift(self, edge: Edge) -> list[tuple[str, str]]:
        """The pairs of visible boxes between which an edge runs."""
        index = self.tree.index
        if self.tree.is_physical:
            return [(self._place(edge.source, None), self._place(edge.target, None))]
        shared = [part for part in index.parts_of(edge.source) if part in index.parts_of(edge.target)]
        within = [(self._place(edge.source, part), self._place(edge.target, part)) for part in shared]
        return within + [self.ends(crossing) for crossing in index.crossings_of(edge)]

    def assignment(self, scope: Scope) -> dict[NodeId, str]:
        """Maps each node to the visible box that stands for it, for summing one service's edges into arrows."""
        index, shown = self.tree.index, self._shown[scope]
        modules = self.tree.folders(scope).modules
        if scope is None:
            return shown | {module.id: NOWHERE for module in index.modules if module.id not in modules}
        # A service's folder also holds modules that the service does not run, so its own are named one by one.
        folders = {id: self._nearest(id, scope) or scope for id in {module.parent for module in modules.values()}}
        boxes = {module.id: folders[module.parent] for module in modules.values()}
        boxes |= {id: box for id, box in shown.items() if not id.startswith(f"{Kind.FOLDER}:")}
        boxes |= {node.id: NOWHERE for node in index.entrances if not serves(node, scope)}
        return boxes | {id: box for id, box in self._shown[None].items() if id.startswith(f"{Kind.PACKAGE}:")}

    def _place(self, id: NodeId, part: NodeId | None) -> str:
        if part is None:
            modules = self.tree.folders(None).modules
            is_hidden = any(is_test(node) and node.id not in modules for node in self.tree.index.lineage(id))
            return NOWHERE if is_hidden else self._nearest(id, None)
        scope = part if self.tree.index.parts[part].kind in RUNNING_KINDS else None
        return self._nearest(id, scope) or self._shown[None].get(part, NOWHERE)

    def _nearest(self, id: NodeId | None, scope: Scope) -> str:
        shown = self._shown[scope]
        return next((shown[node.id] for node in self.tree.index.lineage(id) if node.id in shown), NOWHERE)

    def _opens(self, item: TreeItem) -> bool:
        if len(self.boxes) >= MAX_BOXES:
            return False
        if item.is_boundary:
            return f"!{item.id}" not in (self._expanded or ())
        if self._expanded is not None:
            return item.id in self._expanded and self.tree.is_expandable(item)
        is_at_top = not self.focus or self.focus[-1].id == item.scope
        if not is_at_top or item.node is None or item.node.kind is not Kind.FOLDER:
            return False
        total = self.tree.folders(item.scope).sizes[None]
        is_first = not any(box.open and box.kind == Kind.FOLDER for box in self.boxes.values())
        share = _SHARE_THAT_OPENS if is_first else _SHARE_THAT_OPENS_DEEPER
        return total <= _SMALL_PROJECT_MODULES or self.tree.size(item) >= share * total

    def _enter(self, item: TreeItem) -> None:
        if item.node and item.node.kind in RUNNING_KINDS and item.node.id not in self.scopes:
            self.scopes.append(item.node.id)

    def _add(self, item: TreeItem, parent: str | None, *, is_open: bool, outside: bool = False) -> None:
        self.boxes[item.id] = self._box(item, parent, is_open, outside)
        for node in item.nodes():
            (self._recorded if is_recorded(node.id) else self._shown[item.scope])[node.id] = item.id
        if is_open:
            self._enter(item)
            for child in self._unfolded(self.tree.children(item)):
                self._add(child, item.id, is_open=self._opens(child))

    def _unfolded(self, level: Sequence[TreeItem]) -> Iterator[TreeItem]:
        """Yields a level's items, taking out of its "N more" box any that the user has open."""
        for item in level:
            if item.node is not None or self._opens(item) or self._expanded is None:
                yield item
                continue
            yield from (each for each in item.overflow if each.id in self._expanded)
            if rest := tuple(each for each in item.overflow if each.id not in self._expanded):
                yield more_box(item.id, rest)

    def _box(self, item: TreeItem, parent: str | None, is_open: bool, outside: bool) -> Box:
        node = item.node
        return Box(
            id=item.id,
            node=node.id if node else None,
            kind=node.kind if node else "more",
            name=item.name,
            summary=self._summary(item, node) if node else "",
            parent=parent,
            path=node.path if node else None,
            details=self._details(node) if node else {},
            basis=best_basis(node.evidence if node else ()),
            stale=node is not None and node.validity is Validity.STALE,
            tentative=node is not None and node.classification is Classification.TENTATIVE,
            expandable=self.tree.is_expandable(item),
            open=is_open,
            outside=outside,
        )

    def _details(self, node: Node) -> dict[str, str]:
        """A node's details. A service that names no language gets the one that most of its code is in."""
        members = self.tree.index.members.get(node.id, ())
        languages = Counter(module.details["language"] for module in members if "language" in module.details)
        return {"language": languages.most_common(1)[0][0], **node.details} if languages else dict(node.details)

    def _summary(self, item: TreeItem, node: Node) -> str:
        if is_recorded(node.id):
            return node.kind.replace("_", " ")
        graph, noun = self.tree.index.graph, _COUNTED.get(node.kind)
        size = self.tree.size(item) if noun else 0
        if size and node.kind in _STORES and len(kinds := {each.kind for each in graph.children(node.id)}) == 1:
            noun = kinds.pop()
        return f"{size:,} {noun}{'s' * (size != 1)}" if size else ""
