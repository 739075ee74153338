"""Lets readers see one whole revision without holding up the writer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import TypeVar

T = TypeVar("T")


class SeqLock:
    """A sequence lock: a reader notes a count of changes, and reads again if the count has moved."""

    def __init__(self, writing: RLock) -> None:
        """`writing` is the lock that every writer holds around a change, and that a reader may take too."""
        self._writing = writing
        self._lock = RLock()
        self._count = 0

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self._lock:
            self._count += 1
            try:
                yield
            finally:
                self._count += 1

    def steady(self, read: Callable[[], T]) -> T:
        """Run `read` to get a consistent result: if a write overlapped it, run it again while writes are held back."""
        with self._lock:
            count = self._count
        try:
            result = read()
            if self._count == count:
                return result
        except Exception:
            if self._count == count:
                raise
        with self._writing:
            return read()
