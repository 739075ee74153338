"""Runs a task's checks, such as the tests, once the user has allowed them, and notes which files they ran on."""

import time
from threading import Lock

from attrs import evolve

from graphlin.core.answers.tasks import CheckOutput, TaskOutcome
from graphlin.core.govern.checks import Check
from graphlin.core.govern.moves import moved, require_legal
from graphlin.core.privacy import redact
from graphlin.core.text import decode_text
from graphlin.model.errors import UserError
from graphlin.model.task import CheckRun, Move
from graphlin.workspace.tasks.context import ONE_AT_A_TIME, TaskContext, summarise
from graphlin.workspace.tasks.params import TaskParams
from graphlin.worktree.command import run_command
from graphlin.worktree.editable import file_hashes, fingerprint
from graphlin.worktree.project import printable

_SHOWN_LINES, _SHOWN_CHARACTERS = 40, 4000
_RUNNING = Lock()
"""The lock that keeps checks from running at once, since two runs of one test suite would collide."""


def allow(context: TaskContext, request: TaskParams) -> TaskOutcome:
    check = context.check(request.check)
    if request.action == "allow" and not (request.confirmed and request.digest == check.digest):
        raise UserError(f"The command of {check.name} is not the one that was confirmed; look at it again")
    context.tasks.allow(check.digest, time.time() if request.action == "allow" else None)
    return TaskOutcome()


def verify(context: TaskContext, request: TaskParams) -> TaskOutcome:
    context.require_source()
    checks = [context.check(request.check)] if request.check else list(context.checks.values())
    if not checks:
        raise UserError("graphlin.toml has no [checks] to run; submit the task as it is")
    with _RUNNING:
        with ONE_AT_A_TIME:
            context.tasks.put(task := context.task(request.id))
        require_legal(task, Move.VERIFY)
        for check in checks:
            _require_allowed(context, check)
        ran = [_run(context, check) for check in checks]
    runs = [run for run, _ in ran]
    with ONE_AT_A_TIME:
        was_open, task = task.is_open, context.tasks.get(task.id)
        if was_open and not task.is_open:
            raise UserError(f"{task.id} was closed as {task.stage} while its checks ran; list the tasks to see why")
        note = ", ".join(f"{run.check} {'passed' if run.status == 0 else 'failed'}" for run in runs)
        task = moved(evolve(task, runs=(*task.runs, *runs)), Move.VERIFY, time.time(), request.by, note)
        context = TaskContext(context.view)
        context.tasks.put(task := context.current(task))
    return TaskOutcome(summarise(context, task), [output for _, output in ran])


def _require_allowed(context: TaskContext, check: Check) -> None:
    if not context.tasks.is_allowed(check.digest):
        raise UserError(
            f"Nobody has approved the check {check.name} ({check.shown}) on this machine, so it was not run;"
            " the user can, in the viewer or with `graphlin task allow`"
        )


def _run(context: TaskContext, check: Check) -> tuple[CheckRun, CheckOutput]:
    _require_allowed(context, check)
    before, at = file_hashes(context.project), time.time()
    status, output = run_command(context.project.root, check.command)
    seconds, after = time.time() - at, file_hashes(context.project)
    changed = sorted(printable(path) for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    run = CheckRun(check.name, check.digest, at, seconds, status, None if changed else fingerprint(after))
    is_shown = status != 0 and context.view.policy.display_evidence
    lines = redact(decode_text(output))[-_SHOWN_CHARACTERS:].splitlines()[-_SHOWN_LINES:] if is_shown else []
    return run, CheckOutput(check.name, status, changed[:10], lines)
