"""Where a node's box is, whatever is open: for search results, agents' markers and deep links."""

from posixpath import dirname

from attrs import frozen

from graphlin.core.views.tree import Tree
from graphlin.model.graph import Kind
from graphlin.model.ids import NodeId, node_id


@frozen
class Trail:
    boxes: tuple[str, ...]
    """Outermost first."""
    is_exact: bool
    """False if the last box only holds the node, or is where a file that is off the map belongs."""


def trails_to(tree: Tree, id: NodeId) -> list[Trail]:
    if found := tree.trails(id):
        return [Trail(tuple(item.id for item in trail), any(n.id == id for n in trail[-1].nodes())) for trail in found]
    kind, _, path = id.partition(":")
    while kind in (Kind.MODULE, Kind.FOLDER) and path:
        if near := _trails_to_folder(tree, node_id(Kind.FOLDER, path)):
            return near
        path = dirname(path)
    return []


def _trails_to_folder(tree: Tree, folder: NodeId) -> list[Trail]:
    """In the system, a folder belongs to a service only if no other runs code from it."""
    parts = () if tree.is_physical else [part for part in tree.index.parts if tree.folders(part).sizes[folder]]
    found = tree.trails(folder, parts if len(parts) == 1 else ())
    return [Trail(tuple(item.id for item in trail), is_exact=False) for trail in found]
