"""The routes for the classifier's decisions, `graphlin classify`, and the demo's captions."""

from typing import Annotated

import trio
from attrs import frozen
from msgspec import Meta
from quart import Blueprint, Response

from graphlin.core.answers.status import DemoCaption
from graphlin.daemon.web import daemon, parameters, reply

routes = Blueprint("classifier", __name__, url_prefix="/api")


@frozen
class _DecisionsParams:
    about: tuple[str, ...] = ()


@frozen
class _SweepParams:
    budget: Annotated[int, Meta(ge=1)]
    path: str = ""


@routes.route("/classifier/decisions", methods=["GET", "POST"])
async def decisions() -> Response:
    about = (await parameters(_DecisionsParams)).about
    return reply(await trio.to_thread.run_sync(daemon().consent.decisions, about))


@routes.post("/classifier/sweep")
async def sweep() -> Response:
    request = await parameters(_SweepParams)
    await daemon().refresher.settle()
    return reply(await (await daemon().consent.session()).sweep(request.path, request.budget))


@routes.post("/demo")
async def demo() -> Response:
    """Set the caption that the viewer shows during `graphlin demo`."""
    daemon().demo = await parameters(DemoCaption)
    daemon().publish_status()
    return reply({"viewers": len(daemon().feed.listeners)})
