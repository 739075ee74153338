"""Handles requests to export the graph as JSON, a diagram or a web page, and to show the source lines of evidence."""

from typing import Annotated, Literal

from attrs import field, frozen
from msgspec import Meta

from graphlin.core.graph.system_view import system_view
from graphlin.core.queries.parts import SystemSummary, parts_in_brief
from graphlin.core.render.diagrams import to_dot, to_mermaid
from graphlin.model.graph import GRAPH_FORMAT, Evidence
from graphlin.model.wire import RawJson, to_json
from graphlin.workspace.excerpts import Excerpt
from graphlin.workspace.usecases import NoParams, Question, View

_LineNumber = Annotated[int, Meta(ge=1, le=2**31)]


@frozen
class GraphParams:
    view: Literal["all", "system"] = "all"
    revision: int | None = None
    development: bool = field(default=False, kw_only=True)
    """Whether the system view keeps the parts that exist only for development, tests or CI."""


@frozen
class DiagramParams(GraphParams):
    format: Literal["mermaid", "dot"] = "mermaid"


@frozen
class HtmlParams(GraphParams):
    with_source: bool = False


@frozen
class EvidenceParams:
    path: str
    start_line: _LineNumber | None = None
    end_line: _LineNumber | None = None
    hash: str | None = None
    context: Annotated[int, Meta(ge=0, le=50)] = 0
    """How many lines to add before and after."""


def _graph(view: View, params: GraphParams) -> RawJson:
    graph = view.graph_at(params.revision)
    body = (
        graph.snapshot_json()
        if params.view == "all"
        else to_json(system_view(graph, with_development=params.development))
    )
    # Coverage is known for the present only.
    head = to_json({"format": GRAPH_FORMAT, "coverage": view.state.coverage if graph.revision == view.revision else {}})
    return RawJson(b",".join((head[:-1], memoryview(body)[1:])))


def _diagram(view: View, params: DiagramParams) -> str:
    graph = view.graph_at(params.revision)
    snapshot = graph.snapshot() if params.view == "all" else system_view(graph, with_development=params.development)
    return (to_dot if params.format == "dot" else to_mermaid)(snapshot.nodes, snapshot.edges)


def _html(view: View, params: HtmlParams) -> str:
    from graphlin.workspace.offline_page import offline_page  # Takes 350 ms to import, with Jinja and the views.

    return offline_page(
        view,
        params.revision,
        with_files=params.view == "all",
        with_source=params.with_source,
        with_development=params.development,
    )


def _evidence(view: View, params: EvidenceParams) -> Excerpt:
    return view.excerpt(Evidence(params.path, params.start_line, params.end_line, params.hash), params.context)


GRAPH = Question("graph", GraphParams, RawJson, _graph)
DIAGRAM = Question("diagram", DiagramParams, str, _diagram)
HTML = Question("html", HtmlParams, str, _html)
EVIDENCE = Question("evidence", EvidenceParams, Excerpt, _evidence)
PARTS = Question("parts", NoParams, SystemSummary, lambda view, params: parts_in_brief(view.graph))
