"""Makes the page of `export --format html`, which holds the viewer and its data and works offline."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files

from attrs import frozen
from jinja2 import Template

from graphlin.core.graph.graph import Graph
from graphlin.core.views.draw import static_scenes
from graphlin.core.views.inspection import InspectedEdge, Inspection, inspect_edges, inspect_node
from graphlin.core.views.scene import Scene, ViewFilter
from graphlin.model.errors import UserError
from graphlin.model.ids import EdgeId, NodeId
from graphlin.model.wire import to_json
from graphlin.workspace.excerpts import Excerpt
from graphlin.workspace.positions import Spot, kept_positions
from graphlin.workspace.view import WorkspaceView
from graphlin.workspace.viewing import tree_of

_MAX_BOXES = 2_000
"""The most boxes that a page holds for each of its two views."""
_LINKS_PER_NODE = 6


@frozen
class HomePositions:
    """Where the boxes inside one parent lie on the exported page, while none of them is expanded."""

    home: Mapping[str, Spot]


@frozen
class PageData:
    """The answers that an exported page carries in place of a daemon."""

    project: str
    scenes: Mapping[str, Mapping[str, Scene]]
    """The scenes of the `system` and `files` views, each by the id of the box in focus, or "" for none."""
    nodes: Mapping[NodeId, Inspection]
    edges: Mapping[EdgeId, InspectedEdge]
    excerpts: Mapping[str, Excerpt]
    """Source lines by `path:start:end`, if they were asked for."""
    arrangements: Mapping[str, HomePositions]
    licenses: str


def offline_page(
    view: WorkspaceView, revision: int | None, *, with_files: bool, with_source: bool, with_development: bool
) -> str:
    if with_source and not (view.policy.read_source and view.policy.display_evidence):
        raise UserError(
            "The privacy switches hide source lines; turn them on with `graphlin policy`, or drop the option"
        )
    data = _page_data(view, view.graph_at(revision), with_files, with_source, ViewFilter(development=with_development))
    template = (files("graphlin.workspace") / "offline_page.html").read_text(encoding="utf-8")
    rendered: str = Template(template, autoescape=True, keep_trailing_newline=True).render(
        title=f"{view.project.root.name} · Graphlin",
        style=_asset(".css"),
        script=_asset(".js").replace("</script", "<\\/script").replace("<!--", "\\x3C!--"),
        data=to_json(data).decode().replace("<", "\\u003c"),
        digest=lambda text: f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}",
    )
    return rendered


def _page_data(view: WorkspaceView, graph: Graph, with_files: bool, with_source: bool, lens: ViewFilter) -> PageData:
    lenses = {"system": lens, "files": ViewFilter(files=True)} if with_files else {"system": lens}
    limit = _MAX_BOXES if with_files else 0
    views = {name: static_scenes(tree_of(graph, lens), limit) for name, lens in lenses.items()}
    scenes = [scene for found in views.values() for scene in found.values()]
    boxes = [box for scene in scenes for box in scene.boxes]
    inspected = (inspect_node(graph, id, _LINKS_PER_NODE) for id in sorted({box.node for box in boxes if box.node}))
    nodes = {found.node.id: found for found in inspected if found}
    sampled = {id for scene in scenes for arrow in scene.arrows for id in arrow.edges}
    links = {link.edge.id: link for id in sorted(sampled) for link in inspect_edges(graph, [id])}
    cited = [*(found.node.evidence for found in nodes.values()), *(link.edge.evidence for link in links.values())]
    evidence = [item for items in cited for item in items if item.start_line] if with_source else []
    evidence.sort(key=lambda item: item.path)  # Each file is then redacted once.
    return PageData(
        view.project.root.name,
        views,
        nodes,
        links,
        {f"{item.path}:{item.start_line}:{item.end_line}": view.excerpt(item) for item in evidence},
        _arrangements(view, {"system", "files"} | {box.id for box in boxes}),
        _static("licenses.md"),
    )


def _arrangements(view: WorkspaceView, shown: set[str]) -> dict[str, HomePositions]:
    """Give the stored positions of just those boxes that the page shows."""
    return {
        level: HomePositions({id: spot for id, spot in kept.home.items() if id in shown})
        for level, kept in kept_positions(view.kept).items()
        if level.removeprefix("around ") in shown
    }


def _static(name: str) -> str:
    return (files("graphlin") / "static" / name).read_text(encoding="utf-8")


def _asset(suffix: str) -> str:
    folder = files("graphlin") / "static" / "assets"
    for file in folder.iterdir() if folder.is_dir() else ():
        if file.name.endswith(suffix):
            return _static(f"assets/{file.name}")
    raise UserError("This installation lacks the viewer; install Graphlin again")
