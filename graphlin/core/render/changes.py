"""Draws a diff as a Mermaid diagram: green for added, red for removed, amber for modified."""

from attrs import evolve

from graphlin.core.compare.diff import Change, Diff
from graphlin.core.render.diagrams import to_mermaid
from graphlin.model.graph import Kind, Relation

MAX_PICTURED_EDGES = 60
_COLOURS = {Change.ADDED: "#1a7f37", Change.REMOVED: "#cf222e", Change.MODIFIED: "#bf8700"}


def change_picture(system: Diff, code: Diff | None) -> str | None:
    """Draw a diff in Mermaid: of services and stores if they changed, else of code. None if it is empty or too big."""
    colours = _colours(system)
    edges = [item.element for item in system.edges]
    if colours and len(edges) <= MAX_PICTURED_EDGES:
        return to_mermaid([item.element for item in system.nodes], edges, colours)
    changes = system if colours else code
    if changes is None:
        return None
    colours = _colours(changes)
    edges = [item.element for item in changes.edges if item.element.id in colours]
    if len(edges) > MAX_PICTURED_EDGES:
        edges = [edge for edge in edges if edge.relation is Relation.DEPENDS_ON]
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    nodes = (item.element for item in changes.nodes if item.element.id in ends)
    flat = [evolve(node, parent=None, name=(node.kind is Kind.MODULE and node.path) or node.name) for node in nodes]
    return to_mermaid(flat, edges, colours) if 0 < len(edges) <= MAX_PICTURED_EDGES else None


def _colours(changes: Diff) -> dict[str, str]:
    nodes = {item.element.id: item.change for item in changes.nodes}
    edges = {item.element.id: item.change for item in changes.edges}
    return {id: _COLOURS[change] for group in (nodes, edges) for id, change in group.items() if change in _COLOURS}
