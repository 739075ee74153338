"""Receives the messages that agents' hooks send to the daemon's socket."""

import os
import socket
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import trio

from graphlin.core.activity.events import AgentEnded, CallSeen, Event, TurnEnded, hints
from graphlin.core.activity.log import ActivityLog
from graphlin.core.activity.routing import RoutedEvents
from graphlin.core.hosts import observe
from graphlin.daemon.client import SOCKET_FILE
from graphlin.daemon.feed import Feed
from graphlin.daemon.refresher import explain
from graphlin.daemon.relay import Relay, RelayedEvent
from graphlin.daemon.siblings import Siblings
from graphlin.model.activity import Activity, CallOutcome, Turn
from graphlin.store.activity import ActivityStore
from graphlin.workspace.workspace import Refreshed
from graphlin.worktree.project import Project

MAX_MESSAGE_BYTES = (16 << 20) + (8 << 10)
MAX_BUFFERED_BYTES = 64 << 20
_MAX_CONNECTIONS = 64
_SENDING_S = 5
_SMALL_MESSAGE_BYTES = 64 << 10
_SAVE_EVERY_S = 0.1
_EXPIRE_EVERY_S = 60


def listen_for_hooks() -> socket.socket:
    """Bind the socket that hooks send to. The state folder must be current, as a full path may be too long to bind."""
    with suppress(FileNotFoundError):
        os.unlink(SOCKET_FILE)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(SOCKET_FILE)
    os.chmod(SOCKET_FILE, 0o600)
    listener.listen(socket.SOMAXCONN)
    return listener


class HookReceiver:
    """Turns hook messages into activity, saves that, and tells the daemon which files may have changed."""

    def __init__(
        self, project: Project, feed: Feed, siblings: Siblings, on_hints: Callable[[tuple[str, ...], bool], None]
    ) -> None:
        self.on_events: Callable[[tuple[Event, ...]], None] = lambda events: None
        self._root, self._key = str(project.root), project.key
        self._siblings = siblings
        self.relay = Relay(siblings, lambda count: self._publish(self.log.drop(count)))
        self._started_at = self._listening_since = time.time()
        self._feed = feed
        self._on_hints = on_hints
        self._store = ActivityStore(project.state_dir)
        self._unsaved = trio.Event()
        self._saving = trio.CapacityLimiter(1)
        self._buffered = 0
        self.log = ActivityLog(self._store.saved)
        self.problem: str | None = None

    async def serve(self, bound: socket.socket) -> None:
        listener = trio.SocketListener(trio.socket.from_stdlib_socket(bound))
        # Senders beyond these wait in the system's queue.
        places = trio.Semaphore(_MAX_CONNECTIONS)
        await self.relay.wait_for_held_events(self._key)
        self._listening_since = time.time()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.relay.run)
            while True:
                await places.acquire()
                try:
                    nursery.start_soon(self._take, await listener.accept(), places)
                except OSError:
                    places.release()
                    await trio.sleep(0.1)

    async def keep_saving(self) -> None:
        while True:
            with trio.move_on_after(_EXPIRE_EVERY_S):
                await self._unsaved.wait()
            self._publish(self.log.expire(time.time()))
            await self.save()
            await trio.sleep(1 if self.problem else _SAVE_EVERY_S)

    async def save(self) -> None:
        if self._unsaved.is_set():
            self._unsaved = trio.Event()
            try:
                await trio.to_thread.run_sync(self._store.save, self.log.snapshot(), limiter=self._saving)
                self.problem = None
            except Exception as error:
                self.problem = self.problem or explain(error)
                self._unsaved.set()

    def was_held(self, turn: Turn) -> bool:
        """Say whether a turn began before this daemon did, and a sibling held its events meanwhile."""
        return self._started_at <= turn.started_at <= self._listening_since

    def first_scan_ended(self, revision: int) -> None:
        self._publish(self.log.rebase(self._started_at, revision))

    def refreshed(self, began_at: float, refreshed: Refreshed) -> None:
        self._publish(self.log.refreshed(began_at, frozenset(refreshed.paths), refreshed.revision))

    def accept(self, relayed: Iterable[RelayedEvent]) -> None:
        """Apply the events that a daemon has found to be this worktree's."""
        for each in relayed:
            if not each.is_broadcast or self.log.began_here(each.event):
                self._publish(self.log.apply([each.event], time.time(), self._feed.revision))
                self.on_events((each.event,))
                self._on_hints(*hints([each.event]))

    def close(self) -> None:
        self._store.close()

    async def _take(self, stream: trio.SocketStream, places: trio.Semaphore) -> None:
        message = bytearray()
        try:
            async with stream:
                is_whole = await self._receive(stream, message)
            if not is_whole:
                self._publish(self.log.drop())
            elif message:
                others = self._siblings.others()
                read = partial(_observe, message, [self._root, *(str(other.root) for other in others)])
                is_large = len(message) > _SMALL_MESSAGE_BYTES
                self._distribute(await trio.to_thread.run_sync(read) if is_large else read(), others)
        except Exception as error:
            explain(error)
            self._publish(self.log.drop())
        finally:
            self._buffered -= len(message)
            places.release()

    async def _receive(self, stream: trio.SocketStream, message: bytearray) -> bool:
        with suppress(trio.BrokenResourceError), trio.move_on_after(_SENDING_S):
            while len(message) <= MAX_MESSAGE_BYTES and self._buffered <= MAX_BUFFERED_BYTES:
                if not (piece := await stream.receive_some()):
                    return True
                message += piece
                self._buffered += len(piece)
        return False

    def _distribute(self, routed: RoutedEvents, others: list[Project]) -> None:
        """Hand each worktree its events. An agent may work in several, so one that ends something goes to them all."""
        ends = [(root, event) for root, events in routed.items() for event in events if self._may_end_elsewhere(event)]

        def share_of(root: str) -> list[RelayedEvent]:
            broadcast = (RelayedEvent(event, is_broadcast=True) for home, event in ends if home != root)
            return [*map(RelayedEvent, routed.get(root, ())), *broadcast]

        self.accept(share_of(self._root))
        for other in others:
            self.relay.send(other, share_of(str(other.root)))

    def _may_end_elsewhere(self, event: Event) -> bool:
        if isinstance(event, CallSeen):
            # A command that changes directory ends in another worktree than it began in.
            is_end = event.has_id and event.outcome is not CallOutcome.PENDING
            return is_end and not event.paths and not self.log.began_here(event)
        return isinstance(event, TurnEnded | AgentEnded)

    def _publish(self, changed: Activity | None) -> None:
        if changed:
            self._feed.publish("activity", changed)
            self._unsaved.set()


def _observe(message: bytearray, roots: list[str]) -> RoutedEvents:
    host, _, rest = bytes(message).partition(b"\0")
    folder, _, payload = rest.partition(b"\0")
    return observe(os.fsdecode(host), os.fsdecode(folder), roots, payload, resolve=os.path.realpath)
