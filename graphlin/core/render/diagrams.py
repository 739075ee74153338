"""Writes a graph as a Mermaid flowchart, or in Graphviz's DOT language. What is stale or tentative is dashed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from graphlin.core.graph.system_view import arrows
from graphlin.core.privacy import terminal_text
from graphlin.model.graph import ENTRY_POINT_KINDS, SYSTEM_KINDS, Edge, Element, Kind, Node, author_of, is_doubtful
from graphlin.model.ids import NodeId

_SHAPES = {
    Kind.SERVICE: ("({})", "component"),
    Kind.DATASTORE: ("[({})]", "cylinder"),
    Kind.QUEUE: ("[[{}]]", "cds"),
    Kind.CLIENT: ("([{}])", "tab"),
    Kind.EXTERNAL: ("{{{{{}}}}}", "hexagon"),
    Kind.FOLDER: ("[/{}\\]", "folder"),
    Kind.MODULE: ("[{}]", "note"),
    Kind.CLASS: ("[[{}]]", "box"),
    Kind.FUNCTION: ("({})", "ellipse"),
    Kind.CONSTANT: ("[{}]", "plain"),
    Kind.PACKAGE: ("[\\{}/]", "box3d"),
    **dict.fromkeys(ENTRY_POINT_KINDS, (">{}]", "rarrow")),
    Kind.TABLE: ("[/{}/]", "parallelogram"),
    Kind.TOPIC: ("[\\{}\\]", "trapezium"),
}
"""How each kind of node is drawn: its brackets in Mermaid, and its shape in DOT."""
_OTHER_SHAPES = "[{}]", "octagon"
_MAX_INDENT = 20
# Mermaid reads HTML, Markdown, maths, icons and directives even in a quoted label, so only plain characters pass.
_UNSAFE = re.compile(r"[^\w ./,+=@?{}()-]|(?<=direction) |(?<![^\W_])_|_(?![^\W_])|^[-+ ]|(?<=\d)[.)](?= )")
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


class _OutlineRow(NamedTuple):
    """One line of a Mermaid or DOT diagram's source text: a node, or the start or end of a box that holds others."""

    indent: str
    node: Node | None
    """The node on this line, or None for the line that closes the innermost open group."""
    opens_group: bool = False


def _outline(nodes: Sequence[Node]) -> Iterator[_OutlineRow]:
    """List the nodes depth first, each inside its parent. A node whose parent is not given stands at the top."""
    given = {node.id for node in nodes}
    children: defaultdict[NodeId | None, list[Node]] = defaultdict(list)
    for node in nodes:
        children[node.parent if node.parent in given else None].append(node)
    pending: list[tuple[int, Node | None]] = [(1, node) for node in reversed(children[None])]
    while pending:
        depth, step = pending.pop()
        inner = children[step.id] if step else []
        yield _OutlineRow("  " * min(depth, _MAX_INDENT), step, bool(inner))
        if inner:
            pending += [(depth, None), *((depth + 1, child) for child in reversed(inner))]


def _edge_label(edge: Edge) -> str:
    return f"{edge.relation}, recorded" if author_of(edge) else edge.relation


def _handles(nodes: Sequence[Node]) -> dict[NodeId, str]:
    """Give each node an identifier for the diagram's source text, one that needs no quoting."""
    return {node.id: f"n{index}" for index, node in enumerate(nodes)}


def _label_lines(node: Node) -> list[str]:
    """Give the lines of a node's label, without control characters. The diagram format must still escape them."""
    details = node.details if node.kind in SYSTEM_KINDS else {}
    words = [details.get("vendor"), details.get("category"), node.name, details.get("technology")]
    recorded = f"recorded {node.kind}" if author_of(node) else None
    return [terminal_text(line) for line in dict.fromkeys([*words, recorded]) if line]


def to_mermaid(nodes: Sequence[Node], edges: Sequence[Edge], colours: Mapping[str, str] = MappingProxyType({})) -> str:
    """Write the flowchart. `colours` gives the stroke of some nodes and edges, by id."""
    handle, edges = _handles(nodes), arrows(nodes, edges, colours)
    lines = ["flowchart LR"]
    for indent, node, opens_group in _outline(nodes):
        if node is None:
            lines.append(f"{indent}end")
        elif opens_group:
            lines.append(f"{indent}subgraph {handle[node.id]}[{_mermaid_label(node)}]")
        else:
            brackets, _ = _SHAPES.get(node.kind, _OTHER_SHAPES)
            lines.append(f"{indent}{handle[node.id]}{brackets.format(_mermaid_label(node))}")
    for edge in edges:
        arrow = "-.->" if is_doubtful(edge) else "-->"
        lines.append(f"  {handle[edge.source]} {arrow}|{_edge_label(edge)}| {handle[edge.target]}")
    lines += (f"  style {handle[node.id]} stroke-dasharray:4 4" for node in nodes if is_doubtful(node))
    strokes = {id: f"stroke:{colour},stroke-width:3px" for id, colour in colours.items()}
    lines += (f"  style {handle[node.id]} {strokes[node.id]}" for node in nodes if node.id in strokes)
    lines += (f"  linkStyle {index} {strokes[edge.id]}" for index, edge in enumerate(edges) if edge.id in strokes)
    return "\n".join(lines)


def mermaid_text(line: str) -> str:
    """Escape a line that has no control characters, so that Mermaid shows it as it is."""
    return _UNSAFE.sub(lambda found: f"#{ord(found[0])};", line)


def _mermaid_label(node: Node) -> str:
    return f'"{"<br>".join(map(mermaid_text, _label_lines(node))) or " "}"'


def to_dot(nodes: Sequence[Node], edges: Sequence[Edge]) -> str:
    # A cluster cannot end an edge, so a container that has edges is also drawn as a node inside its own.
    handle, edges = _handles(nodes), arrows(nodes, edges)
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    fonts = (f'  {part} [fontname="Helvetica"];' for part in ("graph", "node", "edge"))
    lines = ["digraph graphlin {", "  rankdir=LR;", *fonts]
    for indent, node, opens_group in _outline(nodes):
        if node is None:
            lines.append(f"{indent}}}")
            continue
        if opens_group:
            lines.append(f"{indent}subgraph cluster_{handle[node.id]} {{")
            indent += "  "
            lines.append(f"{indent}label={_dot_label(node)};")
        if not opens_group or node.id in ends:
            _, shape = _SHAPES.get(node.kind, _OTHER_SHAPES)
            lines.append(f"{indent}{handle[node.id]} [label={_dot_label(node)}, shape={shape}{_dot_style(node)}];")
    for edge in edges:
        lines.append(
            f'  {handle[edge.source]} -> {handle[edge.target]} [label="{_edge_label(edge)}"{_dot_style(edge)}];'
        )
    return "\n".join([*lines, "}"])


def _dot_label(node: Node) -> str:
    return '"' + "\\n".join(line.translate(_DOT_ESCAPES) for line in _label_lines(node)) + '"'


def _dot_style(element: Element) -> str:
    return ", style=dashed" if is_doubtful(element) else ""
