"""Runs a function over many items on several cores, in forks that share what this process has in memory.

The caller works too. Every process takes the number of its next chunk from one pipe, so the load balances itself.
`multiprocessing` would not do: it cannot share the work with its caller, nor outlive a fork that hangs.
"""

import gc
import os
import pickle
import selectors
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from io import BytesIO
from operator import attrgetter
from threading import Thread
from typing import TypeVar

from attrs import fields_dict

from graphlin.model.graph import Edge, Evidence

ITEMS_PER_FORK = 120
MIN_PATIENCE_S = 2.0
_MAX_CHUNKS = 256
_MIN_CHUNK = 4
_READ_BYTES = 1 << 20

_FIELDS_OF = {kind: attrgetter(*fields_dict(kind)) for kind in (Edge, Evidence)}
"""Most of what crosses. The pickling that attrs gives them takes twice as long."""

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    meanwhile: Callable[[], object] = lambda: None,
    load: int | None = None,
    *,
    report: Callable[[int], None] = lambda done: None,
) -> list[Result]:
    """The results in order. Whatever a fork fails to deliver is done again here.

    `meanwhile` runs here while the forks work. `load` stands for the number of items, where some are much lighter than
    usual. `report` is told how many items are done, and may raise to give up.
    """
    size = max(_MIN_CHUNK, -(-len(items) // _MAX_CHUNKS))
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    began = time.monotonic()
    done: dict[int, list[Result]] = {}
    with ExitStack() as stack:
        tickets, dispenser = os.pipe()
        stack.callback(os.close, tickets)
        os.write(dispenser, bytes(range(len(chunks))))
        os.close(dispenser)

        def do_chunk(number: int) -> list[Result]:
            return [work(item) for item in chunks[number]]

        replies = [_fork(stack, tickets, do_chunk) for _ in range(_fork_count(len(items) if load is None else load))]
        meanwhile()
        for number in _take(tickets):
            report(number * size)
            done[number] = do_chunk(number)
        for reply in filter(None, replies):
            done.update(_collect(reply, max(MIN_PATIENCE_S, time.monotonic() - began)))
    return [result for number in range(len(chunks)) for result in done.get(number) or do_chunk(number)]


def _fork_count(items: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # Each takes 50 MB or more, which only a large project repays.
    return min(cores - 1, items // ITEMS_PER_FORK, 3 if items < 3_000 else 7)


def _take(tickets: int) -> Iterator[int]:
    while ticket := os.read(tickets, 1):
        yield ticket[0]


def _fork(stack: ExitStack, tickets: int, do_chunk: Callable[[int], object]) -> int | None:
    """The pipe on which the fork will reply."""
    parent = os.getpid()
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
            shares = [_pickled((number, do_chunk(number))) for number in _take(tickets) if os.getppid() == parent]
            with open(sink, "wb") as stream:
                pickle.dump(shares, stream)
        finally:
            os._exit(0)
    os.close(sink)
    stack.callback(_end, child)
    return reply


def _end(child: int) -> None:
    os.kill(child, signal.SIGKILL)
    # The system takes a while to free its memory.
    Thread(target=os.waitpid, args=(child, 0), daemon=True).start()


def _pickled(share: object) -> bytes:
    pickler = pickle.Pickler(stream := BytesIO())
    pickler.dispatch_table = dict.fromkeys(_FIELDS_OF, lambda value: (type(value), _FIELDS_OF[type(value)](value)))
    pickler.dump(share)
    return stream.getvalue()


def _keep_only(*descriptors: int) -> None:
    """A fork must hold neither the project's lock nor the daemon's sockets, should it outlive its parent."""
    gc.freeze()  # Collecting the parent's garbage could close what is by then another file.
    signal.set_wakeup_fd(-1)
    start = 0
    for descriptor in sorted(descriptors):
        if start < descriptor:
            os.closerange(start, descriptor)
        start = descriptor + 1
    os.closerange(start, os.sysconf("SC_OPEN_MAX"))


def _collect(reply: int, patience_s: float) -> list[tuple[int, list[Result]]]:
    received = bytearray()
    with selectors.DefaultSelector() as waiting:
        waiting.register(reply, selectors.EVENT_READ)
        while waiting.select(patience_s) and (piece := os.read(reply, _READ_BYTES)):
            received += piece
    with suppress(EOFError, pickle.UnpicklingError):
        return [pickle.loads(share) for share in pickle.loads(received)]
    return []
