"""The questions `find`, `show` and `impact`. Their handlers import the searching code late, since it takes 25 ms."""

from typing import TYPE_CHECKING, Annotated

from attrs import frozen
from msgspec import Meta

from graphlin.core.queries.results import Found, Impact, Shown
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind
from graphlin.workspace.usecases import Question

if TYPE_CHECKING:
    from graphlin.workspace.reading import Reading


@frozen
class FindParams:
    text: str
    kind: str | None = None
    limit: Annotated[int, Meta(ge=0)] = 25
    """The most nodes to give, or 0 for all."""


@frozen
class ShowParams:
    selector: str


@frozen
class ImpactParams:
    selector: str
    depth: Annotated[int, Meta(ge=1)] | None = None


def _find(reading: "Reading", params: FindParams) -> Found:
    from graphlin.core.queries.answers import find

    if params.kind not in (None, *Kind):
        raise UserError(f"There is no kind {params.kind!r:.100}; choose from {', '.join(Kind)}")
    kind = Kind(params.kind) if params.kind else None
    return find(reading.graph, params.text, params.limit or reading.graph.node_count, kind)


def _show(reading: "Reading", params: ShowParams) -> Shown:
    from graphlin.core.queries.answers import show

    return show(reading.graph, reading.gaps, params.selector)


def _impact(reading: "Reading", params: ImpactParams) -> Impact:
    from graphlin.core.queries.answers import impact_of
    from graphlin.core.queries.selectors import select_some

    return impact_of(reading.graph, reading.gaps, select_some(reading.graph, params.selector), params.depth)


FIND = Question("find", FindParams, Found, _find)
SHOW = Question("show", ShowParams, Shown, _show)
IMPACT = Question("impact", ImpactParams, Impact, _impact)
