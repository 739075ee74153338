"""What a route needs: the daemon, the request's parameters, and JSON replies."""

from collections.abc import Callable
from http import HTTPStatus

import msgspec
from quart import Response, current_app, request

from graphlin.daemon.daemon import Daemon
from graphlin.model.errors import UserError
from graphlin.workspace.params import Params
from graphlin.workspace.reading import Reading


def daemon() -> Daemon:
    running: Daemon = current_app.extensions["daemon"]
    return running


async def parameters() -> Params:
    """The JSON body of a POST; else the query string."""
    if request.method != "POST":
        return request.args.to_dict()
    try:
        return msgspec.json.decode(await request.get_data() or b"{}", type=dict[str, object])
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise UserError("The request's body is not a JSON object; send one") from None


def reply(value: object, status: int = HTTPStatus.OK) -> Response:
    """Bytes are taken for JSON that is already encoded."""
    body = value if isinstance(value, bytes) else msgspec.json.encode(value)
    return Response(body, status, content_type="application/json")


async def answered(look: Callable[[Reading], object]) -> Response:
    """The reply of `look`, run off the event loop on one whole revision."""
    return reply(await daemon().read(lambda reading: msgspec.json.encode(look(reading))))
