"""The routes that serve the viewer's files."""

import mimetypes
from http import HTTPStatus
from pathlib import Path

import trio
from quart import Blueprint, Response, abort
from werkzeug.security import safe_join

import graphlin

routes = Blueprint("assets", __name__)

_FOLDER = Path(graphlin.__file__).with_name("static")


@routes.get("/")
async def page() -> Response:
    return await _file("index.html", "The viewer is not built; run `make run` in the checkout")


@routes.get("/assets/<path:name>")
async def asset(name: str) -> Response:
    response = await _file(f"assets/{name}")
    # The bundler puts a hash of its content in each name.
    response.headers["Cache-Control"] = "max-age=31536000, immutable"
    return response


@routes.get("/<name>")
async def top_level(name: str) -> Response:
    return await _file(name)


async def _file(name: str, if_absent: str | None = None) -> Response:
    path = safe_join(str(_FOLDER), name) or abort(HTTPStatus.NOT_FOUND)
    try:
        content = await trio.Path(path).read_bytes()
    except (OSError, ValueError):
        abort(HTTPStatus.NOT_FOUND, if_absent)
    return Response(content, mimetype=mimetypes.guess_type(name)[0] or "application/octet-stream")
