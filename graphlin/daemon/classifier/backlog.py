"""The bounded queue of files that wait for the classifier."""

import math

import trio
from attrs import define

from graphlin.core.classify.candidates import Occasion
from graphlin.workspace.classifying.planning import FilePlan

MAX_FILES = 256
QUIET_S = 0.4
"""How long a file is left alone after a change, since an agent's edits come in bursts."""


@define
class QueuedFile:
    """A file in the queue. It has a plan once the questions to ask about it have been worked out."""

    path: str
    occasion: Occasion
    due: float
    plan: FilePlan | None = None
    priority: float = math.inf
    """The highest goes first. A file with no plan precedes all others, since planning gives the order."""


class Backlog:
    """Hands the waiting files to the classifier's workers, most promising first."""

    def __init__(self) -> None:
        self.entries: dict[str, QueuedFile] = {}
        self.taken: set[str] = set()
        self.closed_until = -math.inf
        """The end of a pause after a failed request. Until then files are planned, and none is sent."""
        self._changed = trio.Event()

    @property
    def planned(self) -> set[str]:
        return self.taken | {path for path, entry in self.entries.items() if entry.plan}

    def add(self, path: str, occasion: Occasion) -> bool:
        """Queue a file, or give False if there is no room."""
        if path in self.entries:
            if occasion is Occasion.READ:
                return True
        elif len(self.entries) >= MAX_FILES:
            return False
        self.entries[path] = QueuedFile(path, occasion, trio.current_time() + QUIET_S)
        self._wake()
        return True

    async def take(self) -> QueuedFile:
        """Wait for the most promising file that is due. No file is given to two workers at once."""
        while True:
            waiting = {path: self._due(entry) for path, entry in self.entries.items() if path not in self.taken}
            if ready := [path for path, due in waiting.items() if due <= trio.current_time()]:
                best = max(ready, key=lambda path: self.entries[path].priority)
                self.taken.add(best)
                return self.entries.pop(best)
            with trio.move_on_at(min(waiting.values(), default=math.inf)):
                await self._changed.wait()

    def release(self, entry: QueuedFile, rest: FilePlan | None) -> None:
        """Return a file that a worker took from the classifier's queue. If unchanged, its unasked questions requeue."""
        self.taken.remove(entry.path)
        newer = self.entries.get(entry.path)
        if rest and (batches := rest.batches) and (newer is None or newer.occasion is Occasion.READ):
            priority = rest.signals[batches[0][0]].priority
            self.entries[entry.path] = QueuedFile(entry.path, entry.occasion, entry.due, rest, priority)
        self._wake()

    def _due(self, entry: QueuedFile) -> float:
        return max(entry.due, self.closed_until) if entry.plan else entry.due

    def _wake(self) -> None:
        self._changed.set()
        self._changed = trio.Event()
