"""The viewer and its answers in one page that works offline."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from attrs import frozen
from jinja2 import Template
from msgspec.json import encode

from graphlin.core.views.inspection import inspect_edges, inspect_node
from graphlin.core.views.scene import Lens
from graphlin.core.views.static_scenes import static_scenes
from graphlin.model.errors import UserError
from graphlin.model.graph import Evidence
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.positions import kept_positions
from graphlin.workspace.questions.graph import Choice
from graphlin.workspace.reading import Reading
from graphlin.workspace.viewing import tree_of

_MAX_BOXES = 2_000
"""For each of the two views."""
_LINKS_PER_NODE = 6

_PAGE = Template(
    """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src '{{ digest(script) }}'; \
style-src '{{ digest(style) }}'; img-src data: blob:; font-src data:">
<link rel="icon" href="data:,">
<title>{{ title }}</title>
<style>{{ style | safe }}</style>
</head>
<body>
<div id="root"></div>
<script type="application/json" id="graphlin-data">{{ data | safe }}</script>
<script type="module">{{ script | safe }}</script>
</body>
</html>
""",
    autoescape=True,
    keep_trailing_newline=True,
)


@frozen
class _Page(Choice):
    with_source: bool = False


def answer(reading: Reading, params: Params) -> str:
    page = parse_params(params, _Page)
    if page.with_source and not (reading.policy.read_source and reading.policy.display_evidence):
        raise UserError(
            "The privacy switches hide source lines; turn them on with `graphlin policy`, or drop the option"
        )
    data = _contents(reading, page) | {"licenses": _static("licenses.md")}
    rendered: str = _PAGE.render(
        title=f"{reading.project.root.name} · Graphlin",
        style=_asset(".css"),
        script=_asset(".js").replace("</script", "<\\/script").replace("<!--", "\\x3C!--"),
        data=encode(data).decode().replace("<", "\\u003c"),
        digest=lambda text: f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}",
    )
    return rendered


def _contents(reading: Reading, page: _Page) -> dict[str, object]:
    graph = reading.graph_at(page.revision)
    lenses = {"system": Lens(), "files": Lens(files=True)} if page.view == "all" else {"system": Lens()}
    limit = _MAX_BOXES if page.view == "all" else 0
    albums = {name: static_scenes(tree_of(graph, lens), limit) for name, lens in lenses.items()}
    scenes = [scene for found in albums.values() for scene in found.values()]
    boxes = [box for scene in scenes for box in scene.boxes]
    inspected = (inspect_node(graph, id, _LINKS_PER_NODE) for id in sorted({box.node for box in boxes if box.node}))
    nodes = {found.node.id: found for found in inspected if found}
    sampled = {id for scene in scenes for arrow in scene.arrows for id in arrow.edges}
    links = {link.edge.id: link for id in sorted(sampled) for link in inspect_edges(graph, [id])}
    cited = [*(found.node.evidence for found in nodes.values()), *(link.edge.evidence for link in links.values())]
    evidence = [item for items in cited for item in items if item.start_line] if page.with_source else []
    return {
        "project": reading.project.root.name,
        "scenes": albums,
        "nodes": nodes,
        "edges": links,
        "excerpts": {_place(item): reading.excerpt(item) for item in evidence},
        "arrangements": _arrangements(reading, {"system", "files"} | {box.id for box in boxes}),
    }


def _arrangements(reading: Reading, shown: set[str]) -> dict[str, object]:
    """The kept positions also name boxes that the page leaves out, or that no longer exist."""
    return {
        level: {"home": {id: spot for id, spot in kept.home.items() if id in shown}}
        for level, kept in kept_positions(reading.kept).items()
        if level.removeprefix("around ") in shown
    }


def _place(evidence: Evidence) -> str:
    return f"{evidence.path}:{evidence.start_line}:{evidence.end_line}"


def _static(name: str) -> str:
    return (files("graphlin") / "static" / name).read_text(encoding="utf-8")


def _asset(suffix: str) -> str:
    folder = files("graphlin") / "static" / "assets"
    for file in folder.iterdir() if folder.is_dir() else ():
        if file.name.endswith(suffix):
            return _static(f"assets/{file.name}")
    raise UserError("This installation lacks the viewer; install Graphlin again")
