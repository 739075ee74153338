"""The HTTP routes, and the helpers that they share. Each module has a blueprint, which `daemon.app` registers."""

from http import HTTPStatus
from typing import TypeVar

from quart import Response, abort, current_app, request

from graphlin.daemon.daemon import Daemon
from graphlin.model.errors import UserError
from graphlin.model.wire import fast_decoder, parse_params, to_json

T = TypeVar("T")

_decode_object = fast_decoder(dict[str, object])


def daemon() -> Daemon:
    running: Daemon = current_app.extensions["daemon"]
    return running


async def parameters(shape: type[T]) -> T:
    """Read the request's parameters: the JSON body of a POST, and otherwise the query string."""
    if request.method != "POST":
        return parse_params(request.args.to_dict(), shape)
    try:
        return parse_params(_decode_object(await request.get_data() or b"{}"), shape)
    except (ValueError, RecursionError):
        raise UserError("The request's body is not a JSON object; send one") from None


def require_script() -> None:
    if not daemon().guard.is_script({"authorization": request.headers.get("Authorization", "")}):
        abort(HTTPStatus.FORBIDDEN, "A browser may not do this; use the command line")


def reply(value: object, status: int = HTTPStatus.OK) -> Response:
    """Make a JSON response. Bytes are taken for JSON that is encoded already."""
    return Response(value if isinstance(value, bytes) else to_json(value), status, content_type="application/json")
