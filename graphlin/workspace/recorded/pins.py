"""Gives the boxes of moved code the positions that they had. The old positions stay, for the other branches."""

from collections.abc import Mapping

from attrs import evolve

from graphlin.model.ids import NodeId
from graphlin.workspace.positions import NODE_IN_BOX, Arrangement, Spot, keep_positions, kept_positions
from graphlin.workspace.view import WorkspaceView

_FIXED_LEVELS = ("around ", "flow:")
"""The levels that hold a box wherever its code lies."""


def carry_positions(view: WorkspaceView, moves: Mapping[NodeId, NodeId], earlier: Mapping[NodeId, NodeId]) -> None:
    """Copy positions to new ids. A pin that `moves` now takes the place of a position; any other fills only a gap."""
    if not (new_ids := {**earlier, **moves}):
        return

    def renamed(box: str, ids: Mapping[NodeId, NodeId] = new_ids) -> str:
        return NODE_IN_BOX.sub(lambda found: ids.get(NodeId(found[0]), found[0]), box)

    levels = kept_positions(view.kept)
    placed = {box for arrangement in levels.values() for box in arrangement.home}
    carried: dict[str, dict[str, Spot]] = {}
    for level, arrangement in levels.items():
        for box, spot in arrangement.home.items():
            new_level, new_box = renamed(level), renamed(box)
            if new_box not in placed or (spot.pinned and renamed(box, moves) != box):
                if spot.pinned and not level.startswith(_FIXED_LEVELS):
                    new_level, new_box = _place(view, new_level, new_box)
                carried.setdefault(new_level, {})[new_box] = evolve(spot, away=False)
    homes = {level: (levels[level].home if level in levels else {}) | spots for level, spots in carried.items()}
    keep_positions(view.kept, {level: Arrangement(home) for level, home in homes.items()}, view.policy)


def _place(view: WorkspaceView, level: str, box: str) -> tuple[str, str]:
    """Find the level and the id of a box whose code may have gone to another folder, or to another service."""
    # These take 160 ms to import, and a pinned box seldom moves.
    from graphlin.core.views.scene import ViewFilter
    from graphlin.core.views.tree import box_paths_to
    from graphlin.workspace.viewing import tree_of

    is_in_service = "|" in box
    tree = tree_of(view.graph, ViewFilter(files=not is_in_service))
    paths = [path.boxes for path in box_paths_to(tree, NodeId(box.rpartition("|")[2])) if path.is_exact]
    if boxes := min(paths, key=lambda boxes: boxes[-1] != box, default=None):
        top = level if level in ("system", "files") else "system" if tree.index.is_library else "files"
        return boxes[-2] if len(boxes) > 1 else top, boxes[-1]
    return level, box
