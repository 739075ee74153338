"""Builds the Quart application: its routes, the check of each caller, and the replies to errors."""

from http import HTTPStatus

import trio
from quart import Response, request
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from graphlin.daemon.daemon import Daemon
from graphlin.daemon.refresher import explain
from graphlin.daemon.routes import assets, events, questions, reply, session, worktrees
from graphlin.model.errors import UserError
from graphlin.workspace.projects.records import FolderGone

MAX_REQUEST_BYTES = 16 << 20

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; font-src 'self'; "
    "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_SERVED_WHEN_GONE = ("/api/status", "/api/events", "/api/worktrees")
_REFUSALS = {
    HTTPStatus.UNAUTHORIZED: "Not signed in; run `graphlin open`, or send the token that `graphlin status` names",
    HTTPStatus.FORBIDDEN: "The request comes from another site; use the address that `graphlin status` gives",
}


def make_app(daemon: Daemon) -> QuartTrio:
    app = QuartTrio("graphlin", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["daemon"] = daemon
    for module in (assets, session, questions, events, worktrees):
        app.register_blueprint(module.routes)

    def gone() -> Response:
        return reply({"error": str(FolderGone(daemon.project))}, HTTPStatus.GONE)

    @app.before_request
    async def check_caller() -> Response | None:
        # The viewer's own files hold nothing of the project, and must load before it can sign in.
        is_page = request.blueprint == "assets"
        headers = {name.lower(): value for name, value in request.headers.items()}
        cookie = request.cookies.get(daemon.guard.cookie_name, "")
        is_public = is_page or request.endpoint == "session.sign_in"
        if status := daemon.guard.refusal(headers, cookie, is_public=is_public, is_page=is_page):
            return reply({"error": _REFUSALS[status]}, status)
        if daemon.is_gone and not is_public and not request.path.startswith(_SERVED_WHEN_GONE):
            return gone()
        # Otherwise the daemons of a repository would keep each other from ever being idle.
        if not request.path.startswith("/api/sibling/"):
            daemon.used_at = trio.current_time()
        return None

    @app.after_request
    async def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.method != "GET":
            # Hypercorn never answers again on a connection whose last reply overtook its request's body.
            response.headers["Connection"] = "close"
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(Exception)
    async def say_why(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return reply({"error": error.description}, error.code or HTTPStatus.BAD_REQUEST)
        if daemon.is_gone and not request.path.startswith(_SERVED_WHEN_GONE):
            return gone()
        if daemon.stopping.is_set():
            return reply({"error": "The daemon is stopping; start it again"}, HTTPStatus.SERVICE_UNAVAILABLE)
        status = HTTPStatus.BAD_REQUEST if isinstance(error, UserError) else HTTPStatus.INTERNAL_SERVER_ERROR
        return reply({"error": explain(error)}, status)

    return app
