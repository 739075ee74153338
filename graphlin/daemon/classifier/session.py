"""Connects the classifier to the rest of the daemon, and classifies whole folders for `graphlin classify`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

import trio
from attrs import asdict

from graphlin.core.activity.events import CallSeen, Event
from graphlin.core.answers.judgements import DecisionList
from graphlin.core.answers.status import ClassifierStatus, SweepProgress, SweepReport
from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.decisions import is_current
from graphlin.core.classify.questions import architecture_request, pairs_of, screening_request
from graphlin.daemon.classifier.classifier import MAX_ACTIVE, Classifier
from graphlin.jev.client import Cause, Failure, JevClient
from graphlin.jev.endpoint import configured_endpoint, wording
from graphlin.model.activity import CallOutcome, Category
from graphlin.model.errors import UserError
from graphlin.workspace.classifying.results import list_decisions
from graphlin.workspace.sources.jev import ClassifiedSource
from graphlin.workspace.workspace import Workspace

_WITHDRAWN = "send_source was turned off; turn it on again with `graphlin policy`"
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
        """Send all the questions about one file to Jev. Give False if the budget or failures stopped the run first."""
        classifier, model = self._classifier, self._classifier.endpoint.model
        plan = await classifier.plan(path)
        self.progress.left_out += plan.left_out if plan else 0
        while plan and (batches := plan.batches):
            batch = batches[0]
            first = screening_request(wording(), batch, Occasion.LISTED, model)
            requests = first, architecture_request(wording(), pairs_of(batch), model)
            cost = sum(request.tokens for request in requests)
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
        """Set aside a request's cost from the budget of tokens, waiting if need be. Give False if it cannot fit."""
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


class ClassifierSession:
    """Runs the classifier from when `send_source` is turned on until it is turned off. Creating one blocks."""

    def __init__(self, workspace: Workspace, on_status: Callable[[], None]) -> None:
        self._workspace = workspace
        self._results = workspace.source(ClassifiedSource).with_results(workspace, lambda results: results)
        self._classifier: Classifier | None = None
        self._problem = _WITHDRAWN
        self._sweep: Sweep | None = None
        self._sweeping = trio.CancelScope()
        try:
            if self._results:
                self._client = JevClient(configured_endpoint())
                self._classifier = Classifier(workspace, self._results, self._client, on_status)
        except UserError as error:
            self._problem = str(error)

    @property
    def is_idle(self) -> bool:
        return self._classifier is None or (self._classifier.is_idle and self._sweep is None)

    def status(self) -> ClassifierStatus:
        if self._classifier is None:
            return ClassifierStatus("unconfigured", self._problem)
        return self._classifier.status(self._sweep.progress if self._sweep else None)

    def decisions(self, about: Collection[str]) -> DecisionList:
        results = self._results
        return list_decisions(results, self._workspace.state.artifacts, about) if results else DecisionList(0, [])

    def changed(self, paths: Collection[str]) -> None:
        if self._classifier:
            self._classifier.touch(paths, Occasion.CHANGED)

    def observed(self, events: Iterable[Event]) -> None:
        """Queue the files that agents' tool calls have touched, even if they left them unchanged."""
        calls = (event for event in events if isinstance(event, CallSeen) and event.outcome is CallOutcome.SUCCEEDED)
        paths = [path for call in calls if call.category in (Category.READ, Category.EDIT) for path in call.paths]
        if self._classifier and paths:
            self._classifier.touch(paths, Occasion.READ)

    def catch_up(self) -> None:
        """Queue the classified files that were edited while the classifier was not running."""
        artifacts, decisions = self._workspace.state.artifacts, self._results.decisions if self._results else {}
        self.changed([path for path, own in decisions.items() if not all(is_current(each, artifacts) for each in own)])

    async def run(self) -> None:
        if self._classifier is None:
            await trio.sleep_forever()
        try:
            await self._classifier.run()
        finally:
            self._sweeping.cancel()
            with trio.move_on_after(1, shield=True):
                await self._client.aclose()

    async def sweep(self, folder: str, budget: int) -> SweepReport:
        """Classify every file below a folder, within a budget of tokens. It ends if its caller goes away."""
        if self._classifier is None:
            raise UserError(self._problem)
        if self._sweep:
            raise UserError("`graphlin classify` is running already; wait for it")
        sweep = self._sweep = Sweep(self._classifier, budget)
        try:
            with trio.CancelScope() as self._sweeping:
                return await sweep.run(folder)
        except BaseException as error:
            if not isinstance(error, UserError):
                self._classifier.fail(Failure(Cause.CANCELLED, "`graphlin classify` ended early; run it again"))
            raise
        finally:
            self._sweep = None
        raise UserError(_WITHDRAWN)
