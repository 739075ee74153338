"""Folds functions that have no name, such as `save.<lambda1>`, into the code that holds them, to shorten answers."""

from collections.abc import Iterator

from graphlin.core.graph.index import RevisionIndex
from graphlin.model.graph import Kind, Node, Relation, is_callback, short_name


def is_unnamed(node: Node) -> bool:
    return node.kind is Kind.FUNCTION and short_name(node).startswith("<lambda")


def is_folded(index: RevisionIndex, node: Node) -> bool:
    """Whether answers speak of the code around a function instead. One that something calls stands for itself."""
    return is_unnamed(node) and not any(
        edge.relation is Relation.CALLS and not is_callback(edge) and edge.source != node.parent
        for edge in index.graph.edges_to(node.id)
    )


def holder(index: RevisionIndex, node: Node) -> Node:
    """The node that stands for this one in answers: itself, or the nearest definition or module around it."""
    while is_folded(index, node):
        users = (edge.source for edge in index.graph.edges_to(node.id))
        outer = next((id for id in users if id.startswith(f"{Kind.CONSTANT}:")), node.parent)
        node = next(index.lineage(outer))
    return node


def with_folded(index: RevisionIndex, node: Node) -> Iterator[Node]:
    """A node, and the functions that are folded into it."""
    yield node
    for child in index.graph.children(node.id):
        if is_folded(index, child):
            yield from with_folded(index, child)
