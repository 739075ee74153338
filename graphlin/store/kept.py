"""Stores what cannot be rebuilt from source, such as recorded facts and tasks, as JSON that is never pruned."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path
from threading import Lock
from typing import Any

from graphlin.model.errors import UserError
from graphlin.store.database import Database, StoreDamaged

KEPT_FILE = "kept.db"
FACTS = "facts"

_SCHEMA = "CREATE TABLE documents (collection TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (collection, key))"


def is_shared(collection: str) -> bool:
    """Whether a collection belongs to the repository, as facts and positions do, and not to one worktree."""
    return collection.partition("/")[0] in (FACTS, "positions")


class DocumentStore:
    """A key-value store of JSON for what no scan can rebuild, such as recorded facts. A damaged file is left alone."""

    def __init__(self, state_dir: Path, repository_dir: Path | None = None) -> None:
        """With `repository_dir`, the shared collections are kept there, where other processes write them too."""
        self._own = _DocumentFile(state_dir / KEPT_FILE)
        self._shared = _DocumentFile(repository_dir / KEPT_FILE) if repository_dir else self._own

    def get(self, collection: str, key: str) -> Any:
        with self._file(collection).opened() as database:
            rows = database.rows("SELECT body FROM documents WHERE collection = ? AND key = ?", collection, key)
            return json.loads(rows[0][0]) if rows else None

    def all(self, collection: str) -> dict[str, Any]:
        with self._file(collection).opened() as database:
            rows = database.rows("SELECT key, body FROM documents WHERE collection = ? ORDER BY key", collection)
            return {key: json.loads(body) for key, body in rows}

    def digest(self, collection: str) -> str:
        """Hash a collection's documents, to tell cheaply whether another process changed them. Empty if it has none."""
        with self._file(collection).opened() as database:
            text = database.value("SELECT group_concat(key || body) FROM documents WHERE collection = ?", collection)
            return sha1(text.encode(), usedforsecurity=False).hexdigest() if text else ""

    def counts(self) -> dict[str, int]:
        """Count the documents in each collection of the file in `state_dir`."""
        if not self._own.path.exists():
            return {}
        with self._own.opened() as database:
            return dict(database.rows("SELECT collection, count(*) FROM documents GROUP BY collection"))

    def write(self, batch: Iterable[tuple[str, str, object]]) -> None:
        """Put each (collection, key, document): all or none of the worktree's, then of the shared. None deletes."""
        rows = [(collection, key, _body(document)) for collection, key, document in batch]
        for file in dict.fromkeys((self._own, self._shared)):
            if its_rows := [row for row in rows if self._file(row[0]) is file]:
                file.write(its_rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other processes from writing the shared collections between the block's reads and its writes."""
        with self._shared.opened() as database, database.transaction():
            yield

    def close(self) -> None:
        self._own.close()
        self._shared.close()

    def _file(self, collection: str) -> "_DocumentFile":
        return self._shared if is_shared(collection) else self._own


class _DocumentFile:
    """One `kept.db`, which is opened on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._opening = Lock()
        self._database: Database | None = None

    def write(self, rows: Iterable[tuple[str, str, str | None]]) -> None:
        with self.opened() as database, database.transaction() as connection:
            for collection, key, body in rows:
                if body is None:
                    connection.execute("DELETE FROM documents WHERE collection = ? AND key = ?", (collection, key))
                else:
                    connection.execute("REPLACE INTO documents VALUES (?, ?, ?)", (collection, key, body))

    def close(self) -> None:
        if self._database is not None:
            self._database.close()

    @contextmanager
    def opened(self) -> Iterator[Database]:
        try:
            with self._opening:
                if self._database is None:
                    self._database = Database(self.path, _SCHEMA, survive_power_loss=True)
            yield self._database
        except (StoreDamaged, json.JSONDecodeError) as error:
            raise UserError(f"{self.path} is damaged ({error}); restore it from a backup, or move it away") from None


def _body(document: object) -> str | None:
    return None if document is None else json.dumps(document, allow_nan=False)
