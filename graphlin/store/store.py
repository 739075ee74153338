"""Stores all that a scan can make again: each file's version and gaps, and the graph's history."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from attrs import field, frozen
from msgspec import msgpack

from graphlin.core.graph.claim_index import SourceSummary
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.coverage import FileGaps
from graphlin.model.ids import SourceId
from graphlin.model.wire import fast_decoder
from graphlin.store.database import DECODE_ERRORS, Database, StoreDamaged, delete_set_aside, pack, stored_json, unpack
from graphlin.store.folder import STORE_FILE
from graphlin.store.journal import Journal

T = TypeVar("T")


_SCHEMA = """
CREATE TABLE summary (only INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE artifacts (
    path TEXT PRIMARY KEY, version TEXT NOT NULL, stamp TEXT, generation INTEGER NOT NULL, outcome TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE facts (path TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE gaps (path TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE patches (revision INTEGER PRIMARY KEY, at REAL NOT NULL, operations INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE snapshots (revision INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE texts (number INTEGER PRIMARY KEY, path TEXT NOT NULL, size INTEGER NOT NULL, body BLOB NOT NULL);
CREATE INDEX texts_by_path ON texts (path, size)
"""
_FORMAT_2 = """
CREATE TABLE unscrubbed AS SELECT 1 FROM facts LIMIT 1;
DROP TABLE facts;
CREATE TABLE sources (id TEXT PRIMARY KEY, digest BLOB NOT NULL, ids BLOB NOT NULL)
"""
"""Format 1 cached string literals with each file's facts. `unscrubbed` has a row until no trace of them is left."""
MAX_TEXT_BYTES = 64 << 20

_PRUNE_TEXTS = """
DELETE FROM texts WHERE number IN (
    SELECT number FROM (SELECT number, total(size) OVER (ORDER BY number DESC) AS newer FROM texts) WHERE newer > ?
)
"""


@frozen
class StoreSummary:
    """The counts and settings of a store that can be read without loading its graph."""

    nodes: int = 0
    edges: int = 0
    generation: int = 0
    """The highest generation number given to a file so far."""
    extractor: str = ""
    """Identifies the release that made the graph."""
    holds_source: bool = False
    """Whether anything in the store comes from the content of files."""
    packs: str = ""
    """A hash of the project's own rule packs, with which the graph was linked."""
    entry_points: Mapping[str, int] = field(factory=dict)
    """How many routes, pages, jobs and commands there are, by kind."""


class GraphStore:
    """The SQLite database of a project's scan results, `graph.db`: each file's version, and the graph's history."""

    def __init__(self, state_dir: Path) -> None:
        self._database = Database(state_dir / STORE_FILE, _SCHEMA, _FORMAT_2)
        if self._database.rows("SELECT 1 FROM unscrubbed"):
            delete_set_aside(self._database.path)
            self.scrub()
            self._database.rows("DELETE FROM unscrubbed")
        self.journal = Journal(self._database)
        self.texts = TextStore(self._database)

    def transaction(self) -> AbstractContextManager[Any]:
        return self._database.transaction()

    def summary(self) -> StoreSummary:
        body = self._database.value("SELECT body FROM summary")
        return StoreSummary() if body is None else _decode(body, fast_decoder(StoreSummary))

    def put_summary(self, summary: StoreSummary) -> None:
        self._database.write("REPLACE INTO summary VALUES (1, ?)", [(stored_json(summary),)])

    def artifacts(self) -> dict[str, Artifact]:
        try:
            return {
                path: Artifact(path, version, stamp, generation, ReadOutcome(outcome))
                for path, version, stamp, generation, outcome in self._database.rows("SELECT * FROM artifacts")
            }
        except ValueError:
            raise StoreDamaged("a file has an unknown outcome") from None

    def put_artifacts(self, artifacts: Mapping[str, Artifact | None]) -> None:
        """Store the latest version of each file. None removes the file."""
        rows = [(a.path, a.version, a.stamp, a.generation, str(a.outcome)) for a in artifacts.values() if a]
        gone = [(path,) for path, artifact in artifacts.items() if artifact is None]
        with self._database.transaction() as connection:
            connection.executemany("REPLACE INTO artifacts VALUES (?, ?, ?, ?, ?)", rows)
            connection.executemany("DELETE FROM artifacts WHERE path = ?", gone)

    def sources(self) -> dict[SourceId, SourceSummary]:
        """Read what each source claimed when the latest revision was made."""
        rows, decoder = self._database.rows("SELECT id, digest, ids FROM sources"), msgpack.Decoder(list[str]).decode
        return {id: SourceSummary(digest, _decode(unpack(ids), decoder)) for id, digest, ids in rows}

    def put_sources(self, sources: Mapping[SourceId, SourceSummary | None]) -> None:
        rows = [(id, each.digest, pack(msgpack.encode(each.ids))) for id, each in sources.items() if each]
        with self._database.transaction() as connection:
            connection.executemany("REPLACE INTO sources VALUES (?, ?, ?)", rows)
            connection.executemany("DELETE FROM sources WHERE id = ?", [(id,) for id in sources if not sources[id]])

    def gaps(self) -> dict[str, FileGaps]:
        decoder = fast_decoder(FileGaps)
        return {path: _decode(body, decoder) for path, body in self._database.rows("SELECT path, body FROM gaps")}

    def put_gaps(self, gaps: Mapping[str, FileGaps | None]) -> None:
        rows = [(path, stored_json(found)) for path, found in gaps.items() if found]
        gone = [(path,) for path, found in gaps.items() if found is None]
        with self._database.transaction() as connection:
            connection.executemany("REPLACE INTO gaps VALUES (?, ?)", rows)
            connection.executemany("DELETE FROM gaps WHERE path = ?", gone)

    def forget_files(self) -> None:
        with self._database.transaction() as connection:
            for table in ("artifacts", "gaps", "sources"):
                connection.execute(f"DELETE FROM {table}")

    def scrub(self) -> None:
        self._database.scrub()

    def close(self) -> None:
        self._database.close()


def _decode(body: bytes, decoder: Callable[[bytes], T]) -> T:
    try:
        return decoder(body)
    except DECODE_ERRORS:
        raise StoreDamaged("a record cannot be decoded") from None


class TextStore:
    """Redacted copies of files as they were, which are stored only while `persist_evidence` is on."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, packed: Mapping[str, bytes]) -> None:
        """Store a compressed copy of each file, deleting the oldest copies if room is needed."""
        if not packed:
            return
        rows = ((path, len(body), body) for path, body in packed.items())
        with self._database.transaction() as connection:
            connection.executemany("INSERT INTO texts (path, size, body) VALUES (?, ?, ?)", rows)
            if self.size() > MAX_TEXT_BYTES:
                connection.execute(_PRUNE_TEXTS, (MAX_TEXT_BYTES * 3 // 4,))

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
        return int(self._database.value("SELECT total(size) FROM texts"))

    def clear(self) -> None:
        self._database.rows("DELETE FROM texts")
