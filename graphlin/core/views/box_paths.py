"""Finds the boxes that lead down to a node, for search results, agents' markers and deep links."""

from posixpath import dirname

from attrs import frozen

from graphlin.core.views.tree import Tree
from graphlin.model.graph import Kind
from graphlin.model.ids import NodeId, node_id


@frozen
class BoxPath:
    """The ids of the boxes from the outermost down to a node's own."""

    boxes: tuple[str, ...]
    is_exact: bool
    """False if the node has no box of its own, and the last box is only the nearest to it."""


def box_paths_to(tree: Tree, id: NodeId) -> list[BoxPath]:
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
