"""Asks the classifier about files that change or that agents read, and puts its answers on the map."""

from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import Any

import trio
from attrs import evolve

from graphlin.core.answers.status import RunningClassifierStatus, SweepProgress
from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.questions import JevRequest, Reply
from graphlin.daemon.classifier.backlog import Backlog, QueuedFile
from graphlin.daemon.refresher import explain
from graphlin.jev.client import Cause, Failure, JevClient, consult
from graphlin.workspace.classifying.planning import FilePlan, Planner
from graphlin.workspace.classifying.recording import record
from graphlin.workspace.classifying.results import ClassifierResults
from graphlin.workspace.workspace import Workspace

MAX_ACTIVE = 4

OffLoop = Callable[[Callable[[], Any]], Awaitable[Any]]
_IN_A_THREAD: OffLoop = partial(trio.to_thread.run_sync, abandon_on_cancel=True)


class _Outdated(Failure):
    """Cancels a request to the classifier because its file changed, or `send_source` was turned off."""

    def __init__(self) -> None:
        super().__init__(Cause.CANCELLED, "A file changed, or consent was withdrawn")


class Classifier:
    """Runs the workers that take files from the queue, plan their questions, send them and record the answers."""

    def __init__(
        self,
        workspace: Workspace,
        results: ClassifierResults,
        client: JevClient,
        on_status: Callable[[], None],
        off_loop: OffLoop = _IN_A_THREAD,
    ) -> None:
        self.workspace = workspace
        self.results = results
        self.endpoint = client.endpoint
        self.planner = Planner(workspace.project.name, results, client.endpoint)
        self.off_loop = off_loop
        self._client = client
        self._on_status = on_status
        self._backlog = Backlog()
        self._places = trio.Semaphore(MAX_ACTIVE)
        self._tally = RunningClassifierStatus("ready", None, client.endpoint.url, client.endpoint.model)
        self._trouble: tuple[str, str] | None = None
        self._state = workspace.state
        self._deferred: set[str] = set()
        """The files that cannot be planned until the next refresh."""
        self._overtaken: set[str] = set()
        """The files that were planned before a new file appeared, which may change how they link."""

    @property
    def is_idle(self) -> bool:
        return not (self._backlog.entries or self._backlog.taken) and self._places.value == MAX_ACTIVE

    def status(self, sweep: SweepProgress | None) -> RunningClassifierStatus:
        state, message = self._trouble or ("ready" if self.is_idle else "working", None)
        queued = len(self._backlog.entries.keys() | self._backlog.taken)
        return evolve(self._tally, state=state, message=message, queued=queued, sweep=sweep)

    def touch(self, paths: Collection[str], occasion: Occasion) -> None:
        if occasion is Occasion.CHANGED:
            paths = dict.fromkeys((*sorted(self._unsettled(paths)), *paths))
        known = self.workspace.state.artifacts
        if refused := sum(not self._backlog.add(path, occasion) for path in paths if path in known):
            self._tally.dropped += refused
            self.fail(Failure(Cause.QUEUE_FULL, "The queue was full; `graphlin classify` takes the files it missed"))
        self._on_status()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            for _ in range(MAX_ACTIVE):
                nursery.start_soon(self._work)

    async def plan(self, path: str) -> FilePlan | None:
        """Work out what to ask about a file. Whatever the cache can answer goes on the map at once."""
        plan: FilePlan | None = await self.off_loop(lambda: self.workspace.read(lambda at: self.planner.plan(at, path)))
        if plan is None or ((plan.keys or path in self.results.decisions) and not await self._record(plan)):
            return None
        self._tally.cached += len(plan.verdicts)
        self._tally.left_out += plan.left_out
        return plan

    async def advance(
        self, plan: FilePlan, occasion: Occasion, spend: Callable[[int], None] = lambda tokens: None
    ) -> tuple[FilePlan | None, Failure | None]:
        """Ask Jev about a file's next few snippets. Give `plan` with the answers added, or None if the file changed."""
        batch = plan.batches[0]
        async with self._places:
            while trio.current_time() < self._backlog.closed_until:
                await trio.sleep_until(self._backlog.closed_until)
            result = await consult(partial(self._ask, plan, spend), batch, occasion, self.endpoint.model)
            failure = None if isinstance(result.failure, _Outdated) else result.failure
            if failure:
                self.fail(failure)
            plan = plan.after(batch, result.verdicts)
            if result.failure is not failure or not await self._record(plan):
                self._tally.late += 1
                return None, failure
        self._tally.judged += len(result.verdicts)
        if not failure and not (self._trouble and self._trouble[0] == Cause.QUEUE_FULL and self._backlog.entries):
            self._trouble = None
        return plan, failure

    def fail(self, failure: Failure) -> None:
        self._trouble = failure.trouble.value, str(failure)
        self._tally.failures[failure.trouble.value] = self._tally.failures.get(failure.trouble.value, 0) + 1
        if failure.cool_down_s:
            self._backlog.closed_until = max(self._backlog.closed_until, trio.current_time() + failure.cool_down_s)
        self._on_status()

    def _unsettled(self, changed: Collection[str]) -> set[str]:
        """Find the other files to classify again after a change, as when a module that they import appears."""
        before, now = self._state, self.workspace.state
        found, self._deferred, self._state = self._deferred, set(), now
        found.update(self.results.resting_on(changed))
        found.update(path for path in self.results.decisions if before.gaps.get(path) != now.gaps.get(path))
        if new_files := [path for path in changed if path not in before.artifacts]:
            found.update(self.results.shadowed_by(new_files))
            self._overtaken |= self._backlog.planned
        return found

    async def _work(self) -> None:
        while True:
            entry, rest = await self._backlog.take(), None
            try:
                rest = await self._step(entry)
            except Exception as error:
                self._trouble = "failed", explain(error)
            self._backlog.release(entry, rest)
            self._on_status()

    async def _step(self, entry: QueuedFile) -> FilePlan | None:
        if entry.plan is None:
            self._overtaken.discard(entry.path)
            plan = await self.plan(entry.path)
            self._deferred.update(() if plan else [entry.path])
            return plan
        plan, failure = await self.advance(entry.plan, entry.occasion)
        if not failure and (plan is None or entry.path in self._overtaken):
            # It may be another file that changed, and then nothing else would queue this one.
            self.touch([entry.path], Occasion.CHANGED)
        return None if failure and failure.trouble is not Cause.INVALID else plan

    async def _ask(self, plan: FilePlan, spend: Callable[[int], None], request: JevRequest) -> Reply:
        """Send one request to Jev, after a last check that `send_source` is on and that its files are unchanged."""
        state = self.workspace.state
        if not (state.policy.may_send and plan.holds(state)):
            raise _Outdated
        self._tally.requests += 1
        spend(request.tokens)
        self._on_status()
        reply = await self._client.ask(request)
        spend(reply.input_tokens - request.tokens)
        self._tally.input_tokens += reply.input_tokens
        self._tally.output_tokens += reply.output_tokens
        return reply

    async def _record(self, plan: FilePlan) -> bool:
        is_recorded: bool = await self.off_loop(partial(record, self.workspace, self.results, plan))
        self._tally.records += is_recorded
        return is_recorded
