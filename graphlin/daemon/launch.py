"""Reaches a project's daemon, starts one in the background, and stops one."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import BinaryIO, TypeVar

from graphlin.daemon.client import Client, DaemonGone, recorded_daemon, running_daemon
from graphlin.model.errors import UserError
from graphlin.workspace.projects.checking import ensure_registered
from graphlin.workspace.projects.first_scan import require_scan_allowed
from graphlin.workspace.projects.records import FolderInUse, take_lock
from graphlin.worktree.project import Project

T = TypeVar("T")

POLL_S = 0.02
_SAY_WAITING_S = 3
_GIVE_UP_ON_DAEMON_S = 20
_STOP_S = 3


def settle(project: Project) -> None:
    """Make sure that the state folders are those of the project now at this root."""
    stopping_daemons(lambda: ensure_registered(project))


def stopping_daemons(change: Callable[[], T]) -> T:
    """Run a change to state folders, stopping each daemon that has one of them open and waiting for other commands."""
    while True:
        try:
            return change()
        except FolderInUse as busy:
            daemon = recorded_daemon(busy.project)
            if daemon and stop_daemon(busy.project):
                print(
                    f"Stopped the daemon with pid {daemon.pid}, since its state folder has to change.", file=sys.stderr
                )
            time.sleep(POLL_S)


def reach(project: Project, *, to_scan: bool = True) -> Client | BinaryIO:
    """Give a client for the project's daemon or, if none runs, take the lock so that this process can do the work."""
    if not project.stored_as:
        settle(project)
    began = last_free_of_daemon = time.monotonic()
    said = False
    while True:
        if lock := take_lock(project):
            try:
                if to_scan:
                    require_scan_allowed(project)
            except BaseException:
                lock.close()
                raise
            return lock
        if client := running_daemon(project):
            return client
        now = time.monotonic()
        if not (silent := recorded_daemon(project)):
            last_free_of_daemon = now
        elif now - last_free_of_daemon > _GIVE_UP_ON_DAEMON_S:
            raise UserError(f"The daemon (pid {silent.pid}) does not answer; end it with `graphlin stop`")
        if not said and now - began > _SAY_WAITING_S and sys.stderr.isatty():
            said = True
            print("Waiting for another graphlin process that is using this project…", file=sys.stderr)
        time.sleep(POLL_S)


def ensure_daemon(project: Project, *, port: int | None = None, idle_exit_s: float | None = None) -> Client:
    """Give the project's daemon, starting one if need be. With `idle_exit_s`, a new one exits when unused."""
    way = reach(project)
    if isinstance(way, Client):
        return way
    with way:
        process = _spawn(project, way, port, idle_exit_s)
    assert process.stderr is not None
    with process.stderr:
        # The daemon closes its standard error once it listens.
        said = process.stderr.read().decode(errors="replace")
    Thread(target=process.wait, daemon=True).start()
    while process.poll() is None:
        if client := running_daemon(project):
            sys.stderr.write(said)
            return client
        time.sleep(POLL_S)
    raise UserError(said.strip().rpartition("\n")[2] or "The daemon ended as it started; run `graphlin` to see why")


def stop_daemon(project: Project) -> bool:
    """Stop the daemon and wait until it is gone. Give False if there was none."""
    daemon = recorded_daemon(project)
    if daemon is None or _has_gone(project, daemon):
        return False
    with suppress(DaemonGone):
        daemon.request("/api/stop", {}, timeout=1)
    if not _goes_soon(project, daemon):
        # It is frozen. The store is safe against a kill at any moment.
        with suppress(ProcessLookupError):
            os.kill(daemon.pid, signal.SIGKILL)
        if not _goes_soon(project, daemon):
            raise UserError(f"The daemon (pid {daemon.pid}) does not end; end it from where it was started")
    return True


def _spawn(project: Project, lock: BinaryIO, port: int | None, idle_exit_s: float | None) -> subprocess.Popen[bytes]:
    """Start the daemon's process. It inherits the lock, so no second daemon can start meanwhile."""
    arguments = (project.root, project.data_dir, lock.fileno(), port or 0, idle_exit_s or 0)
    return subprocess.Popen(
        # -P keeps the current folder, which may be the repository, off the import path.
        [sys.executable, "-P", "-m", "graphlin.daemon", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        pass_fds=[lock.fileno()],
        start_new_session=True,
    )


def _goes_soon(project: Project, daemon: Client) -> bool:
    deadline = time.monotonic() + _STOP_S
    while not _has_gone(project, daemon):
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_S)
    return True


def _has_gone(project: Project, daemon: Client) -> bool:
    """Whether the daemon has ended, judged by its lock being free, since its process id may have been reused."""
    if lock := take_lock(project):
        lock.close()
    return recorded_daemon(project) != daemon
