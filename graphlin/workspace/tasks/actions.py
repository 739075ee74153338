"""Opens, submits, approves and rejects tasks, and sends each other action to the module that performs it."""

import time
from collections.abc import Callable

from graphlin.core.answers.tasks import TaskOutcome
from graphlin.core.govern.checks import unmet_checks
from graphlin.core.govern.moves import moved
from graphlin.core.govern.roadmap import cited_item
from graphlin.core.govern.rules import parse_rules, rules_document
from graphlin.model.errors import UserError
from graphlin.model.task import GovernedTask, JournalEntry, Move, TaskStage
from graphlin.workspace.roadmap import read_roadmap
from graphlin.workspace.tasks import verifying
from graphlin.workspace.tasks.context import ONE_AT_A_TIME, TaskContext, storable, summarise
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.tasks.patching import hash_files, issue_token, patch, read_files
from graphlin.workspace.workspace import Workspace


def _open_task(context: TaskContext, request: TaskParams) -> TaskOutcome:
    if not (title := storable(request.title)):
        raise UserError("A task needs a title; say what it is meant to do")
    item = cited_item(read_roadmap(context.view), request.roadmap_item) if request.roadmap_item else None
    rules = rules_document(parse_rules(context.config.rules))
    hashes = hash_files(context, request.paths)
    first = JournalEntry(time.time(), Move.OPEN, TaskStage.INTENT, request.by)
    checks, packs = tuple(context.checks), context.view.packs()
    context.tasks.put(task := GovernedTask(context.tasks.next_id(), title, (first,), item, rules, checks, packs=packs))
    return TaskOutcome(summarise(context, task), token=issue_token(context, task, hashes))


def _move_task(context: TaskContext, request: TaskParams) -> TaskOutcome:
    move, task = Move(request.action), context.task(request.id)
    if move is Move.APPROVE and not request.confirmed:
        raise UserError("Approving a task needs confirmation; confirm it, or pass --yes")
    if move is not Move.REJECT and task.is_open and (lacking := unmet_checks(context.statuses(task))):
        raise UserError(f"{task.id} is not verified ({lacking}); verify it first")
    context.tasks.put(task := moved(task, move, time.time(), request.by, storable(request.note)))
    return TaskOutcome(summarise(context, task))


_ACTIONS: dict[str, Callable[[TaskContext, TaskParams], TaskOutcome]] = {
    "open": _open_task,
    "read": read_files,
    "patch": patch,
    **dict.fromkeys(("submit", "approve", "reject"), _move_task),
    **dict.fromkeys(("allow", "revoke"), verifying.allow),
}


def act_on_task(workspace: Workspace, request: TaskParams) -> TaskOutcome:
    """Perform any action but `verify` and `cancel`, which the daemon's `Verifier` takes."""
    if request.action not in _ACTIONS:
        raise UserError(f"There is no such action; choose from verify, cancel, {', '.join(_ACTIONS)}")
    with ONE_AT_A_TIME:
        if request.action == "patch":
            workspace.refresh()
        return _ACTIONS[request.action](workspace.read(TaskContext), request)
