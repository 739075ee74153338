"""The nodes that a selector names, each with its edges and evidence."""

from attrs import frozen

from graphlin.core.queries.answers import Shown, show
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading


@frozen
class _Subject:
    selector: str


def answer(reading: Reading, params: Params) -> Shown:
    return show(reading.graph, reading.gaps, parse_params(params, _Subject).selector)
