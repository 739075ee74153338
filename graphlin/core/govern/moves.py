"""The life cycle of an agent's task: which events, such as submit or approve, each stage allows, and what follows."""

from attrs import evolve

from graphlin.model.errors import UserError
from graphlin.model.task import Author, GovernedTask, JournalEntry, Move, TaskStage

_WORKING = {
    Move.PATCH: TaskStage.PATCHING,
    Move.VERIFY: TaskStage.VERIFYING,
    Move.SUBMIT: TaskStage.READY,
    Move.REJECT: TaskStage.REJECTED,
}
MOVES: dict[TaskStage, dict[Move, TaskStage]] = {
    TaskStage.INTENT: _WORKING,
    TaskStage.PATCHING: _WORKING,
    TaskStage.VERIFYING: _WORKING | {Move.VOID: TaskStage.PATCHING},
    TaskStage.READY: {
        Move.PATCH: TaskStage.PATCHING,
        Move.VERIFY: TaskStage.VERIFYING,
        Move.VOID: TaskStage.PATCHING,
        Move.APPROVE: TaskStage.CONVERGED,
        Move.REJECT: TaskStage.REJECTED,
    },
    TaskStage.REJECTED: {Move.PATCH: TaskStage.PATCHING, Move.VERIFY: TaskStage.VERIFYING},
    TaskStage.CONVERGED: {},
}


def require_legal(task: GovernedTask, move: Move) -> None:
    if move not in MOVES[task.stage]:
        others = [each for each in MOVES[task.stage] if each is not Move.VOID]
        remedy = f"the moves from there are {', '.join(others)}" if others else "open a new task"
        raise UserError(f"Cannot {move} {task.id}, whose stage is {task.stage}; {remedy}")


def moved(task: GovernedTask, move: Move, at: float, by: Author, note: str = "") -> GovernedTask:
    """Returns the task after a move, such as `submit`: the move is added to its history, and sets its stage."""
    if move is not Move.CLASH:
        require_legal(task, move)
    step = JournalEntry(at, move, MOVES[task.stage].get(move, task.stage), by, note)
    return evolve(task, journal=(*task.journal, step))
