"""Gathers what one request about tasks needs, and summarises tasks for people and agents."""

import time
from collections.abc import Sequence
from functools import cached_property
from threading import RLock

from graphlin.core.answers.tasks import CheckSummary, TaskList, TaskSummary
from graphlin.core.govern.checks import Check, CheckStatus, check_statuses, parse_checks, unmet_checks
from graphlin.core.govern.moves import MOVES, moved
from graphlin.core.privacy import MARK, redact
from graphlin.model.errors import UserError
from graphlin.model.task import Author, GovernedTask, Move
from graphlin.store.tasks import TaskStore
from graphlin.workspace.redaction import redacted_text
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.editable import file_hashes, fingerprint
from graphlin.worktree.listing import Listing

ONE_AT_A_TIME = RLock()
"""The lock that is held from reading a task to storing it, and through a patch."""

_MAX_WORDS_LENGTH = 2000


class TaskContext:
    """The stored tasks, the project's checks and the state of its files, each read once for a request."""

    def __init__(self, view: WorkspaceView) -> None:
        self.view = view
        self.project = view.project
        self.tasks = TaskStore(view.kept)
        self.config = Listing(self.project).config

    @cached_property
    def checks(self) -> dict[str, Check]:
        return parse_checks(self.config.checks)

    @cached_property
    def worktree(self) -> str | None:
        """A hash of all the project's files, or None if they may not be read."""
        return fingerprint(file_hashes(self.project)) if self.view.policy.read_source else None

    def check(self, name: str) -> Check:
        if name not in self.checks:
            remedy = f"choose from {', '.join(self.checks)}" if self.checks else "add it under [checks]"
            raise UserError(f"graphlin.toml has no check {name[:80]!r}; {remedy}")
        return self.checks[name]

    def statuses(self, task: GovernedTask) -> dict[str, CheckStatus]:
        return check_statuses(task, self.checks, self.worktree if task.runs else None)

    def task(self, id: str) -> GovernedTask:
        return self.current(self.tasks.get(id))

    def current(self, task: GovernedTask) -> GovernedTask:
        """Give a task as it stands now: if files were edited after its checks ran, their results are void."""
        if Move.VOID not in MOVES[task.stage]:
            return task
        since = max(step.at for step in task.journal if step.move in (Move.OPEN, Move.PATCH, Move.VOID))
        found = self.statuses(task)
        recent = {run.check for run in task.runs if run.at >= since}
        if all(found.get(name) is not CheckStatus.VOID for name in recent):
            return task
        return moved(task, Move.VOID, time.time(), Author("graphlin"), "the files are not those that were checked")

    def require_source(self) -> None:
        if not self.view.policy.read_source:
            raise UserError("With read_source off no file is opened; run `graphlin policy read_source on`")


def storable(words: str) -> str:
    if len(words) > _MAX_WORDS_LENGTH:
        raise UserError(f"The text is over {_MAX_WORDS_LENGTH:,} characters; shorten it")
    return " ".join(redact(words.encode(errors="replace").decode()).split())


def list_tasks(view: WorkspaceView, id: str, closed: int) -> TaskList:
    """List the task with this id or else, newest first, every open task and the last `closed` others."""
    context = TaskContext(view)
    tasks = context.tasks.all()[::-1]
    open_tasks, closed_tasks = [task for task in tasks if task.is_open], [task for task in tasks if not task.is_open]
    shown = [context.tasks.get(id)] if id else [*open_tasks, *closed_tasks[:closed]]
    checks = [
        CheckSummary(
            check.name,
            command := shown_command(check),
            MARK in command,
            check.digest,
            context.tasks.is_allowed(check.digest),
        )
        for check in context.checks.values()
    ]
    summaries = [summarise(context, context.current(task), open_tasks) for task in shown]
    return TaskList(summaries, 0 if id else len(closed_tasks[closed:]), checks)


def summarise(context: TaskContext, task: GovernedTask, open_tasks: Sequence[GovernedTask] = ()) -> TaskSummary:
    if task.is_open:
        found = context.statuses(task)
    else:
        # A closed task shows how its checks stood at its last run.
        found = check_statuses(task, context.checks, task.runs[-1].worktree) if task.runs else {}
    files = _files(task)
    clashes = [step.note for step in task.journal if step.move is Move.CLASH]
    for other in open_tasks if task.is_open else ():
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


def shown_command(check: Check) -> str:
    """A check's command without its secrets, also those that only a pack's rule for the command finds."""
    return redacted_text("check.sh", check.shown.encode()).decode()
