"""The routes that list the repository's worktrees and open their maps, and those that their daemons call."""

from http import HTTPStatus

import trio
from attrs import frozen
from quart import Blueprint, Response, abort

from graphlin.daemon.relay import RelayedBatch
from graphlin.daemon.routes import daemon, parameters, reply, require_script
from graphlin.model.errors import UserError
from graphlin.model.wire import converter

routes = Blueprint("worktrees", __name__, url_prefix="/api")


@frozen
class _OpenParams:
    key: str


@routes.get("/worktrees")
async def listing() -> Response:
    return reply(await daemon().siblings.listing())


@routes.post("/worktrees/open")
async def open_map() -> Response:
    """Give a one-use link to another worktree's map, starting its daemon if none runs."""
    key, siblings = (await parameters(_OpenParams)).key, daemon().siblings
    project = next((project for project in siblings.others() if project.key == key), None)
    if project is None:
        raise UserError("The repository has no other worktree with that key; choose one that /api/worktrees lists")
    client = await siblings.start(project)
    return reply({"link": await trio.to_thread.run_sync(client.link, abandon_on_cancel=True)})


@routes.get("/sibling/report")
async def report() -> Response:
    require_script()
    return reply(daemon().sibling_report())


@routes.post("/sibling/events")
async def events() -> Response:
    require_script()
    try:
        batch = converter.structure(await parameters(dict[str, object]), RelayedBatch)
    except (ValueError, KeyError, TypeError):
        abort(HTTPStatus.BAD_REQUEST, "The body is not a list of events; send payloads through graphlin-hook")
    daemon().hooks.accept(batch.events)
    return reply({})
