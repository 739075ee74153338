"""Rebuilds graphs from the journal, which stores each revision's patch."""

from contextlib import suppress
from functools import lru_cache
from threading import Lock, Thread

from graphlin.core.graph.graph import Graph
from graphlin.core.graph.refusal import PatchRefused
from graphlin.model.errors import UserError
from graphlin.store.database import StoreDamaged, unpack
from graphlin.store.journal import Journal

_EARLIER_GRAPHS = 2
"""How many earlier graphs are cached. Replay shows one revision against another."""


class GraphCache:
    """The live graph, loaded only when someone needs it, and the earlier ones that were last asked for."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._loading_live, self._loading_earlier = Lock(), Lock()
        self._live: Graph | None = None
        self.preview: Graph | None = None
        """What readers see instead of the empty graph, while a large project's first scan goes on."""
        self._earlier = lru_cache(_EARLIER_GRAPHS)(self._rebuild)

    def live(self) -> Graph:
        with self._loading_live:
            if self._live is None:
                self._live = self._rebuild(self._journal.latest())
            return self._live

    def load_early(self) -> None:
        """Begin loading the live graph on another core. If that fails, `live` tries again and raises the error."""
        if self._live is None:
            Thread(target=self._try_loading).start()

    def _try_loading(self) -> None:
        with suppress(Exception):
            self.live()

    def forget(self) -> None:
        with self._loading_live, self._loading_earlier:
            self._live = self.preview = None
            self._earlier.cache_clear()

    def earlier(self, revision: int) -> Graph:
        oldest, latest = self._journal.oldest(), self._journal.latest()
        if not oldest <= revision <= latest:
            raise UserError(f"Revision {revision} is not in the history; choose one from {oldest} to {latest}")
        with self._loading_earlier:
            return self._earlier(revision)

    def _rebuild(self, revision: int) -> Graph:
        snapshot, patches = self._journal.snapshot_and_patches(revision)
        try:
            graph = Graph() if snapshot is None else Graph.load(unpack(snapshot))
            for patch in patches:
                graph.apply_json(unpack(patch))
        except PatchRefused as refusal:
            raise StoreDamaged(f"its history does not replay: {refusal.reason}") from None
        return graph
