"""Stores the graph's history as a patch for each revision and a snapshot now and then, within a bound in bytes."""

import math
from collections.abc import Callable

from attrs import astuple, frozen

from graphlin.store.database import Database, StoreDamaged, pack, unpack

MAX_HISTORY_BYTES = 64 << 20
_MIN_OPERATIONS_PER_SNAPSHOT = 2_000


@frozen
class RevisionRecord:
    revision: int
    at: float
    operations: int


class Journal:
    """Stores the graph's patches and snapshots in SQLite, to rebuild past revisions. Revision 0 is the empty graph."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._size_at_most = math.inf
        """An upper bound on the history's bytes, which spares measuring it after every commit."""

    def append(self, entry: RevisionRecord, packed_patch: bytes) -> None:
        self._database.write("INSERT INTO patches VALUES (?, ?, ?, ?)", [(*astuple(entry), packed_patch)])
        self._size_at_most += len(packed_patch)

    def latest(self) -> int:
        return max(int(self._database.value("SELECT max(revision) FROM patches") or 0), self._snapshot_revisions()[-1])

    def oldest(self) -> int:
        """Give the first revision that can still be rebuilt."""
        if self._database.rows("SELECT 1 FROM patches WHERE revision = 1"):
            return 0
        return int(self._database.value("SELECT min(revision) FROM snapshots") or 0)

    def entries(self) -> list[RevisionRecord]:
        rows = self._database.rows("SELECT revision, at, operations FROM patches ORDER BY 1")
        return [RevisionRecord(*row) for row in rows]

    def snapshot_and_patches(self, revision: int) -> tuple[bytes | None, list[bytes]]:
        """Fetch the snapshot, if any, and the patches after it that rebuild a revision. Each is still compressed."""
        with self._database.transaction():
            base = max(taken for taken in self._snapshot_revisions() if taken <= revision)
            snapshot = self._database.value("SELECT body FROM snapshots WHERE revision = ?", base)
            patches = self._patches(base, revision)
        if len(patches) != revision - base:
            raise StoreDamaged(f"patches are missing before revision {revision}")
        return snapshot, patches

    def patches_between(self, base: int, revision: int, max_operations: int) -> list[bytes] | None:
        """Fetch the patches that lead from one revision to another, or None if some are pruned or they are too many."""
        with self._database.transaction():
            query = "SELECT count(*), total(operations) FROM patches WHERE revision > ? AND revision <= ?"
            [(count, operations)] = self._database.rows(query, base, revision)
            if count != revision - base or operations > max_operations:
                return None
            return [unpack(body) for body in self._patches(base, revision)]

    def compact(self, revision: int, graph_size: int, snapshot_json: Callable[[], bytes]) -> None:
        """Keep the history small and quick to load: store a snapshot if patches have piled up, and drop the oldest."""
        query = "SELECT total(operations) FROM patches WHERE revision > ?"
        operations = self._database.value(query, self._snapshot_revisions()[-1])
        if operations >= 2 * graph_size + _MIN_OPERATIONS_PER_SNAPSHOT:
            body = pack(snapshot_json())
            self._database.write("REPLACE INTO snapshots VALUES (?, ?)", [(revision, body)])
            self._size_at_most += len(body)
        if self._size_at_most > MAX_HISTORY_BYTES:
            self._prune()

    def _prune(self) -> None:
        """Delete the oldest history until the rest fits. The latest snapshot and its patches always stay."""
        with self._database.transaction() as connection:
            for taken in self._snapshot_revisions():
                if self.size() <= MAX_HISTORY_BYTES:
                    break
                connection.execute("DELETE FROM patches WHERE revision <= ?", (taken,))
                connection.execute("DELETE FROM snapshots WHERE revision < ?", (taken,))
        self._size_at_most = self.size()

    def restart(self, revision: int, snapshot_json: bytes) -> None:
        """Forget all history, and go on from this snapshot."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM patches")
            connection.execute("DELETE FROM snapshots")
            connection.execute("INSERT INTO snapshots VALUES (?, ?)", (revision, pack(snapshot_json)))

    def size(self) -> int:
        query = "SELECT (SELECT total(length(body)) FROM patches) + (SELECT total(length(body)) FROM snapshots)"
        return int(self._database.value(query))

    def _patches(self, base: int, revision: int) -> list[bytes]:
        query = "SELECT body FROM patches WHERE revision > ? AND revision <= ? ORDER BY revision"
        return [body for (body,) in self._database.rows(query, base, revision)]

    def _snapshot_revisions(self) -> list[int]:
        return [0, *(revision for (revision,) in self._database.rows("SELECT revision FROM snapshots ORDER BY 1"))]
