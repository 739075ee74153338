"""Receives the messages that agents' hooks send to the daemon's socket."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import trio

from graphlin.core.activity.events import Event, hints
from graphlin.core.activity.log import ActivityLog
from graphlin.core.hosts import observe
from graphlin.daemon.feed import Feed
from graphlin.daemon.refresher import explain
from graphlin.model.activity import Activity
from graphlin.store.activity import ActivityStore
from graphlin.workspace.workspace import Refreshed
from graphlin.worktree.project import Project

SOCKET_FILE = "hook.sock"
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

    def __init__(self, project: Project, feed: Feed, on_hints: Callable[[tuple[str, ...], bool], None]) -> None:
        self.on_events: Callable[[tuple[Event, ...]], None] = lambda events: None
        self._root = str(project.root)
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
        async with trio.open_nursery() as nursery:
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

    def refreshed(self, began_at: float, refreshed: Refreshed) -> None:
        self._publish(self.log.refreshed(began_at, frozenset(refreshed.paths), refreshed.revision))

    async def _take(self, stream: trio.SocketStream, places: trio.Semaphore) -> None:
        message = bytearray()
        try:
            async with stream:
                is_whole = await self._receive(stream, message)
            if not is_whole:
                self._publish(self.log.drop())
            elif len(message) > _SMALL_MESSAGE_BYTES:
                self._apply(await trio.to_thread.run_sync(self._observe, message))
            elif message:
                self._apply(self._observe(message))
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

    def _observe(self, message: bytearray) -> tuple[Event, ...]:
        host, _, rest = bytes(message).partition(b"\0")
        folder, _, payload = rest.partition(b"\0")
        return tuple(observe(os.fsdecode(host), os.fsdecode(folder), self._root, payload, resolve=os.path.realpath))

    def _apply(self, events: tuple[Event, ...]) -> None:
        self._publish(self.log.apply(events, time.time(), self._feed.revision))
        self.on_events(events)
        self._on_hints(*hints(events))

    def _publish(self, changed: Activity | None) -> None:
        if changed:
            self._feed.publish("activity", changed)
            self._unsaved.set()
