"""What the diagram formats share: the nesting, and a name for each node that needs no quoting."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphlin.core.privacy import terminal_text
from graphlin.model.graph import SYSTEM_KINDS, Edge, Node, author_of
from graphlin.model.ids import NodeId

_MAX_INDENT = 20


class OutlineRow(NamedTuple):
    """One line of a nested listing of nodes."""

    indent: str
    node: Node | None
    """The node on this line, or None for the line that closes the innermost open group."""
    opens_group: bool = False


def outline(nodes: Sequence[Node]) -> Iterator[OutlineRow]:
    """List the nodes depth first, each inside its parent. A node whose parent is not given stands at the top."""
    given = {node.id for node in nodes}
    children: defaultdict[NodeId | None, list[Node]] = defaultdict(list)
    for node in nodes:
        children[node.parent if node.parent in given else None].append(node)
    pending: list[tuple[int, Node | None]] = [(1, node) for node in reversed(children[None])]
    while pending:
        depth, step = pending.pop()
        inner = children[step.id] if step else []
        yield OutlineRow("  " * min(depth, _MAX_INDENT), step, bool(inner))
        if inner:
            pending += [(depth, None), *((depth + 1, child) for child in reversed(inner))]


def edge_label(edge: Edge) -> str:
    return f"{edge.relation}, recorded" if author_of(edge) else edge.relation


def handles(nodes: Sequence[Node]) -> dict[NodeId, str]:
    return {node.id: f"n{index}" for index, node in enumerate(nodes)}


def label_lines(node: Node) -> list[str]:
    """Give the lines of a node's label, without control characters. The diagram format must still escape them."""
    technology = node.details.get("technology") if node.kind in SYSTEM_KINDS else None
    recorded = f"recorded {node.kind}" if author_of(node) else None
    return [terminal_text(line) for line in dict.fromkeys([node.name, technology, recorded]) if line]
