"""Runs a task's checks, such as the tests, once the user has allowed them, and notes which files they ran on."""

import time
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from graphlin.core.answers.tasks import CheckOutput, TaskOutcome
from graphlin.core.govern.checks import Check
from graphlin.core.govern.moves import moved, require_legal
from graphlin.model.errors import UserError
from graphlin.model.task import CheckRun, Move
from graphlin.workspace.redaction import redacted_text, secret_rules
from graphlin.workspace.tasks.context import ONE_AT_A_TIME, TaskContext, shown_command, summarise
from graphlin.workspace.tasks.params import TaskParams
from graphlin.worktree.command import run_command
from graphlin.worktree.editable import file_hashes, fingerprint
from graphlin.worktree.project import printable

_SHOWN_LINES, _SHOWN_CHARACTERS = 40, 4000


@frozen
class FinishedChecks:
    """How one run of a task's checks ended, with a hash of the project's files as they were then."""

    ran: Sequence[CheckOutput]
    worktree: str | None


def allow(context: TaskContext, request: TaskParams) -> TaskOutcome:
    check = context.check(request.check)
    if request.action == "allow" and not (request.confirmed and request.digest == check.digest):
        raise UserError(f"The command of {check.name} is not the one that was confirmed; look at it again")
    context.tasks.allow(check.digest, time.time() if request.action == "allow" else None)
    return TaskOutcome()


def runnable_checks(context: TaskContext, request: TaskParams) -> list[Check]:
    """Give the checks that a request to verify a task asks for, or refuse it if any of them may not run."""
    context.require_source()
    checks = [context.check(request.check)] if request.check else list(context.checks.values())
    if not checks:
        raise UserError("graphlin.toml has no [checks] to run; submit the task as it is")
    require_legal(context.task(request.id), Move.VERIFY)
    for check in checks:
        _require_allowed(context, check)
    return checks


def run_checks(context: TaskContext, request: TaskParams, is_stopped: Callable[[], bool]) -> FinishedChecks:
    """Run a task's checks and record their results. A run that is stopped records none."""
    checks = runnable_checks(context, request)
    with ONE_AT_A_TIME:
        context.tasks.put(task := context.task(request.id))
    ran = [_run(context, check, is_stopped) for check in checks if not is_stopped()]
    if is_stopped():
        raise UserError(f"The checks of {task.id} were stopped before they ended; verify it again")
    runs = [run for run, _ in ran]
    with ONE_AT_A_TIME:
        was_open, task = task.is_open, context.tasks.get(task.id)
        if was_open and not task.is_open:
            raise UserError(f"{task.id} was closed as {task.stage} while its checks ran; list the tasks to see why")
        note = ", ".join(f"{run.check} {'passed' if run.status == 0 else 'failed'}" for run in runs)
        task = moved(evolve(task, runs=(*task.runs, *runs)), Move.VERIFY, time.time(), request.by, note)
        context = TaskContext(context.view)
        context.tasks.put(context.current(task))
    return FinishedChecks([output for _, output in ran], context.worktree)


def outcome_of(context: TaskContext, id: str, finished: FinishedChecks) -> TaskOutcome:
    """Report on a finished run, under the privacy switches as they are now and not as they were when it began."""
    policy = context.view.policy
    is_shown = policy.read_source and policy.display_evidence
    ran = [each if is_shown else evolve(each, output=()) for each in finished.ran]
    return TaskOutcome(summarise(context, context.task(id)), ran)


def _require_allowed(context: TaskContext, check: Check) -> None:
    if not context.tasks.is_allowed(check.digest):
        raise UserError(
            f"Nobody has approved the check {check.name} ({shown_command(check)}) on this machine, so it was not"
            " run; the user can, in the viewer or with `graphlin task allow`"
        )


def _run(context: TaskContext, check: Check, is_stopped: Callable[[], bool]) -> tuple[CheckRun, CheckOutput]:
    _require_allowed(context, check)
    before, at = file_hashes(context.project), time.time()
    status, output = run_command(context.project.root, check.command, is_stopped=is_stopped)
    seconds, after = time.time() - at, file_hashes(context.project)
    changed = sorted(printable(path) for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    run = CheckRun(check.name, check.digest, at, seconds, status, None if changed else fingerprint(after))
    shown = redacted_text("output.log", output, secret_rules(context.view.packs())).decode() if status != 0 else ""
    lines = shown[-_SHOWN_CHARACTERS:].splitlines()[-_SHOWN_LINES:]
    return run, CheckOutput(check.name, status, changed[:10], lines)
