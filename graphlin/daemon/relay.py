"""Passes agents' events on to the daemons of the worktrees that they belong to, starting those daemons if need be."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import trio
from attrs import frozen
from cattrs.strategies import configure_tagged_union

from graphlin.core.activity.events import AgentStarted, CallSeen, Event, TurnStarted
from graphlin.daemon.client import DaemonGone
from graphlin.daemon.refresher import explain
from graphlin.daemon.siblings import ANSWER_S, Siblings
from graphlin.model.wire import converter
from graphlin.worktree.project import Project

_MAX_WAITING = 2000
_MAX_BATCH = 20
"""That many calls with the most paths that a call may have still fit one request."""
_RETRY_START_S = 10

configure_tagged_union(Event, converter)


@frozen
class RelayedEvent:
    event: Event
    is_broadcast: bool = False
    """Whether it goes to every worktree, to be applied only in those where what it ends began."""

    @property
    def is_activity(self) -> bool:
        """Whether it shows an agent at work in the worktree, which is a reason to start a daemon there."""
        return not self.is_broadcast and isinstance(self.event, AgentStarted | TurnStarted | CallSeen)


@frozen
class RelayedBatch:
    events: list[RelayedEvent]


class Relay:
    """Holds the events of each other worktree, in order, until its daemon has taken them."""

    def __init__(self, siblings: Siblings, on_lost: Callable[[int], None]) -> None:
        self._siblings = siblings
        self._on_lost = on_lost
        self._to_serve, self._unserved = trio.open_memory_channel[Project](math.inf)
        self.waiting: dict[Project, list[RelayedEvent]] = {}

    def send(self, project: Project, events: Iterable[RelayedEvent]) -> None:
        for event in events:
            if project not in self.waiting:
                self.waiting[project] = []
                self._to_serve.send_nowait(project)
            if len(self.waiting[project]) < _MAX_WAITING:
                self.waiting[project].append(event)
            else:
                self._on_lost(1)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            async for project in self._unserved:
                nursery.start_soon(self._serve, project)

    async def wait_for_held_events(self, key: str) -> None:
        """Wait until no sibling holds events for this worktree, since those are older than any that hooks send here."""
        with trio.move_on_after(ANSWER_S):
            while any(key in report.relaying_to for report in (await self._siblings.reports()).values()):
                await trio.sleep(0.02)

    async def _serve(self, project: Project) -> None:
        queue = self.waiting[project]
        while queue:
            try:
                await self._deliver(project, queue)
            except Exception as error:
                explain(error)
                self._on_lost(sum(each.is_activity for each in queue))
                queue.clear()
                await trio.sleep(_RETRY_START_S)
        del self.waiting[project]

    async def _deliver(self, project: Project, queue: list[RelayedEvent]) -> None:
        """Send the first events of a queue, and take them off it."""
        batch = queue[:_MAX_BATCH]
        try:
            await self._post(project, batch)
        except DaemonGone:
            # It went idle just now.
            await self._post(project, batch)
        del queue[: len(batch)]

    async def _post(self, project: Project, batch: list[RelayedEvent]) -> None:
        if reached := await self._siblings.reach(project):
            client = reached[0]
        elif any(each.is_activity for each in batch) and await self._siblings.is_map_open():
            client = await self._siblings.start(project)
        else:
            return
        post = partial(client.request, "/api/sibling/events", converter.unstructure(RelayedBatch(batch)), ANSWER_S)
        await trio.to_thread.run_sync(post, abandon_on_cancel=True)
