"""The nodes whose name or path holds some text."""

from typing import Annotated

from attrs import frozen
from msgspec import Meta

from graphlin.core.queries.answers import Found, find
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading


@frozen
class _Search:
    text: str
    kind: str | None = None
    limit: Annotated[int, Meta(ge=0)] = 25
    """0 for all."""


def answer(reading: Reading, params: Params) -> Found:
    search = parse_params(params, _Search)
    if search.kind not in (None, *Kind):
        raise UserError(f"There is no kind {search.kind!r:.100}; choose from {', '.join(Kind)}")
    kind = Kind(search.kind) if search.kind else None
    return find(reading.graph, search.text, search.limit or reading.graph.node_count, kind)
