"""The graph, activity, and every named question and action."""

from quart import Blueprint, Response, request

from graphlin.daemon.web import daemon, parameters, reply

routes = Blueprint("questions", __name__, url_prefix="/api")


@routes.get("/graph")
async def graph() -> Response:
    return reply(await daemon().ask("graph", await parameters()))


@routes.get("/activity")
async def activity() -> Response:
    return reply(daemon().hooks.log.snapshot())


@routes.route("/ask/<name>", methods=["GET", "POST"])
async def ask(name: str) -> Response:
    """A GET answers from the graph as it stands. A POST first looks at every file."""
    params = await parameters()
    if request.method == "POST":
        await daemon().refresher.settle()
    return reply(await daemon().ask(name, params))


@routes.post("/act/<name>")
async def act(name: str) -> Response:
    return reply(await daemon().act(name, await parameters()))
