"""The routes that sign a browser in, and that inspect and steer the daemon and its classifier."""

from http import HTTPStatus
from typing import Annotated

import trio
from attrs import frozen
from msgspec import Meta
from quart import Blueprint, Response, abort

from graphlin.core.answers.status import DemoCaption
from graphlin.daemon.routes import daemon, parameters, reply, require_script

routes = Blueprint("session", __name__, url_prefix="/api")

_COOKIE_SECONDS = 30 * 24 * 3600


@frozen
class _DecisionsParams:
    about: tuple[str, ...] = ()


@frozen
class _SweepParams:
    budget: Annotated[int, Meta(ge=1)]
    path: str = ""


@routes.post("/auth")
async def sign_in() -> Response:
    guard = daemon().guard
    if not guard.redeem(str((await parameters(dict[str, object])).get("token"))):
        abort(HTTPStatus.UNAUTHORIZED, "This link has been used or has expired; run `graphlin open` for a new one")
    response = reply({})
    response.set_cookie(guard.cookie_name, guard.cookie, _COOKIE_SECONDS, path="/api", httponly=True, samesite="Strict")
    return response


@routes.get("/status")
async def status() -> Response:
    return reply(daemon().status())


@routes.post("/link")
async def link() -> Response:
    require_script()
    return reply({"token": daemon().guard.new_link()})


@routes.post("/stay")
async def stay() -> Response:
    """Keep the daemon running, though it was started to exit when unused."""
    daemon().idle_exit_s = None
    return reply({})


@routes.post("/stop")
async def stop() -> Response:
    require_script()
    daemon().stopping.set()
    return reply({})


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
