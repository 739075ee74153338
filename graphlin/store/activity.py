"""Stores what agents did, in a file of its own so that a long commit of the graph never holds it up."""

import logging
from pathlib import Path

import msgspec
from attrs import evolve

from graphlin.model.activity import Activity
from graphlin.store.database import Database, StoreDamaged, set_aside

_FILE = "activity.db"
_FORMAT = 1
_SCHEMA = "CREATE TABLE records (number INTEGER PRIMARY KEY, kind TEXT, id TEXT, body BLOB NOT NULL, UNIQUE (kind, id))"
_KINDS = ("agents", "turns", "calls")
_COUNTS = "counts"


class ActivityStore:
    """The activity log's copy on disk. `saved` is what it holds now."""

    def __init__(self, state_dir: Path) -> None:
        path = state_dir / _FILE
        try:
            self._open(path)
        except StoreDamaged as damage:
            logging.getLogger(__name__).warning(
                "Activity is damaged (%s), and set aside as %s", damage, set_aside(path)
            )
            self._open(path)

    def save(self, activity: Activity) -> None:
        before, after = _records(self.saved), _records(activity)
        changed = [
            (*key, msgspec.json.encode(record)) for key, record in after.items() if before.get(key) is not record
        ]
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM records WHERE kind = ? AND id = ?", before.keys() - after.keys())
            connection.executemany(
                "INSERT INTO records (kind, id, body) VALUES (?, ?, ?) "
                "ON CONFLICT (kind, id) DO UPDATE SET body = excluded.body",
                changed,
            )
        self.saved: Activity = activity

    def close(self) -> None:
        self._database.close()

    def _open(self, path: Path) -> None:
        self._database = Database(path, _FORMAT, _SCHEMA)
        try:
            rows = self._database.rows("SELECT kind, body FROM records ORDER BY number")
            counts: dict[str, object] = next((msgspec.json.decode(body) for kind, body in rows if kind == _COUNTS), {})
            lists = {name: [msgspec.json.decode(body) for kind, body in rows if kind == name] for name in _KINDS}
            self.saved = msgspec.convert(counts | lists, Activity)
        except (msgspec.DecodeError, TypeError, ValueError, StoreDamaged):
            self.close()
            raise StoreDamaged("a record cannot be decoded") from None


def _records(activity: Activity) -> dict[tuple[str, str], object]:
    listed = {(kind, record.id): record for kind in _KINDS for record in getattr(activity, kind)}
    return listed | {(_COUNTS, ""): evolve(activity, agents=(), turns=(), calls=())}
