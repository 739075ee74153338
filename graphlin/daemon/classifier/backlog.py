"""The one bounded queue: files that wait to be planned, then to be asked about."""

import math

import trio
from attrs import define

from graphlin.core.classify.candidates import Occasion
from graphlin.workspace.classifying.planning import Plan

MAX_FILES = 256
QUIET_S = 0.4
"""A file is left alone for this long after a change, since an agent's edits come in bursts."""


@define
class Entry:
    path: str
    occasion: Occasion
    due: float
    plan: Plan | None = None
    priority: float = math.inf
    """Planning comes before any request, since it is what gives the order."""


class Backlog:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.taken: set[str] = set()
        self.closed_until = -math.inf
        """Until then, entries are planned and none is sent."""
        self._stirred = trio.Event()

    @property
    def planned(self) -> set[str]:
        return self.taken | {path for path, entry in self.entries.items() if entry.plan}

    def add(self, path: str, occasion: Occasion) -> bool:
        """False if there is no room."""
        if path in self.entries:
            if occasion is Occasion.READ:
                return True
        elif len(self.entries) >= MAX_FILES:
            return False
        self.entries[path] = Entry(path, occasion, trio.current_time() + QUIET_S)
        self._stir()
        return True

    async def take(self) -> Entry:
        """The best entry that is due. No file is worked on twice at once."""
        while True:
            waiting = {path: self._due(entry) for path, entry in self.entries.items() if path not in self.taken}
            if ready := [path for path, due in waiting.items() if due <= trio.current_time()]:
                best = max(ready, key=lambda path: self.entries[path].priority)
                self.taken.add(best)
                return self.entries.pop(best)
            with trio.move_on_at(min(waiting.values(), default=math.inf)):
                await self._stirred.wait()

    def release(self, entry: Entry, rest: Plan | None) -> None:
        """What is left to ask goes back, unless the file has been queued afresh."""
        self.taken.remove(entry.path)
        newer = self.entries.get(entry.path)
        if rest and (batches := rest.batches) and (newer is None or newer.occasion is Occasion.READ):
            priority = rest.signals[batches[0][0]].priority
            self.entries[entry.path] = Entry(entry.path, entry.occasion, entry.due, rest, priority)
        self._stir()

    def _due(self, entry: Entry) -> float:
        return max(entry.due, self.closed_until) if entry.plan else entry.due

    def _stir(self) -> None:
        self._stirred.set()
        self._stirred = trio.Event()
