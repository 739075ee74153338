"""Stores what agents did, in a file of its own so that a long commit of the graph never holds it up."""

import logging
from pathlib import Path
from typing import Any

from attrs import evolve

from graphlin.model.activity import Activity, Agent, ToolCall, Turn
from graphlin.model.wire import fast_decoder
from graphlin.store.database import DECODE_ERRORS, Database, StoreDamaged, set_aside, stored_json

_FILE = "activity.db"
_SCHEMA = "CREATE TABLE records (number INTEGER PRIMARY KEY, kind TEXT, id TEXT, body BLOB NOT NULL, UNIQUE (kind, id))"
_UPSERT = "INSERT INTO records VALUES (NULL, ?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET body = excluded.body"
_KINDS = {"agents": fast_decoder(Agent), "turns": fast_decoder(Turn), "calls": fast_decoder(ToolCall)}
_COUNTS = "counts"


class ActivityStore:
    """Saves agents' sessions and tool calls in SQLite, so that they outlast the daemon. `saved` is what it holds."""

    def __init__(self, state_dir: Path) -> None:
        path = state_dir / _FILE
        try:
            self._open(path)
        except StoreDamaged as damage:
            aside = set_aside(path)
            logging.getLogger(__name__).warning("Activity is damaged (%s), and set aside as %s", damage, aside)
            self._open(path)

    def save(self, activity: Activity) -> None:
        before, after = _records(self.saved), _records(activity)
        changed = [(*key, stored_json(record)) for key, record in after.items() if before.get(key) is not record]
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM records WHERE kind = ? AND id = ?", before.keys() - after.keys())
            connection.executemany(_UPSERT, changed)
        self.saved: Activity = activity

    def close(self) -> None:
        self._database.close()

    def _open(self, path: Path) -> None:
        self._database = Database(path, _SCHEMA)
        try:
            rows = self._database.rows("SELECT kind, body FROM records ORDER BY number")
            counts = next((fast_decoder(Activity)(body) for kind, body in rows if kind == _COUNTS), Activity())
            lists: dict[str, Any] = {
                name: tuple(decode(body) for kind, body in rows if kind == name) for name, decode in _KINDS.items()
            }
            self.saved = evolve(counts, **lists)
        except (*DECODE_ERRORS, StoreDamaged):
            self.close()
            raise StoreDamaged("a record cannot be decoded") from None


def _records(activity: Activity) -> dict[tuple[str, str], object]:
    listed = {(kind, record.id): record for kind in _KINDS for record in getattr(activity, kind)}
    return listed | {(_COUNTS, ""): evolve(activity, agents=(), turns=(), calls=())}
