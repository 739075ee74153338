"""Stores redacted copies of files as they were, only while `persist_evidence` is on."""

from collections.abc import Iterator, Mapping

from graphlin.store.database import Database, unpack

MAX_TEXT_BYTES = 64 << 20

SCHEMA = """
CREATE TABLE texts (number INTEGER PRIMARY KEY, path TEXT NOT NULL, size INTEGER NOT NULL, body BLOB NOT NULL);
CREATE INDEX texts_by_path ON texts (path, size)
"""

_PRUNE = """
DELETE FROM texts WHERE number IN (
    SELECT number FROM (SELECT number, total(size) OVER (ORDER BY number DESC) AS newer FROM texts) WHERE newer > ?
)
"""


class TextStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, packed: Mapping[str, bytes]) -> None:
        """Store a compressed copy of each file, deleting the oldest copies if room is needed."""
        if not packed:
            return
        with self._database.transaction() as connection:
            rows = ((path, len(body), body) for path, body in packed.items())
            connection.executemany("INSERT INTO texts (path, size, body) VALUES (?, ?, ?)", rows)
            if self.size() > MAX_TEXT_BYTES:
                connection.execute(_PRUNE, (MAX_TEXT_BYTES * 3 // 4,))

    def of(self, path: str) -> Iterator[bytes]:
        """Give the stored copies of one file, newest first."""
        for (number,) in self._database.rows("SELECT number FROM texts WHERE path = ? ORDER BY number DESC", path):
            for (body,) in self._database.rows("SELECT body FROM texts WHERE number = ?", number):
                yield unpack(body)

    def forget(self, path: str) -> None:
        """Delete a file's copies, from SQLite's write-ahead log too."""
        if self._database.rows("DELETE FROM texts WHERE path = ? RETURNING 1", path):
            self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def size(self) -> int:
        return int(self._database.rows("SELECT total(size) FROM texts")[0][0])

    def clear(self) -> None:
        self._database.rows("DELETE FROM texts")
