"""A running daemon, seen as a script or a browser sees it."""

import json
import socket
import time
from contextlib import suppress
from http.client import HTTPConnection
from typing import Any, NamedTuple

import httpx
import psutil

PATIENCE_S = 60


def wait_for(condition, seconds=PATIENCE_S):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


def is_alive(process):
    """An orphan that has ended may never be reaped."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


class Daemon:
    def __init__(self, state_dir):
        record = json.loads((state_dir / "daemon.json").read_bytes())
        self.pid, self.port = record["pid"], record["port"]
        self.process = psutil.Process(self.pid)
        self.address = f"http://127.0.0.1:{self.port}"
        self.headers = {"Authorization": f"Bearer {(state_dir / 'token').read_text()}"}
        self.http = plain_client(self.address, headers=self.headers)
        self._streams = []

    def get(self, path, /, **params):
        return _json(self.http.get(path, params=params or None))

    def post(self, path, body=None):
        return _json(self.http.post(path, json=body or {}))

    def status(self):
        return self.get("/api/status")

    def graph(self, **params):
        """The graph as it stands: unlike a command, this makes the daemon look at nothing."""
        return self.get("/api/graph", **params)

    def link(self):
        return f"{self.address}/#token={self.post('/api/link')['token']}"

    def wait_idle(self):
        return wait_for(lambda: (status := self.status())["idle"] and status)

    def events(self, last_event_id=None):
        resume = {} if last_event_id is None else {"Last-Event-ID": str(last_event_id)}
        self._streams.append(stream := EventStream(self.port, self.headers | resume))
        return stream

    def is_alive(self):
        return is_alive(self.process)

    def kill(self):
        self.process.kill()
        wait_for(lambda: not self.is_alive())

    def close(self):
        self.http.close()
        for stream in self._streams:
            stream.close()


class Event(NamedTuple):
    name: str
    id: int | None
    data: Any


class EventStream:
    """Server-sent events. It is listening once made; nothing is read until it is asked for."""

    def __init__(self, port, headers):
        self._connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
        self._connection.request("GET", "/api/events", headers=headers)
        self._response = self._connection.getresponse()
        assert self._response.status == 200
        self.greeting = next(self)

    def __iter__(self):
        return self

    def __next__(self):
        fields = {}
        deadline = time.monotonic() + PATIENCE_S
        while line := self._response.readline():
            assert time.monotonic() < deadline, "no event came"
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
            if line == b"\n" and "event" in fields:
                return Event(fields["event"], int(fields["id"]) if "id" in fields else None, json.loads(fields["data"]))
        raise StopIteration

    def until(self, name, wanted=lambda data: True):
        return next(event for event in self if event.name == name and wanted(event.data))

    def close(self):
        with suppress(OSError, AttributeError):
            self._connection.sock.shutdown(socket.SHUT_RDWR)
        self._connection.close()


def plain_client(address, **options):
    """No proxy, and no loading of certificates that loopback would not use."""
    return httpx.Client(base_url=address, trust_env=False, verify=False, timeout=PATIENCE_S, **options)


def _json(response):
    assert response.status_code == 200, f"{response.status_code}: {response.text}"
    return response.json()
