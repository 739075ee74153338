"""Turns stored tasks into the summaries that people and agents are shown."""

from collections.abc import Sequence

from graphlin.core.answers.tasks import CheckSummary, TaskList, TaskSummary
from graphlin.core.govern.checks import check_statuses, unmet_checks
from graphlin.core.govern.moves import MOVES
from graphlin.core.privacy import MARK
from graphlin.model.task import GovernedTask, Move
from graphlin.workspace.tasks.context import TaskContext
from graphlin.workspace.view import WorkspaceView


def list_tasks(view: WorkspaceView, id: str, closed: int) -> TaskList:
    """List the task with this id or else, newest first, every open task and the last `closed` others."""
    context = TaskContext(view)
    tasks = context.tasks.all()[::-1]
    going, over = [task for task in tasks if task.is_open], [task for task in tasks if not task.is_open]
    shown = [context.tasks.get(id)] if id else [*going, *over[:closed]]
    checks = [
        CheckSummary(check.name, check.shown, MARK in check.shown, check.digest, context.tasks.is_allowed(check.digest))
        for check in context.checks.values()
    ]
    summaries = [summarise(context, context.current(task), going) for task in shown]
    return TaskList(summaries, 0 if id else len(over[closed:]), checks)


def summarise(context: TaskContext, task: GovernedTask, going: Sequence[GovernedTask] = ()) -> TaskSummary:
    if task.is_open:
        found = context.standings(task)
    else:
        # A closed task shows how its checks stood at its last run.
        found = check_statuses(task, context.checks, task.runs[-1].worktree) if task.runs else {}
    files = _files(task)
    clashes = [step.note for step in task.journal if step.move is Move.CLASH]
    for other in going if task.is_open else ():
        if other.id != task.id and (shared := sorted(set(files) & set(_files(other)))):
            clashes.append(f"{other.id} has also patched {', '.join(shared)}")
    return TaskSummary(
        id=task.id,
        title=task.title,
        stage=task.stage,
        open=task.is_open,
        roadmap_item=task.roadmap_item,
        agents=list(dict.fromkeys(step.by.name for step in task.journal if step.move in (Move.OPEN, Move.PATCH))),
        files=files,
        checks=found,
        verified=bool(found) and not unmet_checks(found),
        clashes=list(dict.fromkeys(clashes)),
        moves=list(MOVES[task.stage]),
        receipts=task.receipts,
        runs=task.runs,
        journal=task.journal,
    )


def _files(task: GovernedTask) -> list[str]:
    return sorted({file.path for receipt in task.receipts for file in receipt.files})
