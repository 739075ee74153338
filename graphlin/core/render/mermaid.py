"""Writes a graph as a Mermaid flowchart. What is stale or tentative is dashed."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from graphlin.core.graph.system_view import arrows
from graphlin.core.render.outline import edge_label, handles, label_lines, outline
from graphlin.model.graph import Edge, Kind, Node, is_doubtful

_SHAPES = {
    Kind.SERVICE: "({})",
    Kind.DATASTORE: "[({})]",
    Kind.QUEUE: "[[{}]]",
    Kind.CLIENT: "([{}])",
    Kind.EXTERNAL: "{{{{{}}}}}",
    Kind.FOLDER: "[/{}\\]",
    Kind.MODULE: "[{}]",
    Kind.CLASS: "[[{}]]",
    Kind.FUNCTION: "({})",
    Kind.PACKAGE: "[\\{}/]",
    Kind.ROUTE: ">{}]",
    Kind.TABLE: "[/{}/]",
    Kind.TOPIC: "[\\{}\\]",
}

# Mermaid reads HTML, Markdown, maths, icons and directives even in a quoted label, so only plain characters pass.
_UNSAFE = re.compile(r"[^\w ./,+=@?{}()-]|(?<=direction) |(?<![^\W_])_|_(?![^\W_])|^[-+ ]|(?<=\d)[.)](?= )")


def to_mermaid(nodes: Sequence[Node], edges: Sequence[Edge], colours: Mapping[str, str] = MappingProxyType({})) -> str:
    """Write the flowchart. `colours` gives the stroke of some nodes and edges, by id."""
    handle, edges = handles(nodes), arrows(nodes, edges, colours)
    lines = ["flowchart LR"]
    for indent, node, opens_group in outline(nodes):
        if node is None:
            lines.append(f"{indent}end")
        elif opens_group:
            lines.append(f"{indent}subgraph {handle[node.id]}[{_label(node)}]")
        else:
            lines.append(f"{indent}{handle[node.id]}{_SHAPES.get(node.kind, '[{}]').format(_label(node))}")
    for edge in edges:
        arrow = "-.->" if is_doubtful(edge) else "-->"
        lines.append(f"  {handle[edge.source]} {arrow}|{edge_label(edge)}| {handle[edge.target]}")
    lines += (f"  style {handle[node.id]} stroke-dasharray:4 4" for node in nodes if is_doubtful(node))
    strokes = {id: f"stroke:{colour},stroke-width:3px" for id, colour in colours.items()}
    lines += (f"  style {handle[node.id]} {strokes[node.id]}" for node in nodes if node.id in strokes)
    lines += (f"  linkStyle {index} {strokes[edge.id]}" for index, edge in enumerate(edges) if edge.id in strokes)
    return "\n".join(lines)


def _label(node: Node) -> str:
    escaped = (_UNSAFE.sub(lambda found: f"#{ord(found[0])};", line) for line in label_lines(node))
    return f'"{"<br>".join(escaped) or " "}"'
