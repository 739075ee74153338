"""All that depends on what a selector names."""

from typing import Annotated

from attrs import frozen
from msgspec import Meta

from graphlin.core.queries.answers import Impact, impact_of
from graphlin.core.queries.selectors import select_some
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading


@frozen
class _Subject:
    selector: str
    depth: Annotated[int, Meta(ge=1)] | None = None


def answer(reading: Reading, params: Params) -> Impact:
    subject = parse_params(params, _Subject)
    return impact_of(reading.graph, reading.gaps, select_some(reading.graph, subject.selector), subject.depth)
