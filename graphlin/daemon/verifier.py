"""Runs tasks' checks for the daemon's callers, one run at a time, and stops a run that nobody wants any more."""

import math
from collections.abc import Callable

import trio
from attrs import define, field

from graphlin.core.answers.tasks import PendingChecks, TaskOutcome
from graphlin.core.govern.checks import Check
from graphlin.daemon.refresher import explain
from graphlin.model.errors import UserError
from graphlin.workspace.tasks.context import TaskContext, summarise
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.tasks.verifying import FinishedChecks, outcome_of, run_checks, runnable_checks
from graphlin.workspace.workspace import Workspace

ABANDONED_AFTER_S = 120
_KEEP_RESULT_S = 3600


@define(eq=False)
class _Run:
    """One run of a task's checks, which any number of callers may wait for."""

    task: str
    checks: list[Check]
    over: trio.Event = field(factory=trio.Event)
    result: FinishedChecks | str = ""
    """Once it is over, how the checks ended, or why they did not."""
    is_stopped: bool = False
    waiters: int = 0
    promised_at: float | None = None
    """When a caller was told to ask again for the result. None once that caller is back."""

    @property
    def is_abandoned(self) -> bool:
        return not self.waiters and trio.current_time() - (self.promised_at or -math.inf) > ABANDONED_AFTER_S


class Verifier:
    """Starts, shares and stops runs of checks. Runs take turns, since two runs of one test suite would collide."""

    def __init__(self, workspace: Workspace, on_change: Callable[[], None]) -> None:
        self._workspace = workspace
        self._on_change = on_change
        self._queue: list[_Run] = []
        """The run under way, and then those that wait for it."""
        self._uncollected: list[_Run] = []
        self._to_serve, self._unserved = trio.open_memory_channel[tuple[_Run, TaskParams]](math.inf)

    @property
    def tasks(self) -> list[str]:
        """The ids of the tasks whose checks are running, or waiting for their turn."""
        return list(dict.fromkeys(run.task for run in self._queue))

    async def verify(self, request: TaskParams) -> TaskOutcome:
        """Start or join a run, and wait until it ends or `wait_s` has passed. If its last caller leaves, it stops."""
        deadline = trio.current_time() + (math.inf if request.wait_s is None else request.wait_s)
        run = await self._run_for(request)
        run.waiters += 1
        if request.wait_s is not None:
            run.promised_at = None
        try:
            while not run.over.is_set():
                for earlier in self._queue[: self._queue.index(run)]:
                    earlier.is_stopped |= earlier.is_abandoned
                if (now := trio.current_time()) >= deadline:
                    run.promised_at = now
                    behind = None if self._queue[0] is run else self._queue[0].task
                    return TaskOutcome(pending=PendingChecks(run.task, [check.name for check in run.checks], behind))
                with trio.move_on_at(min(deadline, now + 1)):
                    await run.over.wait()
        finally:
            run.waiters -= 1
            run.is_stopped |= not run.waiters and run.promised_at is None
        if isinstance(result := run.result, str):
            raise UserError(result)
        return await trio.to_thread.run_sync(lambda: outcome_of(self._context(), run.task, result))

    async def cancel(self, request: TaskParams) -> TaskOutcome:
        """Stop a task's checks, whoever started them, and wait until their processes have ended."""
        context = await trio.to_thread.run_sync(self._context)
        id = (await trio.to_thread.run_sync(context.tasks.get, request.id)).id
        if id not in self.tasks:
            raise UserError(f"No check of {id} is running; there is nothing to cancel")
        await self.stop(id)
        return TaskOutcome(await trio.to_thread.run_sync(lambda: summarise(context, context.task(id))))

    async def stop(self, task: str | None = None) -> None:
        """Stop the runs of one task, or all runs."""
        runs = [run for run in self._queue if task in (None, run.task)]
        for run in runs:
            run.is_stopped = True
        for run in runs:
            await run.over.wait()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            async for run, request in self._unserved:
                nursery.start_soon(self._serve, run, request)

    async def _run_for(self, request: TaskParams) -> _Run:
        """Find the run that answers a request, or else queue a new one."""

        def prepare() -> tuple[str, list[Check], str | None]:
            context = self._context()
            return context.tasks.get(request.id).id, runnable_checks(context, request), context.worktree

        task, checks, worktree = await trio.to_thread.run_sync(prepare)
        # A result that arrived between two calls holds until the files change.
        finished = [run for run in self._uncollected if isinstance(run.result, str) or run.result.worktree == worktree]
        for run in (*self._queue, *(() if request.wait_s is None else finished)):
            if (run.task, run.checks) == (task, checks) and not run.is_stopped:
                return run
        self._queue.append(run := _Run(task, checks))
        self._to_serve.send_nowait((run, request))
        self._on_change()
        return run

    async def _serve(self, run: _Run, request: TaskParams) -> None:
        def is_stopped() -> bool:
            return run.is_stopped or not self._workspace.state.policy.read_source

        while self._queue[0] is not run and not is_stopped():
            await trio.sleep(0.05)
        try:
            run.result = await trio.to_thread.run_sync(lambda: run_checks(self._context(), request, is_stopped))
        except Exception as error:
            run.result = explain(error)
        self._queue.remove(run)
        run.over.set()
        self._on_change()
        if run.promised_at is not None:
            self._uncollected.append(run)
            await trio.sleep(_KEEP_RESULT_S)
            self._uncollected.remove(run)

    def _context(self) -> TaskContext:
        return self._workspace.read(TaskContext)
