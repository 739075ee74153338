"""Connects the classifier to the rest of the daemon."""

from collections.abc import Callable, Collection, Iterable

import trio

from graphlin.core.activity.events import CallSeen, Event
from graphlin.core.answers.judgements import DecisionList
from graphlin.core.answers.status import ClassifierStatus, SweepReport
from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.claims import is_current
from graphlin.daemon.classifier.classifier import Classifier
from graphlin.daemon.classifier.sweep import Sweep
from graphlin.jev.client import Cause, Failure, JevClient
from graphlin.jev.endpoint import configured_endpoint
from graphlin.model.activity import CallOutcome, Category
from graphlin.model.errors import UserError
from graphlin.workspace.classifying.results import list_decisions
from graphlin.workspace.sources.jev import ClassifiedSource
from graphlin.workspace.workspace import Workspace

_WITHDRAWN = "send_source was turned off; turn it on again with `graphlin policy`"


class ClassifierSession:
    """The classifier from the moment of consent until that is withdrawn. Making one blocks, so use a thread."""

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
        """Queue the files whose decisions went stale while nothing was running."""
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
