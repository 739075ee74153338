"""Runs the classifier while `send_source` is on. Until then none of its code is imported."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import trio

from graphlin.core.activity.events import Event
from graphlin.core.answers.judgements import DecisionList
from graphlin.core.answers.status import ClassifierStatus
from graphlin.daemon.refresher import explain
from graphlin.model.errors import UserError
from graphlin.workspace.workspace import Refreshed, Workspace

if TYPE_CHECKING:
    from graphlin.daemon.classifier.session import ClassifierSession


_WATCH_EVERY_S = 1
_MAX_EARLY = 256
"""How many notifications are held for the classifier while it starts."""


class Consent:
    """Starts and stops the classifier as `send_source` is switched, and tells it of edits and agents' activity."""

    def __init__(self, workspace: Workspace, on_status: Callable[[], None]) -> None:
        self._workspace = workspace
        self._on_status = on_status
        self._session: ClassifierSession | None = None
        self._problem: str | None = None
        self._is_given = workspace.state.policy.may_send
        self._period = trio.CancelScope()
        self._scanned = trio.Event()
        self._early: list[Callable[[ClassifierSession], None]] = []

    @property
    def is_idle(self) -> bool:
        return self._session.is_idle if self._session else not self._is_given or self._problem is not None

    def status(self) -> ClassifierStatus:
        if self._session:
            return self._session.status()
        return ClassifierStatus("failed" if self._problem else "starting" if self._is_given else "off", self._problem)

    def review(self) -> None:
        """Start or stop the classifier if the user has allowed or forbidden sending source. A stop cancels its work."""
        if self._workspace.state.policy.may_send != self._is_given:
            self._is_given, self._session, self._problem, self._early = not self._is_given, None, None, []
            self._period.cancel()

    def refreshed(self, refreshed: Refreshed) -> None:
        """Tell the classifier which files changed, but not on the first scan, which would send the whole project."""
        if self._is_given and refreshed.paths and self._scanned.is_set() and not refreshed.is_first_reading:
            self._tell(lambda session: session.changed(refreshed.paths))
        self._scanned.set()

    def observed(self, events: Iterable[Event]) -> None:
        if self._is_given:
            self._tell(lambda session: session.observed(events))

    def decisions(self, about: Collection[str]) -> DecisionList:
        session = self._session
        return session.decisions(about) if session else DecisionList(0, [])

    async def session(self) -> "ClassifierSession":
        while self._session is None:
            if self._problem or not self._is_given:
                raise UserError(
                    self._problem or "Nothing is sent without consent; run `graphlin policy send_source on`"
                )
            await trio.sleep(0.02)
        return self._session

    async def run(self) -> None:
        while True:
            with trio.CancelScope() as self._period:
                try:
                    if self._is_given:
                        await self._serve()
                except Exception as error:
                    self._session, self._problem = None, explain(error)
                    self._on_status()
                await trio.sleep_forever()

    async def watch_switches(self, on_change: Callable[[], None]) -> None:
        """Obey a switch that was set in another worktree, even if the process that set it died before saying so."""
        policy = self._workspace.state.policy
        while True:
            await trio.sleep(_WATCH_EVERY_S)
            # A scan meets the same trouble, and shows it.
            with suppress(Exception):
                follow = partial(self._workspace.with_repair, self._workspace.follow_policy)
                await trio.to_thread.run_sync(follow, abandon_on_cancel=True)
            if policy != (policy := self._workspace.state.policy):
                self.review()
                on_change()
                self._on_status()

    async def _serve(self) -> None:
        await self._scanned.wait()
        session = await trio.to_thread.run_sync(self._begin)
        await trio.lowlevel.checkpoint()
        self._session, early, self._early = session, self._early, []
        session.catch_up()
        for tell in early:
            tell(session)
        self._on_status()
        await session.run()

    def _begin(self) -> "ClassifierSession":
        from graphlin.daemon.classifier.session import ClassifierSession  # Takes 100 ms to import, with httpx.

        return ClassifierSession(self._workspace, self._on_status)

    def _tell(self, tell: Callable[["ClassifierSession"], None]) -> None:
        if self._session:
            tell(self._session)
        elif not self._problem:
            self._early = [*self._early[-_MAX_EARLY:], tell]
