"""The map in numbers. It does not load the graph."""

from graphlin.workspace.params import Params
from graphlin.workspace.reading import Reading


def answer(reading: Reading, params: Params) -> dict[str, object]:
    return reading.state.outline()
