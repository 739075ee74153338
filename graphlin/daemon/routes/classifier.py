"""The classifier's decisions, `graphlin classify`, and the demo's captions."""

from typing import Annotated

import trio
from attrs import frozen
from msgspec import Meta
from quart import Blueprint, Response

from graphlin.daemon.web import daemon, parameters, reply
from graphlin.workspace.params import parse_params

routes = Blueprint("classifier", __name__, url_prefix="/api")


@frozen
class _About:
    about: tuple[str, ...] = ()


@frozen
class _Sweep:
    budget: Annotated[int, Meta(ge=1)]
    path: str = ""


@frozen
class _Caption:
    caption: Annotated[str, Meta(max_length=300)]
    step: int
    steps: int


@routes.route("/classifier/decisions", methods=["GET", "POST"])
async def decisions() -> Response:
    about = parse_params(await parameters(), _About).about
    return reply(await trio.to_thread.run_sync(daemon().consent.decisions, about))


@routes.post("/classifier/sweep")
async def sweep() -> Response:
    request = parse_params(await parameters(), _Sweep)
    await daemon().refresher.settle()
    return reply(await (await daemon().consent.session()).sweep(request.path, request.budget))


@routes.post("/demo")
async def demo() -> Response:
    """From then on, the viewer says that it shows a demo."""
    daemon().demo = parse_params(await parameters(), _Caption)
    daemon().publish_status()
    return reply({"viewers": len(daemon().feed.listeners)})
