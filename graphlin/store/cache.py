"""Caches what was parsed and linked, by content, for all of a repository's worktrees. Any of it may be missing."""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from threading import RLock
from typing import TypeVar

from isal.isal_zlib import crc32
from msgspec import msgpack

from graphlin.store.database import Database, StoreDamaged, delete_database

T = TypeVar("T")

CACHE_FILE = "cache.db"
MAX_SPARE_BYTES = 128 << 20
"""The cache may grow to twice what one worktree needs, and this much more."""
_MAX_TREES = 16
_SCHEMA = """
CREATE TABLE entries (key BLOB PRIMARY KEY, checksum INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE trees (key BLOB PRIMARY KEY, checksum INTEGER NOT NULL, body BLOB NOT NULL, at REAL NOT NULL)
"""
_decode_tree = msgpack.Decoder(tuple[str, list[bytes]]).decode


class CacheStore:
    """Holds entries by key, and for each worktree a *tree*: the keys of the entries that it last used."""

    def __init__(self, folder: Path, release: str) -> None:
        """Entries that another `release` of Graphlin made are never seen."""
        self._path = folder / CACHE_FILE
        self._prefix = f"{release}\0".encode()
        self.lock = RLock()
        self._database: Database | None = None

    def starting_with(self, prefixes: Iterable[bytes]) -> list[bytes]:
        """Read the entries whose keys begin with any of these. Keys are at most 64 bytes long."""
        query = "SELECT key, checksum, body FROM entries WHERE key BETWEEN ? AND ?"

        def read(database: Database) -> list[bytes]:
            with database.reading() as connection:
                keys = (self._prefix + prefix for prefix in prefixes)
                return _checked(row for key in keys for row in connection.execute(query, (key, key + b"\xff" * 64)))

        return self._reading(read) or []

    def add(self, entries: Mapping[bytes, bytes]) -> None:
        rows = [_row(self._prefix + key, body) for key, body in entries.items()]
        if rows:
            self._using(lambda database: database.write("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", rows))

    def tree(self, worktree: str) -> tuple[str, list[bytes]] | None:
        """Give the label and keys of a worktree's tree or, if it has none, of the one that was saved last."""
        query = "SELECT key, checksum, body FROM trees WHERE key BETWEEN ? AND ? ORDER BY key = ? DESC, at DESC LIMIT 1"
        keys = (self._prefix, self._prefix + b"\xff", self._prefix + worktree.encode())
        found = self._reading(lambda database: _checked(database.rows(query, *keys)))
        return _decode_tree(found[0]) if found else None

    def put_tree(self, worktree: str, label: str, keys: list[bytes], size: int) -> None:
        """Save a tree whose entries take `size` bytes. If the cache is full, delete each entry that no tree has."""
        body = msgpack.encode((label, keys))

        def write(database: Database) -> None:
            with database.transaction() as connection:
                row = (*_row(self._prefix + worktree.encode(), body), time.time())
                connection.execute("REPLACE INTO trees VALUES (?, ?, ?, ?)", row)
                newest = "SELECT key FROM trees ORDER BY at DESC LIMIT ?"
                connection.execute(f"DELETE FROM trees WHERE key NOT IN ({newest})", (_MAX_TREES,))
                pages = database.value("PRAGMA page_count") - database.value("PRAGMA freelist_count")
                if pages * database.value("PRAGMA page_size") > 2 * size + MAX_SPARE_BYTES:
                    self._prune(database)

        self._using(write)

    def close(self) -> None:
        with self.lock:
            if self._database is not None:
                self._database.close()
                self._database = None

    def delete(self) -> None:
        with self.lock:
            self.close()
            delete_database(self._path)

    def _prune(self, database: Database) -> None:
        query = "SELECT key, checksum, body FROM trees WHERE key BETWEEN ? AND ?"
        trees = map(_decode_tree, _checked(database.rows(query, self._prefix, self._prefix + b"\xff")))
        used = {self._prefix + key for _, keys in trees for key in keys}
        unused = [row for row in database.rows("SELECT key FROM entries") if row[0] not in used]
        database.write("DELETE FROM entries WHERE key = ?", unused)

    def _reading(self, read: Callable[[Database], T]) -> T | None:
        return self._using(read) if self._path.exists() else None

    def _using(self, work: Callable[[Database], T]) -> T | None:
        """Run `work` on the database. If that is damaged, delete it, since all of it can be made again."""
        with self.lock:
            if not self._path.exists():  # Another worktree's process has deleted it.
                self.close()
            try:
                self._database = self._database or Database(self._path, _SCHEMA, is_checked=False)
                return work(self._database)
            except StoreDamaged:
                self.delete()
                return None


def _row(key: bytes, body: bytes) -> tuple[bytes, int, bytes]:
    return key, crc32(body, crc32(key)), body


def _checked(rows: Iterable[tuple[bytes, int, bytes]]) -> list[bytes]:
    """Give the bodies of rows. Checking each that is read spares checking the whole file at every start."""
    found = list(rows)
    if any(type(row[2]) is not bytes or _row(row[0], row[2]) != row for row in found):
        raise StoreDamaged("an entry fails its checksum")
    return [body for *_, body in found]
