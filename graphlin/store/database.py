"""Wraps one SQLite file: its format version, its transactions, and the errors that its failures become."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from threading import RLock
from typing import Any

from cattrs import BaseValidationError
from isal import isal_zlib as zlib  # The same format, in a fifth of the time.
from msgspec import DecodeError

from graphlin.model.errors import UserError
from graphlin.model.wire import converter
from graphlin.store.folder import locked, open_private, unwritable

DECODE_ERRORS = (BaseValidationError, DecodeError, AttributeError, KeyError, TypeError, ValueError)
"""What decoding a damaged record can raise."""

_SIDE_FILES = ("-wal", "-shm")
_PAGE_BYTES = 16_384  # Most rows are blobs of several kilobytes.
_MAX_IDLE_LOG_BYTES = 4 << 20
_MAX_WAIT_S = 60  # For another worktree's process, which may be storing a whole scan.


class StoreDamaged(Exception):
    """Raised when a database does not hold what was written to it."""


class Database:
    """A connection to one private SQLite file, which threads may share and other processes may have open too."""

    def __init__(
        self, path: Path, schema: str, *migrations: str, survive_power_loss: bool = False, is_checked: bool = True
    ) -> None:
        """`schema` makes format 1, and each of the `migrations` makes the next. Both are statements joined by `;`.

        Unless `is_checked` is false, every page is checked for damage now.
        """
        self.path = path
        self._lock = RLock()
        with self._translated_errors():
            # SQLite gives its side files the mode of the main one. To close a file that exists would release the
            # locks of this process's other connections to it.
            with suppress(FileExistsError):
                os.close(open_private(path, os.O_CREAT | os.O_EXCL | os.O_RDWR))
            self._connection = sqlite3.connect(path, _MAX_WAIT_S, isolation_level=None, check_same_thread=False)
        try:
            self._prepare((schema, *migrations), "FULL" if survive_power_loss else "NORMAL", is_checked)
        except BaseException:
            self._connection.close()
            raise

    def _prepare(self, steps: Sequence[str], synchronous: str, is_checked: bool) -> None:
        if (found := self.value("PRAGMA user_version")) > len(steps):
            cause = f"{self.path} has format {found}, from a newer Graphlin (this one reads {len(steps)})"
            raise UserError(f"{cause}; upgrade Graphlin")
        if is_checked and self.rows("PRAGMA quick_check(1)") != [("ok",)]:
            raise StoreDamaged("its pages are inconsistent")
        # SQLite does not wait for another process that is switching the same new file to WAL.
        with self._translated_errors(), locked(self.path.parent) if found < len(steps) else nullcontext():
            self._connection.executescript(
                f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA journal_mode = WAL;"
                f"PRAGMA synchronous = {synchronous}; PRAGMA temp_store = MEMORY;"
                f"PRAGMA journal_size_limit = {_MAX_IDLE_LOG_BYTES}; PRAGMA secure_delete = ON;"
            )
            if remaining := steps[self.value("PRAGMA user_version") :]:
                script = "; ".join(remaining)
                self._connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {len(steps)}; COMMIT;")

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._translated_errors():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Group many reads, which is quicker than making each alone, and holds up no writer."""
        with self._lock, self._translated_errors(), self._connection:
            self._connection.execute("BEGIN")
            yield self._connection

    def value(self, query: str, *values: object) -> Any:
        """Give the first column of a query's first row, or None if it has no row."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement once for each row, all or none."""
        with self.transaction() as connection:
            connection.executemany(statement, rows)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Group writes so that all or none survive a killed process. An inner transaction joins the outer."""
        with self._lock, self._translated_errors():
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    def scrub(self) -> None:
        """Rewrite the file, so that no trace of a deleted row stays in a free page or in the log."""
        self.rows("VACUUM")
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        """Turn a failure of SQLite or the disk into `StoreDamaged`, or into an error for the user."""
        try:
            yield
        except OSError as error:
            raise unwritable(self.path.parent, error.strerror) from None
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise StoreDamaged(str(error)) from None
            raise unwritable(self.path.parent, error) from None


def set_aside(path: Path) -> Path:
    """Rename a damaged database to an unused name, so that a new one can take its place."""
    aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
    for suffix in (*_SIDE_FILES, ""):
        if os.path.exists(f"{path}{suffix}"):
            os.rename(f"{path}{suffix}", f"{aside}{suffix}")
    return aside


def delete_database(path: Path) -> None:
    """Delete a closed database. Its log goes first, so that a new database never meets an old log."""
    for suffix in (*_SIDE_FILES, ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def delete_set_aside(path: Path) -> None:
    for aside in path.parent.glob(f"{path.name}.damaged-*"):
        aside.unlink()


def stored_json(value: object) -> bytes:
    """Encode a model value for storage. Unlike `to_json`, this sorts its fields by name, as the stored formats do."""
    return converter.encoder.encode(value)


def pack(content: bytes) -> bytes:
    return zlib.compress(content, 1)


def unpack(blob: bytes) -> bytes:
    try:
        return zlib.decompress(blob)
    except (zlib.error, TypeError):  # type: ignore[misc]
        raise StoreDamaged("a record fails its checksum") from None
