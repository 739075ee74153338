"""Opens, submits, approves and rejects tasks."""

import time

from graphlin.core.answers.tasks import TaskOutcome
from graphlin.core.govern.checks import unmet_checks
from graphlin.core.govern.moves import moved
from graphlin.core.govern.roadmap import cited_item
from graphlin.core.govern.rules import parse_rules, rules_document
from graphlin.model.errors import UserError
from graphlin.model.task import GovernedTask, JournalEntry, Move, TaskStage
from graphlin.workspace.roadmap import read_roadmap
from graphlin.workspace.tasks.context import TaskContext, storable
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.tasks.summaries import summarise
from graphlin.workspace.tasks.tokens import hash_files, issue


def open_task(context: TaskContext, request: TaskParams) -> TaskOutcome:
    if not (title := storable(request.title)):
        raise UserError("A task needs a title; say what it is meant to do")
    item = cited_item(read_roadmap(context.view), request.roadmap_item) if request.roadmap_item else None
    rules = rules_document(parse_rules(context.config.rules))
    hashes = hash_files(context, request.paths)
    first = JournalEntry(time.time(), Move.OPEN, TaskStage.INTENT, request.by)
    checks, packs = tuple(context.checks), context.view.packs()
    context.tasks.put(task := GovernedTask(context.tasks.next_id(), title, (first,), item, rules, checks, packs=packs))
    return TaskOutcome(summarise(context, task), token=issue(context, task, hashes))


def move_task(context: TaskContext, request: TaskParams) -> TaskOutcome:
    move, task = Move(request.action), context.task(request.id)
    if move is Move.APPROVE and not request.confirmed:
        raise UserError("Approving a task needs confirmation; confirm it, or pass --yes")
    if move is not Move.REJECT and task.is_open and (lacking := unmet_checks(context.standings(task))):
        raise UserError(f"{task.id} is not verified ({lacking}); verify it first")
    context.tasks.put(task := moved(task, move, time.time(), request.by, storable(request.note)))
    return TaskOutcome(summarise(context, task))
