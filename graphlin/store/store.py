"""Stores all that a scan can make again: each file's version, facts and gaps, and the graph's history."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen

from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.coverage import FileGaps
from graphlin.model.wire import fast_decoder
from graphlin.store import journal, texts
from graphlin.store.database import DECODE_ERRORS, Database, StoreDamaged, pack, stored_json, unpack

T = TypeVar("T")

STORE_FILE = "graph.db"
_FORMAT = 1
_SCHEMA = f"""
CREATE TABLE summary (only INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE artifacts (
    path TEXT PRIMARY KEY, version TEXT NOT NULL, stamp TEXT, generation INTEGER NOT NULL, outcome TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE facts (path TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE gaps (path TEXT PRIMARY KEY, body BLOB NOT NULL);
{journal.SCHEMA};
{texts.SCHEMA}
"""


@frozen
class StoreSummary:
    """The counts and settings of a store that can be read without loading its graph."""

    nodes: int = 0
    edges: int = 0
    generation: int = 0
    """The highest generation number given to a file so far."""
    extractor: str = ""
    """Identifies the release that made the facts."""
    holds_source: bool = False
    """Whether anything in the store comes from the content of files."""
    packs: str = ""
    """A hash of the project's own rule packs, with which the graph was linked."""


class GraphStore:
    """The project's `graph.db`, with a pair of methods to read and write each of its tables."""

    def __init__(self, state_dir: Path) -> None:
        self._database = Database(state_dir / STORE_FILE, _FORMAT, _SCHEMA)
        self.journal = journal.Journal(self._database)
        self.texts = texts.TextStore(self._database)

    def transaction(self) -> AbstractContextManager[Any]:
        return self._database.transaction()

    def summary(self) -> StoreSummary:
        rows = self._database.rows("SELECT body FROM summary")
        return _decode(rows[0][0], fast_decoder(StoreSummary)) if rows else StoreSummary()

    def put_summary(self, summary: StoreSummary) -> None:
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO summary VALUES (1, ?)", (stored_json(summary),))

    def artifacts(self) -> dict[str, Artifact]:
        try:
            return {
                path: Artifact(path, version, stamp, generation, ReadOutcome(outcome))
                for path, version, stamp, generation, outcome in self._database.rows("SELECT * FROM artifacts")
            }
        except ValueError:
            raise StoreDamaged("a file has an unknown outcome") from None

    def put_artifacts(self, artifacts: Mapping[str, Artifact | None]) -> None:
        """Store the latest version of each file. None removes the file, with its facts."""
        rows = [(a.path, a.version, a.stamp, a.generation, str(a.outcome)) for a in artifacts.values() if a]
        gone = [(path,) for path, artifact in artifacts.items() if artifact is None]
        with self._database.transaction() as connection:
            connection.executemany("REPLACE INTO artifacts VALUES (?, ?, ?, ?, ?)", rows)
            connection.executemany("DELETE FROM artifacts WHERE path = ?", gone)
            connection.executemany("DELETE FROM facts WHERE path = ?", gone)

    def facts(self) -> dict[str, bytes]:
        """Read every file's facts, without decoding them."""
        return {path: unpack(body) for path, body in self._database.rows("SELECT path, body FROM facts")}

    def facts_of(self, path: str) -> bytes | None:
        rows = self._database.rows("SELECT body FROM facts WHERE path = ?", path)
        return unpack(rows[0][0]) if rows else None

    def put_facts(self, encoded: Mapping[str, bytes]) -> None:
        rows = [(path, pack(facts)) for path, facts in encoded.items()]
        with self._database.transaction() as connection:
            connection.executemany("REPLACE INTO facts VALUES (?, ?)", rows)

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
            for table in ("artifacts", "facts", "gaps"):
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
