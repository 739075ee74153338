"""The source lines behind one piece of evidence."""

from typing import Annotated

from attrs import frozen
from msgspec import Meta

from graphlin.model.graph import Evidence
from graphlin.workspace.excerpts import Excerpt
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading

_Line = Annotated[int, Meta(ge=1, le=2**31)]


@frozen
class _Request:
    path: str
    start_line: _Line | None = None
    end_line: _Line | None = None
    hash: str | None = None
    context: Annotated[int, Meta(ge=0, le=50)] = 0


def answer(reading: Reading, params: Params) -> Excerpt:
    request = parse_params(params, _Request)
    return reading.excerpt(Evidence(request.path, request.start_line, request.end_line, request.hash), request.context)
