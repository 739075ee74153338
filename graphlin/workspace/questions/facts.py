"""The recorded facts: each with its standing or, with `export`, as a file to import elsewhere."""

from attrs import evolve, frozen

from graphlin.core.recorded.documents import to_export
from graphlin.core.recorded.standing import standings
from graphlin.model.recorded import Anchor, Fact, Flow
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading
from graphlin.workspace.recorded.sheets import Sheets
from graphlin.workspace.recorded.shelf import require_source, stored_facts
from graphlin.workspace.recorded.tracker import place


@frozen
class _Request:
    export: bool = False


def answer(reading: Reading, params: Params) -> object:
    if not parse_params(params, _Request).export:
        return standings(stored_facts(reading).values(), reading.graph) if reading.policy.read_source else []
    require_source(reading)
    sheets = Sheets(reading, {})
    return to_export(_as_it_stands(fact, sheets) for fact in stored_facts(reading).values())


def _as_it_stands(fact: Fact, sheets: Sheets) -> Fact:
    """With each anchor's present lines, which are what a reviewer will open."""

    def followed(anchors: tuple[Anchor, ...]) -> tuple[Anchor, ...]:
        return tuple(place(anchor, sheets) or anchor for anchor in anchors)

    if isinstance(fact, Flow):
        fact = evolve(fact, steps=tuple(evolve(step, anchors=followed(step.anchors)) for step in fact.steps))
    return evolve(fact, anchors=followed(fact.anchors))
