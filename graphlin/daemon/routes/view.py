"""The viewer's own routes. Unlike `/api/ask`, they never make the daemon look at the files first."""

from collections.abc import Callable
from http import HTTPStatus

from quart import Blueprint, Response, abort

from graphlin.daemon.web import answered, parameters
from graphlin.workspace.params import parse_params
from graphlin.workspace.positions import Rearrangement, keep_positions, kept_positions
from graphlin.workspace.reading import Reading
from graphlin.workspace.viewing import ViewRequest, changes, dependents, edges, node, scene, search, trails
from graphlin.workspace.violations import violations

routes = Blueprint("view", __name__)

_QUESTIONS: dict[str, Callable[[Reading, ViewRequest], object]] = {
    question.__name__: question for question in (scene, trails, search, node, edges, dependents, changes, violations)
}


@routes.post("/api/view/<name>")
async def view(name: str) -> Response:
    question = _QUESTIONS.get(name) or abort(HTTPStatus.NOT_FOUND)
    request = parse_params(await parameters(), ViewRequest)
    return await answered(lambda reading: question(reading, request))


@routes.get("/api/positions")
async def positions() -> Response:
    return await answered(lambda reading: kept_positions(reading.kept))


@routes.post("/api/positions")
async def rearrange() -> Response:
    change = parse_params(await parameters(), Rearrangement)
    return await answered(lambda reading: keep_positions(reading.kept, change.levels, reading.policy))
