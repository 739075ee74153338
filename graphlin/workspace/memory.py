"""The interpreter's settings for scanning: when the garbage collector runs, and how deep recursion may go.

A scan makes millions of objects and little garbage. Left alone, the collector would walk them again and again.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

RECURSION_LIMIT = 3_000
"""Code nested more deeply than this allows is a named gap."""
_GROWTH = 1.3
"""A full collection stalls every thread, so there is one only when the heap has grown this much since the last."""

_settled_blocks = 0


def tune_for_command() -> None:
    """Make the garbage collector run rarely, since most objects of a command or the daemon live until it exits."""
    gc.set_threshold(200_000, 20, 100)


def tune_for_worker() -> None:
    """Turn the garbage collector off in a worker process, which lives for only one batch of files."""
    gc.disable()
    sys.setrecursionlimit(RECURSION_LIMIT)


@contextmanager
def collector_paused(*, when: bool = True) -> Iterator[None]:
    """Pause the collector, and exempt what was made meanwhile from its routine runs."""
    if not when or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        _collect_if_grown()
        gc.freeze()
        gc.enable()


def release_memory() -> None:
    """Free the garbage of some heavy work, such as the graphs of a diff, and hand free memory back to the system."""
    import ctypes  # Takes 3 ms to import, and only a daemon needs it.

    gc.collect()
    with suppress(AttributeError):  # Only glibc has this, and needs it.
        ctypes.CDLL(None).malloc_trim(0)


def _collect_if_grown() -> None:
    global _settled_blocks
    if sys.getallocatedblocks() > _GROWTH * _settled_blocks:
        if _settled_blocks:
            gc.unfreeze()
            gc.collect()
        _settled_blocks = sys.getallocatedblocks()
