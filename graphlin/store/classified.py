"""Stores the classifier's answers and what was concluded from them, only while `send_source` is on."""

from collections.abc import Mapping
from pathlib import Path

from graphlin.model.decision import Decision, JevVerdict
from graphlin.model.errors import UserError
from graphlin.model.wire import fast_decoder
from graphlin.store.database import DECODE_ERRORS, Database, StoreDamaged, delete_database, stored_json
from graphlin.store.folder import CLASSIFIED_FILE

_SCHEMA = """
CREATE TABLE verdicts (key TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE decisions (path TEXT PRIMARY KEY, body BLOB NOT NULL)
"""


class ClassifiedStore:
    """The classifier's database. All of it can be asked for again, so a damaged file is replaced."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / CLASSIFIED_FILE
        self._database: Database | None = None

    def load(self) -> tuple[dict[str, JevVerdict], dict[str, tuple[Decision, ...]]]:
        """Read Jev's cached answers by cache key, oldest first, and the decisions made from them by path."""
        if not self._path.exists():
            return {}, {}
        try:
            rows = self._opened().rows
            verdict, decisions = fast_decoder(JevVerdict), fast_decoder(tuple[Decision, ...])
            verdicts = {key: verdict(body) for key, body in rows("SELECT * FROM verdicts ORDER BY rowid")}
            return verdicts, {path: decisions(body) for path, body in rows("SELECT * FROM decisions")}
        except (*DECODE_ERRORS, StoreDamaged):
            self.delete()
            return {}, {}

    def write(self, verdicts: Mapping[str, JevVerdict | None], decisions: Mapping[str, tuple[Decision, ...]]) -> None:
        """Store changed verdicts and decisions. None, or an empty tuple, deletes the row."""
        try:
            with self._opened().transaction() as connection:
                for table, column, changes in (("verdicts", "key", verdicts), ("decisions", "path", decisions)):
                    rows = [(key, stored_json(value)) for key, value in changes.items() if value]
                    connection.executemany(f"DELETE FROM {table} WHERE {column} = ?", [(key,) for key in changes])
                    connection.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
        except StoreDamaged:
            self.delete()
            raise UserError("The classifier's store was damaged and is emptied; run `graphlin classify`") from None

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def delete(self) -> None:
        self.close()
        delete_database(self._path)

    def _opened(self) -> Database:
        if self._database is None:
            self._database = Database(self._path, _SCHEMA)
        return self._database
