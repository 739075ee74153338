"""The tasks, and the checks that they owe."""

from attrs import frozen

from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading
from graphlin.workspace.tasks.board import board
from graphlin.workspace.tasks.context import TaskContext


@frozen
class _Tasks:
    id: str = ""
    closed: int = 20
    """How many of the converged and rejected tasks to give."""


def answer(reading: Reading, params: Params) -> dict[str, object]:
    asked = parse_params(params, _Tasks)
    return board(TaskContext(reading), asked.id, asked.closed)
