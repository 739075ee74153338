"""A scan makes millions of objects and little garbage. Left alone, the collector would walk them again and again."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_GROWTH = 1.3
"""A full collection stalls every thread, so there is one only when the heap has grown this much since the last."""

_settled_blocks = 0


@contextmanager
def collector_paused(*, when: bool = True) -> Iterator[None]:
    """What is made inside is exempt from routine collections."""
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


def _collect_if_grown() -> None:
    global _settled_blocks
    if sys.getallocatedblocks() > _GROWTH * _settled_blocks:
        if _settled_blocks:
            gc.unfreeze()
            gc.collect()
        _settled_blocks = sys.getallocatedblocks()
