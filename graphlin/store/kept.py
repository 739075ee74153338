"""Stores what cannot be rebuilt from source, such as recorded facts and tasks, as JSON that is never pruned."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from graphlin.model.errors import UserError
from graphlin.store.database import Database, StoreDamaged

_SCHEMA = "CREATE TABLE documents (collection TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (collection, key))"


class DocumentStore:
    """A key-value store of JSON for what no scan can rebuild, such as recorded facts. A damaged file is left alone."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "kept.db"
        self._opening = Lock()
        self._database: Database | None = None

    def get(self, collection: str, key: str) -> Any:
        with self._opened() as database:
            rows = database.rows("SELECT body FROM documents WHERE collection = ? AND key = ?", collection, key)
            return json.loads(rows[0][0]) if rows else None

    def all(self, collection: str) -> dict[str, Any]:
        with self._opened() as database:
            rows = database.rows("SELECT key, body FROM documents WHERE collection = ? ORDER BY key", collection)
            return {key: json.loads(body) for key, body in rows}

    def write(self, batch: Iterable[tuple[str, str, object]]) -> None:
        """Put each (collection, key, document), all or none. A document of None deletes."""
        with self._opened() as database, database.transaction() as connection:
            for collection, key, document in batch:
                if document is None:
                    connection.execute("DELETE FROM documents WHERE collection = ? AND key = ?", (collection, key))
                else:
                    body = json.dumps(document, allow_nan=False)
                    connection.execute("REPLACE INTO documents VALUES (?, ?, ?)", (collection, key, body))

    def close(self) -> None:
        if self._database is not None:
            self._database.close()

    @contextmanager
    def _opened(self) -> Iterator[Database]:
        try:
            with self._opening:
                if self._database is None:
                    self._database = Database(self._path, _SCHEMA, survive_power_loss=True)
            yield self._database
        except (StoreDamaged, json.JSONDecodeError) as error:
            raise UserError(f"{self._path} is damaged ({error}); restore it from a backup, or move it away") from None
