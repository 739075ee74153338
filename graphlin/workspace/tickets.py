"""Sharing work among processes: each takes the number of its next chunk from one pipe, so the load balances itself."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

_MAX_CHUNKS = 256
_MIN_CHUNK = 4

Item = TypeVar("Item")


def extra_processes(items: int, items_per_process: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # Each takes 50 MB or more, which only a large project repays.
    return min(cores - 1, items // items_per_process, 3 if items < 3_000 else 7)


def in_chunks(items: Sequence[Item]) -> list[Sequence[Item]]:
    size = max(_MIN_CHUNK, -(-len(items) // _MAX_CHUNKS))
    return [items[start : start + size] for start in range(0, len(items), size)]


def issue_tickets(stack: ExitStack, count: int) -> int:
    tickets, dispenser = os.pipe()
    stack.callback(os.close, tickets)
    os.write(dispenser, bytes(range(count)))
    os.close(dispenser)
    return tickets


def take_tickets(tickets: int) -> Iterator[int]:
    while ticket := os.read(tickets, 1):
        yield ticket[0]
