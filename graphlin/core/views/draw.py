"""Builds a scene, the boxes and arrows of one picture, with changes marked if there is a baseline."""

from collections import Counter, defaultdict

from attrs import evolve, frozen

from graphlin.core.compare.diff import Change
from graphlin.core.views.arrows import Pair, merged_arrows
from graphlin.core.views.changes import Changes
from graphlin.core.views.emphasis import emphasise, nearest_neighbours
from graphlin.core.views.scene import Arrow, Box, Breadcrumb, Scene, Viewpoint
from graphlin.core.views.tree import Tree
from graphlin.core.views.visible import VisibleBoxes


@frozen
class Baseline:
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
        change = own.get(box.node) if box.node else None
        return evolve(
            box, change=change or (Change.MODIFIED if inside[box.id] else None), changes_inside=inside[box.id]
        )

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
