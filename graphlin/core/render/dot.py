"""Writes a graph in Graphviz's DOT language. What is stale or tentative is dashed."""

from collections.abc import Sequence

from graphlin.core.graph.system_view import arrows
from graphlin.core.render.outline import edge_label, handles, label_lines, outline
from graphlin.model.graph import Edge, Element, Kind, Node, is_doubtful

_SHAPES = {
    Kind.SERVICE: "component",
    Kind.DATASTORE: "cylinder",
    Kind.QUEUE: "cds",
    Kind.CLIENT: "tab",
    Kind.EXTERNAL: "hexagon",
    Kind.FOLDER: "folder",
    Kind.MODULE: "note",
    Kind.CLASS: "box",
    Kind.FUNCTION: "ellipse",
    Kind.PACKAGE: "box3d",
    Kind.ROUTE: "rarrow",
    Kind.TABLE: "parallelogram",
    Kind.TOPIC: "trapezium",
}

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_dot(nodes: Sequence[Node], edges: Sequence[Edge]) -> str:
    # A cluster cannot end an edge, so a container that has edges is also drawn as a node inside its own.
    handle, edges = handles(nodes), arrows(nodes, edges)
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    lines = [
        "digraph graphlin {",
        "  rankdir=LR;",
        *(f'  {part} [fontname="Helvetica"];' for part in ("graph", "node", "edge")),
    ]
    for indent, node, opens_group in outline(nodes):
        if node is None:
            lines.append(f"{indent}}}")
            continue
        if opens_group:
            lines.append(f"{indent}subgraph cluster_{handle[node.id]} {{")
            indent += "  "
            lines.append(f"{indent}label={_label(node)};")
        if not opens_group or node.id in ends:
            shape = _SHAPES.get(node.kind, "octagon")
            lines.append(f"{indent}{handle[node.id]} [label={_label(node)}, shape={shape}{_style(node)}];")
    for edge in edges:
        lines.append(f'  {handle[edge.source]} -> {handle[edge.target]} [label="{edge_label(edge)}"{_style(edge)}];')
    return "\n".join([*lines, "}"])


def _label(node: Node) -> str:
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in label_lines(node)) + '"'


def _style(element: Element) -> str:
    return ", style=dashed" if is_doubtful(element) else ""
