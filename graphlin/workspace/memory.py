"""A scan makes millions of objects and little garbage. Left alone, the collector would walk them again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused(*, when: bool = True) -> Iterator[None]:
    """What is made inside is exempt from collection until the next pause."""
    if not when or not gc.isenabled():
        yield
        return
    if gc.get_freeze_count():
        gc.unfreeze()
        gc.collect()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
