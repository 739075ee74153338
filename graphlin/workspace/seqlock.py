"""Lets readers see one whole revision without holding up the writer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import TypeVar

T = TypeVar("T")


class SeqLock:
    def __init__(self) -> None:
        self._lock = RLock()
        self._count = 0
        """Odd while a change is under way."""

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self._lock:
            self._count += 1
            try:
                yield
            finally:
                self._count += 1

    def steady(self, read: Callable[[], T]) -> T:
        """Runs `read`; if a change came meanwhile, runs it again and makes the next change wait."""
        with self._lock:
            count = self._count
        try:
            result = read()
            if self._count == count:
                return result
        except Exception:
            if self._count == count:
                raise
        with self._lock:
            return read()
