"""The daemon's entry point: it opens the log and the sockets, starts the tasks and ends the process."""

import atexit
import json
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import BinaryIO, NoReturn

import trio
from hypercorn.config import Config
from hypercorn.trio import serve as serve_http

from graphlin.core.privacy import redact
from graphlin.daemon.app import make_app
from graphlin.daemon.client import LOG_FILE, LOOPBACK, SOCKET_FILE, TOKEN_FILE, Client
from graphlin.daemon.daemon import Daemon
from graphlin.daemon.guard import remembered
from graphlin.daemon.hooks import listen_for_hooks
from graphlin.daemon.refresher import explain
from graphlin.model.errors import UserError
from graphlin.store.folder import holds_lock, replace_file, unwritable
from graphlin.workspace.projects.records import FolderGone, has_gone
from graphlin.worktree.project import Project

MAX_LOG_BYTES = 1 << 20
_TICK_S = 1
_FAREWELL_S = 1
_RELOAD_S = 5
_STALLED_CLIENT_MS = 60_000

_OnReady = Callable[[Client], None]


def serve(
    project: Project, lock: BinaryIO, port: int | None, idle_exit_s: float | None, on_ready: _OnReady
) -> NoReturn:
    """Run the daemon until it is stopped, then end the process. `on_ready` is called in a thread once it answers."""
    os.umask(0o077)
    os.chdir(project.state_dir)
    # While a scan runs in another thread, each system call of the event loop costs up to one such interval.
    sys.setswitchinterval(0.0005)
    _start_log(project.state_dir)
    try:
        trio.run(_run, project, lock, _listen(project, port), idle_exit_s, on_ready)
    except Exception as error:
        raise UserError(explain(error)) from None
    raise AssertionError("the daemon ends its own process")


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def _start_log(state_dir: Path) -> None:
    """Log to the terminal and to a file of bounded size, with secrets redacted."""
    file = RotatingFileHandler(state_dir / LOG_FILE, maxBytes=MAX_LOG_BYTES, backupCount=1, delay=True)
    file.setFormatter(_Redacting("%(asctime)s %(name)s %(message)s"))
    terminal = logging.StreamHandler()
    terminal.setFormatter(_Redacting())
    # A full disk must not turn each record into a second error.
    logging.raiseExceptions = False
    logging.basicConfig(handlers=[terminal, file], level=logging.WARNING, force=True)


def _listen(project: Project, port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port or remembered(project)[0]))
    except OSError as error:
        if port:
            raise UserError(f"Cannot listen on port {port} ({os.strerror(error.errno or 0)}); choose another") from None
        listener = socket.create_server((LOOPBACK, 0))
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _STALLED_CLIENT_MS)
    return listener


async def _run(
    project: Project, lock: BinaryIO, listener: socket.socket, idle_exit_s: float | None, on_ready: _OnReady
) -> None:
    port = listener.getsockname()[1]
    daemon = Daemon(project, port, idle_exit_s)
    try:
        hook_socket = listen_for_hooks()
    except OSError as error:
        raise unwritable(project.state_dir, error.strerror) from None
    replace_file(project.daemon_file, json.dumps({"pid": os.getpid(), "port": port}).encode())
    config = Config()
    config.bind = [f"fd://{listener.detach()}"]
    config.errorlog = logging.getLogger("hypercorn")
    config.include_server_header = False
    async with trio.open_nursery() as nursery:
        await nursery.start(_stop_on_signal, daemon)
        await nursery.start(partial(serve_http, make_app(daemon), config))
        jobs = await nursery.start(_keep_map_live, daemon, hook_socket)
        nursery.start_soon(daemon.siblings.keep_publishing)
        nursery.start_soon(daemon.verifier.run)
        nursery.start_soon(trio.to_thread.run_sync, on_ready, Client(os.getpid(), port, project.state_dir / TOKEN_FILE))
        await _wait_while(daemon, lambda: holds_lock(project.state_dir, lock) and _is_wanted(daemon))
        if has_gone(project):
            logging.getLogger(__name__).warning("%s", FolderGone(project))
            jobs.cancel()
            await _outlive_folder(daemon, jobs, lock)
        else:
            daemon.stopping.set()
            await _close_stores(daemon, jobs, 0.1)
        _exit()


async def _keep_map_live(
    daemon: Daemon, hook_socket: socket.socket, task_status: trio.TaskStatus[trio.CancelScope]
) -> None:
    async with trio.open_nursery() as jobs:
        jobs.start_soon(daemon.hooks.serve, hook_socket)
        jobs.start_soon(daemon.hooks.keep_saving)
        jobs.start_soon(daemon.refresher.run)
        jobs.start_soon(daemon.watcher.run)
        jobs.start_soon(daemon.watcher.look_now_and_then)
        jobs.start_soon(daemon.watcher.look_for_facts)
        jobs.start_soon(daemon.warm)
        jobs.start_soon(daemon.keep_memory_down)
        jobs.start_soon(daemon.consent.run)
        jobs.start_soon(daemon.consent.watch_switches, daemon.refresher.hint_everything)
        task_status.started(jobs.cancel_scope)


def _is_wanted(daemon: Daemon) -> bool:
    is_busy = not daemon.is_idle or daemon.hooks.relay.waiting or daemon.verifier.tasks
    is_unused = daemon.idle_exit_s and not is_busy and daemon.unused_s > daemon.idle_exit_s
    return not is_unused and not has_gone(daemon.project)


async def _wait_while(daemon: Daemon, condition: Callable[[], object]) -> None:
    """Wait until the daemon is told to stop, or the condition fails."""
    while not daemon.stopping.is_set() and condition():
        with trio.move_on_after(_TICK_S):
            await daemon.stopping.wait()
        if daemon.feed.listeners or daemon.verifier.tasks:
            daemon.used_at = trio.current_time()


async def _outlive_folder(daemon: Daemon, jobs: trio.CancelScope, lock: BinaryIO) -> None:
    """Give up the state, which may follow the project elsewhere, and offer open pages the other worktrees."""
    daemon.is_gone, was_watched = True, bool(daemon.feed.listeners)  # A page may reload as soon as it hears.
    daemon.publish_status()
    with suppress(OSError):
        daemon.project.daemon_file.unlink()
    await trio.sleep(0.1)  # For the status to reach the browsers.
    if await _close_stores(daemon, jobs, _FAREWELL_S) and was_watched:
        daemon.used_at = trio.current_time()
        daemon.hooks.close()
        lock.close()
        root = daemon.project.root
        # A new folder at the path will want the port for its own daemon.
        await _wait_while(
            daemon, lambda: daemon.unused_s < _RELOAD_S and daemon.siblings.others() and not os.path.exists(root)
        )


async def _close_stores(daemon: Daemon, jobs: trio.CancelScope, patience_s: float) -> bool:
    """End any check, save the agents' activity and close the stores. Give False if a commit still holds them."""
    with suppress(OSError):
        os.unlink(SOCKET_FILE)
    with trio.move_on_after(_FAREWELL_S):
        await daemon.verifier.stop()
    with trio.move_on_after(_FAREWELL_S):
        await trio.sleep(0.01)
        await daemon.hooks.save()
    jobs.cancel()  # A refresh that is under way would report the closed stores as a failure.
    with trio.move_on_after(patience_s), suppress(UserError):
        await trio.to_thread.run_sync(daemon.workspace.close, abandon_on_cancel=True)
        return True
    return False


def _exit() -> NoReturn:
    """End the process at once. A scan may be cut short, since commits are atomic."""
    with suppress(OSError):
        sys.stdout.flush()
    atexit._run_exitfuncs()  # They remove the process pool's temporary folder.
    os._exit(0)


async def _stop_on_signal(daemon: Daemon, task_status: trio.TaskStatus[None]) -> None:
    # Under nohup, a hang-up is to be ignored.
    hang_up = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_up) as received:
        task_status.started()
        async for _ in received:
            daemon.stopping.set()
