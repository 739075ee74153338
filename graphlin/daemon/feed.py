"""Sends server-sent events to any number of listeners, none of which can hold up the rest."""

from collections.abc import Iterator
from contextlib import contextmanager

import trio
from attrs import frozen
from msgspec import Raw

from graphlin.core.answers.status import DaemonStatus
from graphlin.model.wire import RawJson, fast_decoder, to_json
from graphlin.workspace.writer import Commit

MAX_PATCH_BYTES = 1 << 20
MAX_BACKLOG_BYTES = 4 << 20


@frozen
class _EncodedPatch:
    """A patch whose operations are left as JSON, so that they can be sent on without decoding."""

    operations: Raw


_decode_patch = fast_decoder(_EncodedPatch)


def event(name: str, data: object, revision: int | None = None) -> bytes:
    numbered = b"" if revision is None else b"id: %d\n" % revision
    return b"event: %s\n%sdata: %s\n\n" % (name.encode(), numbered, to_json(data))


def reset_event(revision: int) -> bytes:
    return event("reset", {"revision": revision}, revision)


def commit_event(commit: Commit) -> bytes:
    if commit.patch_json is None or len(commit.patch_json) > MAX_PATCH_BYTES:
        return reset_event(commit.revision)
    return event("patch", RawJson(_decode_patch(commit.patch_json).operations), commit.revision)


class Listener:
    """The events that wait to be sent on one connection."""

    def __init__(self) -> None:
        self.backlog = bytearray()
        self.arrived = trio.Event()

    async def take(self) -> bytes:
        await self.arrived.wait()
        taken, self.backlog, self.arrived = bytes(self.backlog), bytearray(), trio.Event()
        return taken


class Feed:
    """Copies each event to every listener. One that falls too far behind is told to fetch everything again."""

    def __init__(self, revision: int) -> None:
        self.revision = revision
        """The last revision that listeners were told of."""
        self.overflows = 0
        self.listeners: set[Listener] = set()
        self._status = b""

    @contextmanager
    def listening(self) -> Iterator[Listener]:
        self.listeners.add(listener := Listener())
        try:
            yield listener
        finally:
            self.listeners.remove(listener)

    def publish_commit(self, commit: Commit) -> None:
        self.revision = commit.revision
        self._send(commit_event(commit))

    def publish_status(self, status: DaemonStatus) -> None:
        message = event("status", status)
        if message != self._status:
            self._status = message
            self._send(message)

    def publish(self, name: str, data: object) -> None:
        if self.listeners:
            self._send(event(name, data))

    def _send(self, message: bytes) -> None:
        for listener in self.listeners:
            if len(listener.backlog) + len(message) > MAX_BACKLOG_BYTES:
                self.overflows += 1
                listener.backlog = bytearray(reset_event(self.revision) + self._status)
            else:
                listener.backlog += message
            listener.arrived.set()
