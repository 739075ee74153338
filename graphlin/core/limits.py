"""Caps on how much of a file is followed. Each notes when it is exceeded, so that the file's gaps can say so.

A cap is met deep inside a walker, the evaluator or a recogniser, so the notes go to the innermost `noting_limits`
block instead of being returned. Code that caches an answer across files must keep its notes too, and `note_again` them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from attrs import frozen

T = TypeVar("T")

LimitNotes = set[tuple[str, str]]
"""Each exceeded limit's description, after the path of the file at fault, which is empty for the file at hand."""

_notes: ContextVar[LimitNotes] = ContextVar("limit notes")


@frozen
class Limit:
    """A cap, such as `Limit(200, "prefixes of one route")`. Users read it as "over 200 prefixes of one route".

    Only the drawing of the system view, which works on all files at once, needs to give its methods a `path`.
    """

    most: int
    what: str

    def allows(self, count: int, path: str = "") -> bool:
        """Whether a count or depth is within the limit. Ask only when a refusal loses something, since it is noted."""
        if count <= self.most:
            return True
        note_limit(f"over {self.most:,} {self.what}", path)
        return False

    def cut(self, items: Iterable[T], path: str = "") -> tuple[T, ...]:
        """Take as many items as the limit allows, and note it if there are more."""
        taken = tuple(islice(items, self.most + 1))
        return taken if self.allows(len(taken), path) else taken[:-1]


def note_limit(description: str, path: str = "") -> None:
    """Note that something was left out. The description is stored, so it must quote nothing from the file."""
    note_again({(path, description)})


def note_again(notes: LimitNotes) -> None:
    """Repeat the notes that were made while a cached answer was worked out."""
    _notes.get(set()).update(notes)


@contextmanager
def noting_limits() -> Iterator[LimitNotes]:
    """Collect the limits that are exceeded within the block."""
    notes = LimitNotes()
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def with_noted(limits: Iterable[str], notes: LimitNotes) -> tuple[str, ...]:
    """Add the descriptions in some notes to a file's list of exceeded limits."""
    return tuple(sorted({*limits, *(description for _, description in notes)}))
