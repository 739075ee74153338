"""The system view in brief."""

from graphlin.core.queries.parts import Parts, parts_in_brief
from graphlin.workspace.params import Params
from graphlin.workspace.reading import Reading


def answer(reading: Reading, params: Params) -> Parts:
    return parts_in_brief(reading.graph)
