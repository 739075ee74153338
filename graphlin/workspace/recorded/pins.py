"""Gives the boxes of moved code the positions that they had. The old positions stay, for the other branches."""

import re
from collections.abc import Mapping

from attrs import evolve

from graphlin.core.recorded.moves import path_of
from graphlin.model.ids import NodeId
from graphlin.workspace.positions import NODE_IN_BOX, Arrangement, Spot, keep_positions, kept_positions
from graphlin.workspace.view import WorkspaceView

_FIXED_LEVEL = re.compile(r"around |flow:|(.*\|)?boundary:")
"""Matches the levels that hold a box wherever its code lies."""


def carry_positions(view: WorkspaceView, moves: Mapping[NodeId, NodeId], earlier: Mapping[NodeId, NodeId]) -> None:
    """Copy positions to new ids. A pin that `moves` now takes the place of a position; any other fills only a gap."""
    if not (new_ids := {**earlier, **moves}):
        return

    def renamed(box: str, ids: Mapping[NodeId, NodeId] = new_ids) -> str:
        return NODE_IN_BOX.sub(lambda found: ids.get(NodeId(found[0]), found[0]), box)

    homes = {level: arrangement.home for level, arrangement in kept_positions(view.kept).items()}
    placed = {box for home in homes.values() for box in home}
    carried: dict[str, dict[str, Spot]] = {}
    for level, home in homes.items():
        for box, spot in home.items():
            new_level, new_box = renamed(level), renamed(box)
            if spot.pinned and any(id in moves and view.graph.node(id) for id in NODE_IN_BOX.findall(box)):
                # Its id is another function's now.
                carried.setdefault(level, {}).setdefault(box, evolve(spot, pinned=False))
            if new_box != box:
                is_free, moves_now = new_box not in placed, renamed(box, moves) != box
            else:
                # Such as a route, whose id holds no path, in a file that has moved.
                is_free, moves_now = box not in homes.get(new_level, {}), renamed(level, moves) != level
            if is_free or (spot.pinned and moves_now):
                if spot.pinned and new_box != box and not _FIXED_LEVEL.match(level):
                    new_level, new_box = _place(view, new_level, new_box)
                carried.setdefault(new_level, {})[new_box] = evolve(spot, away=spot.away and new_box == box)
    levels = {level: Arrangement(homes.get(level, {}) | spots) for level, spots in carried.items()}
    keep_positions(view.kept, levels, view.policy, moved={box for spots in carried.values() for box in spots})


def _place(view: WorkspaceView, level: str, box: str) -> tuple[str, str]:
    """Find the level and the id of a box whose code may have gone to another folder, or to another service."""
    # These take 160 ms to import, and a pinned box seldom moves.
    from graphlin.core.views.scene import ViewFilter
    from graphlin.core.views.tree import box_paths_to
    from graphlin.workspace.viewing import tree_of

    scope, _, node = box.rpartition("|")
    tree = tree_of(view.graph, ViewFilter(files=not scope))
    paths = [path.boxes for path in box_paths_to(tree, NodeId(node)) if path.is_exact and path_of(node)]
    if boxes := min(paths, key=lambda boxes: boxes[-1] != box, default=None):
        top = level if level in ("system", "files") else "system" if tree.index.is_library else "files"
        return boxes[-2] if len(boxes) > 1 else top, boxes[-1]
    return level, box
