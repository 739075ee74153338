"""Precomputes the scenes for the HTML export, which has no daemon to ask when the user drills in."""

from collections import deque

from attrs import evolve

from graphlin.core.views.draw import draw
from graphlin.core.views.scene import Scene, Viewpoint
from graphlin.core.views.tree import Tree

_SAMPLES = 3


def static_scenes(tree: Tree, max_boxes: int) -> dict[str, Scene]:
    """Draws scenes from the top down until `max_boxes` is used up. Keys are the focused box's id, "" for the top."""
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
