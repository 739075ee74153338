"""A bounded table of records that remembers which of them changed."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from attrs import evolve

from graphlin.model.activity import Agent, ToolCall, Turn

Record = TypeVar("Record", Agent, Turn, ToolCall)


class BoundedRecords(Generic[Record]):
    """Holds agents, turns or tool calls by id, and drops the oldest once their number or size passes a limit."""

    def __init__(self, stored: Iterable[Record], budget: int, weigh: Callable[[Record], int] = lambda _: 1) -> None:
        self._records: dict[str, Record] = {}
        self._open: dict[str, None] = {}
        self._changed: dict[str, None] = {}
        self._budget = budget
        self._weigh: Callable[[Record], int] = weigh
        self.trimmed = 0
        for record in stored:
            self.put(record)
        self._changed.clear()

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records.values())

    def get(self, record_id: str) -> Record | None:
        return self._records.get(record_id)

    def open(self) -> list[Record]:
        return [self._records[record_id] for record_id in self._open]

    def put(self, record: Record) -> Record:
        before = self._records.get(record.id)
        if before == record:
            return record
        self._budget -= self._weigh(record) - (self._weigh(before) if before else 0)
        self._records[record.id] = record
        self._changed[record.id] = None
        if record.ended_at is None:
            self._open[record.id] = None
        else:
            self._open.pop(record.id, None)
        while self._budget < 0:
            self._trim()
        return record

    def rebase(self, since: float, revision: int) -> None:
        for record in [record for record in self if record.started_at >= since]:
            self.put(evolve(record, base_revision=revision))

    def take_changed(self) -> tuple[Record, ...]:
        changed = tuple(self._records[record_id] for record_id in self._changed)
        self._changed.clear()
        return changed

    def _trim(self) -> None:
        """Drop the oldest record, preferring one that has ended, so that a long session outlives its subagents."""
        ended = (record_id for record_id in self._records if record_id not in self._open)
        oldest = next(ended, None) or next(iter(self._records))
        self._budget += self._weigh(self._records.pop(oldest))
        self._open.pop(oldest, None)
        self._changed.pop(oldest, None)
        self.trimmed += 1
