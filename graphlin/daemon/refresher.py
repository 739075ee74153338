"""Keeps the daemon's graph up to date, from hints: paths that a hook or the watcher says may have changed."""

import logging
import math
import time
from collections.abc import Callable, Collection
from functools import partial

import trio
from attrs import define, field

from graphlin.core.answers.status import ScanProgress
from graphlin.model.errors import UserError
from graphlin.workspace.workspace import MANY_PATHS, Refreshed, Workspace

_REPORT_EVERY_S = 0.1
_REST_PER_LOOK = 5
_MAX_REST_S = 10.0
_MAX_RETRY_S = 30.0

_log = logging.getLogger(__name__)


@define
class _Round:
    """One coming refresh of the graph: the paths that it will check, and when it is due."""

    paths: set[str] = field(factory=set)
    everything: bool = False
    due: float = math.inf
    over: trio.Event = field(factory=trio.Event)
    problem: str | None = None


class Refresher:
    """Gathers the paths that may have changed, and updates the graph from them, one update at a time in a thread."""

    def __init__(
        self, workspace: Workspace, on_status: Callable[[], None], on_refreshed: Callable[[float, Refreshed], None]
    ) -> None:
        self._workspace = workspace
        self._on_status = on_status
        self._on_refreshed = on_refreshed
        self._token = trio.lowlevel.current_trio_token()
        self._next = _Round(everything=True, due=0.0)
        self._waiting = trio.CancelScope()
        self._owes_a_look = False
        self._busy = False
        self._rested_at = self._reported_at = 0.0
        self.progress: ScanProgress | None = None
        self.problem: str | None = None
        """Why the graph may be behind the files. Refreshes are tried again until it clears."""
        self.look_seconds = 0.0
        """How long the last look at the whole project took, of those that found no change."""

    @property
    def is_idle(self) -> bool:
        return not self._busy and (self._due == math.inf or self.problem is not None)

    @property
    def _due(self) -> float:
        return min(self._next.due, self._rested_at if self._owes_a_look else math.inf)

    def hint(self, paths: Collection[str]) -> None:
        self._next.paths.update(paths)
        if len(self._next.paths) > MANY_PATHS:
            self._next.paths, self._next.everything = set(), True
        self._schedule(self._rested_at if self.problem else 0.0)

    def hint_everything(self) -> None:
        """Ask for every file to be checked for changes. Such checks are spaced out, so that they cost little."""
        self._owes_a_look = True
        self._waiting.deadline = self._due

    async def settle(self) -> None:
        """Wait until the graph matches the files as they were at the call, or later."""
        awaited = self._next
        awaited.everything = True
        self._schedule(0.0)
        await awaited.over.wait()
        if awaited.problem:
            raise UserError(awaited.problem)

    async def run(self) -> None:
        while True:
            with trio.CancelScope(deadline=self._due) as self._waiting:
                await trio.sleep_forever()
            current, self._next = self._next, _Round()
            # A few paths may be read well while the problem stands, so only a look at everything can clear it.
            if current.everything or self.problem or (self._owes_a_look and self._rested_at <= trio.current_time()):
                current.everything, self._owes_a_look = True, False
            self._busy = True
            self._on_status()
            await self._refresh(current)
            self._busy, self.progress, self.problem = False, None, current.problem
            current.over.set()
            self._on_status()

    async def _refresh(self, current: _Round) -> None:
        began_at, began = time.time(), trio.current_time()
        paths = None if current.everything else current.paths
        try:
            work = partial(self._workspace.refresh, paths, self._report)
            refreshed = await trio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=trio.CapacityLimiter(1))
        except Exception as error:
            current.problem = explain(error)
            # A quick failure, such as bad configuration, is tried again soon; one that links everything first, seldom.
            now = trio.current_time()
            self._rested_at = now + min(1 + 10 * (now - began), _MAX_RETRY_S)
            self.hint_everything()
            return
        if paths is None:
            if not refreshed.paths:
                # One look that had to wait for the writer says little about the next.
                took = trio.current_time() - began
                self.look_seconds = min(took, 2 * self.look_seconds + 0.05)
            self._rested_at = trio.current_time() + min(_REST_PER_LOOK * self.look_seconds, _MAX_REST_S)
        self._on_refreshed(began_at, refreshed)

    def _schedule(self, due: float) -> None:
        self._next.due = min(self._next.due, due)
        self._waiting.deadline = self._due

    def _report(self, progress: ScanProgress) -> None:
        """Pass a large scan's progress to the event loop. It is called in the refresh's thread."""
        now = time.monotonic()
        if progress.total > MANY_PATHS and (now - self._reported_at > _REPORT_EVERY_S or progress.stage != "reading"):
            self._reported_at = now
            self._token.run_sync_soon(self._show, progress)

    def _show(self, progress: ScanProgress) -> None:
        self.progress = progress
        self._on_status()


def explain(error: Exception) -> str:
    """Give one line about an error for the user. An error that is no fault of theirs is logged in full."""
    if isinstance(error, UserError):
        return str(error)
    _log.error("Unexpected failure", exc_info=error)
    return f"Graphlin failed ({type(error).__name__}); please report it, with daemon.log from the state folder"
