"""The graph JSON of the public contract."""

from typing import Literal

from attrs import frozen
from msgspec import Raw
from msgspec.json import encode

from graphlin.model.graph import GRAPH_FORMAT, Snapshot
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading


@frozen
class Choice:
    view: Literal["all", "system"] = "all"
    revision: int | None = None


def answer(reading: Reading, params: Params) -> Raw:
    choice = parse_params(params, Choice)
    graph = reading.graph_at(choice.revision)
    body = graph.snapshot_json() if choice.view == "all" else encode(chosen_snapshot(reading, choice))
    # Coverage is known for the present only.
    head = encode({"format": GRAPH_FORMAT, "coverage": reading.coverage if graph.revision == reading.revision else {}})
    return Raw(b",".join((head[:-1], memoryview(body)[1:])))


def chosen_snapshot(reading: Reading, choice: Choice) -> Snapshot:
    graph = reading.graph_at(choice.revision)
    if choice.view == "all":
        return graph.snapshot()
    from graphlin.core.graph.system_view import system_view

    return system_view(graph)
