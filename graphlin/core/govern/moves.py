"""The state machine of a task: which moves each stage allows, and where they lead."""

from attrs import evolve

from graphlin.model.errors import UserError
from graphlin.model.task import Author, Move, Stage, Step, Task

_WORKING = {
    Move.PATCH: Stage.PATCHING,
    Move.VERIFY: Stage.VERIFYING,
    Move.SUBMIT: Stage.READY,
    Move.REJECT: Stage.REJECTED,
}
MOVES: dict[Stage, dict[Move, Stage]] = {
    Stage.INTENT: _WORKING,
    Stage.PATCHING: _WORKING,
    Stage.VERIFYING: _WORKING | {Move.VOID: Stage.PATCHING},
    Stage.READY: {
        Move.PATCH: Stage.PATCHING,
        Move.VERIFY: Stage.VERIFYING,
        Move.VOID: Stage.PATCHING,
        Move.APPROVE: Stage.CONVERGED,
        Move.REJECT: Stage.REJECTED,
    },
    Stage.REJECTED: {Move.PATCH: Stage.PATCHING, Move.VERIFY: Stage.VERIFYING},
    Stage.CONVERGED: {},
}


def require_legal(task: Task, move: Move) -> None:
    if move not in MOVES[task.stage]:
        others = [each for each in MOVES[task.stage] if each is not Move.VOID]
        remedy = f"the moves from there are {', '.join(others)}" if others else "open a new task"
        raise UserError(f"Cannot {move} {task.id}, whose stage is {task.stage}; {remedy}")


def moved(task: Task, move: Move, at: float, by: Author, note: str = "") -> Task:
    """The task with this move added to its journal. A clash is allowed at any stage, and does not change the stage."""
    if move is not Move.CLASH:
        require_legal(task, move)
    step = Step(at, move, MOVES[task.stage].get(move, task.stage), by, note)
    return evolve(task, journal=(*task.journal, step))
