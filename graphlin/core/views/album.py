"""Every scene that can be drilled into, for a page that has no daemon to ask."""

from collections import deque

from graphlin.core.views.draw import draw
from graphlin.core.views.scene import Scene, Viewpoint
from graphlin.core.views.tree import Tree


def album(tree: Tree, max_boxes: int) -> dict[str, Scene]:
    """By the id of the box in focus, the empty string for none. Outer scenes come first, until the boxes run out."""
    scenes: dict[str, Scene] = {}
    pending: deque[tuple[str, ...]] = deque([()])
    while pending and (max_boxes > 0 or not scenes):
        focus = pending.popleft()
        id = focus[-1] if focus else ""
        if id in scenes:
            continue
        scenes[id] = scene = draw(tree, Viewpoint(tree.lens, focus))
        max_boxes -= len(scene.boxes)
        for box in scene.boxes:
            if box.expandable and box.parent == (id or None):
                pending.append((*focus, box.id))
    return scenes
