"""Handles requests to search the map, describe a node, and list what depends on one. Late imports save 25 ms."""

from itertools import islice
from typing import Annotated

from attrs import evolve, frozen
from msgspec import Meta

from graphlin.core.queries.results import Found, Impact, Shown
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind
from graphlin.workspace.usecases import Question, View

_MAX_LINES = 20


@frozen
class FindParams:
    text: str
    kind: str | None = None
    limit: Annotated[int, Meta(ge=0)] = 25
    """The most nodes to give, or 0 for all."""


@frozen
class ShowParams:
    selector: str
    source: bool = False
    """Whether to quote the lines of each node, and those that its edges cite."""


@frozen
class ImpactParams:
    selector: str
    depth: Annotated[int, Meta(ge=1)] | None = None


def _find(view: View, params: FindParams) -> Found:
    from graphlin.core.queries.lookups import find

    if params.kind not in (None, *Kind):
        raise UserError(f"There is no kind {params.kind!r:.100}; choose from {', '.join(Kind)}")
    kind = Kind(params.kind) if params.kind else None
    found = find(view.graph, params.text, params.limit or view.graph.node_count, kind)
    words = params.text.lower().split()
    if found.nodes or kind or not words:
        return found
    from graphlin.workspace.possible_uses import lines_with

    matches = list(islice(lines_with(view, words), _MAX_LINES + 1))
    return evolve(found, text_matches=matches[:_MAX_LINES], more_text_matches=len(matches) > _MAX_LINES)


def _show(view: View, params: ShowParams) -> Shown:
    from graphlin.core.graph.index import RevisionIndex
    from graphlin.core.queries.lookups import show
    from graphlin.workspace.possible_uses import possible_uses
    from graphlin.workspace.quoting import with_source

    shown, index = show(view.graph, view.state.gaps, params.selector), RevisionIndex(view.graph)
    found = possible_uses(view, index, [(match.node, len(match.users)) for match in shown.matches])
    shown = evolve(shown, possible_uses=found)
    return with_source(view, shown) if params.source else shown


def _impact(view: View, params: ImpactParams) -> Impact:
    from graphlin.core.graph.index import RevisionIndex
    from graphlin.core.queries.lookups import impact_of
    from graphlin.core.queries.selectors import select_some
    from graphlin.workspace.possible_uses import possible_uses

    nodes = select_some(view.graph, params.selector)
    impact = impact_of(view.graph, view.state.gaps, nodes, params.depth)
    users = sum(not hit.node.test for hit in impact.direct)
    return evolve(
        impact, possible_uses=possible_uses(view, RevisionIndex(view.graph), [(each, users) for each in nodes])
    )


FIND = Question("find", FindParams, Found, _find)
SHOW = Question("show", ShowParams, Shown, _show)
IMPACT = Question("impact", ImpactParams, Impact, _impact)
