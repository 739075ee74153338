"""The routes for signing in, and for inspecting and stopping the daemon."""

from http import HTTPStatus

from quart import Blueprint, Response, abort, request

from graphlin.daemon.web import daemon, parameters, reply

routes = Blueprint("session", __name__, url_prefix="/api")

_COOKIE_SECONDS = 30 * 24 * 3600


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
    _require_script()
    return reply({"token": daemon().guard.new_link()})


@routes.post("/stay")
async def stay() -> Response:
    """Cancel the daemon's exit when idle."""
    daemon().idle_exit_s = None
    return reply({})


@routes.post("/stop")
async def stop() -> Response:
    _require_script()
    daemon().stopping.set()
    return reply({})


def _require_script() -> None:
    if not daemon().guard.is_script({"authorization": request.headers.get("Authorization", "")}):
        abort(HTTPStatus.FORBIDDEN, "A browser may not do this; use the command line")
