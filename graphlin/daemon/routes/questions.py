"""The routes that serve the tables of questions and actions, and the graph, the activity and the boxes' positions."""

from collections.abc import Mapping
from http import HTTPStatus

from quart import Blueprint, Response, abort, request

from graphlin.daemon.web import T, daemon, parameters, reply
from graphlin.model.errors import UserError
from graphlin.model.wire import to_json
from graphlin.workspace.positions import Rearrangement, keep_positions, kept_positions
from graphlin.workspace.usecases.export import GRAPH
from graphlin.workspace.usecases.table import ACTIONS, QUESTIONS, VIEWER_QUESTIONS

routes = Blueprint("questions", __name__, url_prefix="/api")


@routes.get("/graph")
async def graph() -> Response:
    return reply(await daemon().ask(GRAPH, await parameters(GRAPH.params)))


@routes.get("/activity")
async def activity() -> Response:
    return reply(daemon().hooks.log.snapshot())


@routes.route("/ask/<name>", methods=["GET", "POST"])
async def ask(name: str) -> Response:
    """Answer a question. A GET answers from the graph as it stands, and a POST first looks at every file."""
    question = _named(QUESTIONS, name)
    params = await parameters(question.params)
    if request.method == "POST":
        await daemon().refresher.settle()
    return reply(await daemon().ask(question, params))


@routes.post("/act/<name>")
async def act(name: str) -> Response:
    action = _named(ACTIONS, name)
    return reply(await daemon().act(action, await parameters(action.params)))


@routes.post("/view/<name>")
async def view(name: str) -> Response:
    """Answer one of the viewer's questions, from the graph as it stands."""
    question = VIEWER_QUESTIONS.get(name) or abort(HTTPStatus.NOT_FOUND)
    return reply(await daemon().ask(question, await parameters(question.params)))


@routes.get("/positions")
async def positions() -> Response:
    return reply(await daemon().read(lambda view: to_json(kept_positions(view.kept))))


@routes.post("/positions")
async def rearrange() -> Response:
    levels = (await parameters(Rearrangement)).levels
    await daemon().read(lambda view: keep_positions(view.kept, levels, view.policy))
    return reply(None)


def _named(table: Mapping[str, T], name: str) -> T:
    if name not in table:
        raise UserError(f"There is no {name[:80]!r}; choose from {', '.join(sorted(table))}")
    return table[name]
