"""Builds a scene, the boxes and arrows of one picture, with changes marked if there is a baseline."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from attrs import evolve, frozen

from graphlin.core.compare.diff import Change, IsEdited, hash_differs, text_hash
from graphlin.core.compare.graphs import changes_between
from graphlin.core.graph.damage import is_read
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reader import GraphReader
from graphlin.core.views.arrows import Pair, emphasise, merged_arrows, nearest_neighbours
from graphlin.core.views.scene import Arrow, Box, Breadcrumb, Scene, Viewpoint
from graphlin.core.views.tree import Tree
from graphlin.core.views.visible import VisibleBoxes
from graphlin.model.graph import Edge, Kind, Node

_STATIC_SAMPLES = 3


@frozen
class Changes:
    """The nodes and edges that differ from a baseline. A removed one is given as it was, any other as it is."""

    nodes: tuple[tuple[Change, Node], ...]
    edges: tuple[tuple[Change, Edge], ...]


def compare(before: Graph, after: Graph, is_edited: IsEdited | None = None, paths: Iterable[str] = ()) -> Changes:
    """Finds what changed between two graphs. A node that gains or loses an outgoing edge counts as modified."""

    def by_hashes(old: Node, new: Node) -> bool:
        if new.kind is Kind.CLASS and text_hash(old) != text_hash(new):
            return _members(before, old) == _members(after, new)  # Then its own lines differ.
        return hash_differs(old, new)

    found = changes_between(before, after, is_edited or by_hashes, paths)
    edges = [(item.change, item.element) for item in found.edges if item.change is not Change.UNCHANGED]
    changed = (item for item in found.nodes if item.change is not Change.UNCHANGED)
    nodes = {item.element.id: (item.change, item.element) for item in changed}
    for _, edge in edges:
        if edge.source not in nodes and (node := after.node(edge.source)):
            nodes[node.id] = (Change.MODIFIED, node)
    return Changes(tuple(nodes[id] for id in sorted(nodes)), tuple(edges))


def of_files_alone(changes: Changes) -> Changes:
    """Keeps only changes that come from parsed files. A git commit has no recorded facts, so all would seem new."""
    nodes = tuple(pair for pair in changes.nodes if any(map(is_read, pair[1].evidence)))
    return Changes(nodes, tuple(pair for pair in changes.edges if any(map(is_read, pair[1].evidence))))


def _members(graph: GraphReader, node: Node) -> list[str | None]:
    members = (member for member in graph.children(node.id) if member.evidence)
    return [text_hash(member) for member in sorted(members, key=lambda member: member.evidence[0].start_line or 0)]


@frozen
class Baseline:
    """An earlier graph to compare with, and what has changed since."""

    tree: Tree
    changes: Changes


def draw(tree: Tree, viewpoint: Viewpoint, baseline: Baseline | None = None) -> Scene:
    visible = VisibleBoxes(tree, viewpoint)
    boxes, arrows = visible.boxes, merged_arrows(visible)
    if baseline:
        opened = viewpoint.expanded or frozenset(box.id for box in boxes.values() if box.open)
        past = VisibleBoxes(baseline.tree, evolve(viewpoint, expanded=opened))
        boxes = _changed_boxes(visible, past, baseline.changes)
        arrows = _changed_arrows(visible, past, baseline.changes, arrows)
    drawable = [arrow for pair, arrow in arrows.items() if all(id in boxes for id in pair)]
    kept, left_out = nearest_neighbours(boxes, drawable)
    return Scene(
        revision=tree.index.revision,
        focus=tuple(Breadcrumb(item.id, item.name) for item in visible.focus),
        boxes=tuple(box for box in boxes.values() if box.id in kept),
        arrows=emphasise(boxes, [arrow for arrow in drawable if arrow.source in kept and arrow.target in kept]),
        is_library=tree.index.is_library,
        neighbours_left_out=left_out,
    )


def _changed_boxes(present: VisibleBoxes, past: VisibleBoxes, changes: Changes) -> dict[str, Box]:
    own = {node.id: change for change, node in changes.nodes}
    boxes = dict(present.boxes)
    for box in past.boxes.values():
        is_removed = box.node is not None and own.get(box.node) is Change.REMOVED
        if is_removed and (box.parent is None or box.parent in boxes):
            boxes[box.id] = box
    inside: defaultdict[str, Counter[Change]] = defaultdict(Counter)
    for change, node in changes.nodes:
        for id in (past if change is Change.REMOVED else present).holders(node.id):
            if id in boxes and boxes[id].node != node.id:
                inside[id][change] += 1

    def marked(box: Box) -> Box:
        own_change, inner = own.get(box.node) if box.node else None, inside[box.id]
        return evolve(box, change=own_change or (Change.MODIFIED if inner else None), changes_inside=inner)

    return {id: marked(box) for id, box in boxes.items()}


def _changed_arrows(
    present: VisibleBoxes, past: VisibleBoxes, changes: Changes, now: dict[Pair, Arrow]
) -> dict[Pair, Arrow]:
    then = merged_arrows(past)
    arrows = dict(now)
    for change, edge in changes.edges:
        for pair in (past if change is Change.REMOVED else present).lift(edge):
            if pair in now:
                arrows[pair] = evolve(now[pair], change=Change.MODIFIED if pair in then else Change.ADDED)
            elif pair in then:
                arrows[pair] = evolve(then[pair], change=Change.REMOVED)
    return arrows


def static_scenes(tree: Tree, max_boxes: int) -> dict[str, Scene]:
    """Precomputes the HTML export's scenes, one for each box that can be entered, until `max_boxes` are drawn."""
    scenes: dict[str, Scene] = {}
    pending: deque[tuple[str, ...]] = deque([()])
    while pending and (max_boxes > 0 or not scenes):
        focus = pending.popleft()
        id = focus[-1] if focus else ""
        if id in scenes:
            continue
        scene = draw(tree, Viewpoint(tree.lens, focus))
        arrows = (evolve(arrow, edges=arrow.edges[: _STATIC_SAMPLES if arrow.strong else 1]) for arrow in scene.arrows)
        scenes[id] = evolve(scene, arrows=tuple(arrows))
        max_boxes -= len(scene.boxes)
        for box in scene.boxes:
            if box.expandable and box.parent == (id or None):
                pending.append((*focus, box.id))
    return scenes
