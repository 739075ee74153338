"""The graph as the text of a Mermaid or Graphviz diagram."""

from typing import Literal

from attrs import frozen

from graphlin.core.render.dot import to_dot
from graphlin.core.render.mermaid import to_mermaid
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.questions.graph import Choice, chosen_snapshot
from graphlin.workspace.reading import Reading


@frozen
class _Diagram(Choice):
    format: Literal["mermaid", "dot"] = "mermaid"


def answer(reading: Reading, params: Params) -> str:
    diagram = parse_params(params, _Diagram)
    snapshot = chosen_snapshot(reading, diagram)
    return (to_dot if diagram.format == "dot" else to_mermaid)(snapshot.nodes, snapshot.edges)
