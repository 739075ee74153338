"""Runs a pure function over many items on several cores, in forks that share what this process has in memory."""

import os
import pickle
import select
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TypeVar

from graphlin.workspace.tickets import extra_processes, in_chunks, issue_tickets, take_tickets

ITEMS_PER_FORK = 300
MIN_PATIENCE_S = 2.0
_READ_BYTES = 1 << 20

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results in order. The caller works too, and redoes whatever a fork fails to deliver."""
    # Elsewhere, system libraries may not survive a fork.
    count = extra_processes(len(items), ITEMS_PER_FORK) if sys.platform == "linux" else 0
    if not count:
        return [work(item) for item in items]
    chunks = in_chunks(items)
    began = time.monotonic()
    with ExitStack() as stack:
        tickets = issue_tickets(stack, len(chunks))

        def do_share() -> Iterator[tuple[int, list[Result]]]:
            return ((number, [work(item) for item in chunks[number]]) for number in take_tickets(tickets))

        replies = [_fork(stack, tickets, do_share) for _ in range(count)]
        done = dict(do_share())
        for reply in filter(None, replies):
            done.update(_collect(reply, max(MIN_PATIENCE_S, time.monotonic() - began)))
    return [result for number, chunk in enumerate(chunks) for result in done.get(number) or map(work, chunk)]


def _fork(stack: ExitStack, tickets: int, do_share: Callable[[], Iterator[tuple[int, list[Result]]]]) -> int | None:
    """The pipe on which the fork will reply."""
    reply, sink = os.pipe()
    stack.callback(os.close, reply)
    try:
        with warnings.catch_warnings():
            # A fork of a process with threads may find a lock held for ever. `_collect` does not wait for that.
            warnings.simplefilter("ignore", DeprecationWarning)
            child = os.fork()
    except OSError:
        os.close(sink)
        return None
    if child == 0:
        try:
            _keep_only(tickets, sink)
            packed = [pickle.dumps(share, pickle.HIGHEST_PROTOCOL) for share in do_share()]
            with open(sink, "wb") as stream:
                pickle.dump(packed, stream)
        finally:
            os._exit(0)
    os.close(sink)
    stack.callback(os.waitpid, child, 0)
    stack.callback(os.kill, child, signal.SIGKILL)
    return reply


def _keep_only(*descriptors: int) -> None:
    """A fork must hold neither the project's lock nor the daemon's sockets, should it outlive its parent."""
    signal.set_wakeup_fd(-1)
    start = 0
    for descriptor in sorted(descriptors):
        if start < descriptor:
            os.closerange(start, descriptor)
        start = descriptor + 1
    os.closerange(start, os.sysconf("SC_OPEN_MAX"))


def _collect(reply: int, patience_s: float) -> list[tuple[int, list[Result]]]:
    received = bytearray()
    waiting = select.poll()
    waiting.register(reply, select.POLLIN)
    while waiting.poll(patience_s * 1000) and (piece := os.read(reply, _READ_BYTES)):
        received += piece
    with suppress(EOFError, pickle.UnpicklingError):
        return [pickle.loads(share) for share in pickle.loads(received)]
    return []
