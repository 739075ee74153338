"""Every scene that can be drilled into, for a page that has no daemon to ask."""

from collections import deque

from attrs import evolve

from graphlin.core.views.draw import draw
from graphlin.core.views.scene import Scene, Viewpoint
from graphlin.core.views.tree import Tree

_SAMPLES = 3


def static_scenes(tree: Tree, max_boxes: int) -> dict[str, Scene]:
    """By the id of the box in focus, the empty string for none. Outer scenes come first, until the boxes run out."""
    scenes: dict[str, Scene] = {}
    pending: deque[tuple[str, ...]] = deque([()])
    while pending and (max_boxes > 0 or not scenes):
        focus = pending.popleft()
        id = focus[-1] if focus else ""
        if id in scenes:
            continue
        scene = draw(tree, Viewpoint(tree.lens, focus))
        arrows = (evolve(arrow, edges=arrow.edges[: _SAMPLES if arrow.strong else 1]) for arrow in scene.arrows)
        scenes[id] = evolve(scene, arrows=tuple(arrows))
        max_boxes -= len(scene.boxes)
        for box in scene.boxes:
            if box.expandable and box.parent == (id or None):
                pending.append((*focus, box.id))
    return scenes
