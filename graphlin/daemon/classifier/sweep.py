"""The daemon's side of `graphlin classify`."""

from collections import Counter
from collections.abc import Iterator

import trio
from attrs import asdict

from graphlin.core.answers.status import SweepProgress, SweepReport
from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.questions import architecture_request, pairs_of, screening_request
from graphlin.daemon.classifier.classifier import MAX_ACTIVE, Classifier
from graphlin.jev.client import Cause, Failure

MAX_FAILURES_IN_A_ROW = 4


class Sweep:
    """Classifies every file below a folder, a few at a time, within a budget of tokens."""

    def __init__(self, classifier: Classifier, budget: int) -> None:
        self.progress = SweepProgress(budget)
        self._classifier = classifier
        self._reserved = 0
        self._failures = 0
        self._freed = trio.Event()

    async def run(self, folder: str) -> SweepReport:
        classifier = self._classifier
        read, planner = classifier.workspace.read, classifier.planner
        paths = await classifier.off_loop(lambda: read(lambda view: planner.files_below(view, folder)))
        self.progress.files, waiting = len(paths), iter(paths)
        async with trio.open_nursery() as nursery:
            for _ in range(MAX_ACTIVE):
                nursery.start_soon(self._work, waiting)
        decisions = classifier.results.decisions
        results = Counter(each.result.value for path in paths for each in decisions.get(path, ()))
        return SweepReport(**asdict(self.progress), results=dict(results))

    async def _work(self, paths: Iterator[str]) -> None:
        for path in paths:
            if self.progress.stopped or not await self._classify(path):
                return
            self.progress.done += 1

    async def _classify(self, path: str) -> bool:
        """Ask all that there is to ask about one file. Give False if the sweep stopped first."""
        classifier, model = self._classifier, self._classifier.endpoint.model
        plan = await classifier.plan(path)
        self.progress.left_out += plan.left_out if plan else 0
        while plan and (batches := plan.batches):
            batch = batches[0]
            cost = (
                screening_request(batch, Occasion.LISTED, model).tokens
                + architecture_request(pairs_of(batch), model).tokens
            )
            if not await self._reserve(cost):
                return False
            plan, failure = await classifier.advance(plan, Occasion.LISTED, self._spend)
            self._reserved -= cost
            self._freed.set()
            self._freed = trio.Event()
            self.progress.unanswered += len(set(batch) - (plan.verdicts.keys() | plan.withheld if plan else set()))
            self._note(failure)
        return True

    async def _reserve(self, cost: int) -> bool:
        """Set tokens aside for a batch, waiting for batches under way if need be. Give False if they cannot fit."""
        progress = self.progress
        while not progress.stopped and progress.tokens + self._reserved + cost > progress.budget:
            if self._reserved:
                await self._freed.wait()
            else:
                progress.stopped = "budget"
        self._reserved += 0 if progress.stopped else cost
        return not progress.stopped

    def _spend(self, tokens: int) -> None:
        self.progress.tokens += tokens

    def _note(self, failure: Failure | None) -> None:
        self._failures = self._failures + 1 if failure else 0
        if failure:
            self.progress.problem = str(failure)
            if failure.trouble is Cause.UNAUTHORIZED or self._failures >= MAX_FAILURES_IN_A_ROW:
                self.progress.stopped = "failures"
