"""The viewer's own routes. Unlike `/api/ask`, they never make the daemon look at the files first."""

from http import HTTPStatus

from quart import Blueprint, Response, abort

from graphlin.daemon.web import answered, parameters
from graphlin.workspace.params import parse_params
from graphlin.workspace.positions import Rearrangement, keep_positions, kept_positions
from graphlin.workspace.viewing import QUESTIONS, ViewRequest

routes = Blueprint("view", __name__)


@routes.post("/api/view/<name>")
async def view(name: str) -> Response:
    question = QUESTIONS.get(name) or abort(HTTPStatus.NOT_FOUND)
    request = parse_params(await parameters(), ViewRequest)
    return await answered(lambda reading: question(reading, request))


@routes.get("/api/positions")
async def positions() -> Response:
    return await answered(lambda reading: kept_positions(reading.kept))


@routes.post("/api/positions")
async def rearrange() -> Response:
    change = parse_params(await parameters(), Rearrangement)
    return await answered(lambda reading: keep_positions(reading.kept, change))
