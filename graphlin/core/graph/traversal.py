"""Breadth-first search, for anything that has neighbours."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def reachable(start: T, neighbours: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Yields `start` and all that can be reached from it, each once, nearest first."""
    found, seen = [start], {start}
    for item in found:
        yield item
        for neighbour in neighbours(item):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
