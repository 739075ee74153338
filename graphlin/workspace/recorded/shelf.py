"""Keeps facts, and keeps the graph in step with them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import blake2b
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from graphlin.core.recorded.documents import from_stored, to_stored
from graphlin.model.errors import UserError
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId
from graphlin.model.recorded import Fact, anchors_of
from graphlin.store.kept import Kept
from graphlin.workspace.reading import Reading
from graphlin.workspace.recorded import PROJECTED
from graphlin.workspace.recorded.sheets import Sheets, is_loose
from graphlin.workspace.recorded.tracker import Tracker

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace

_FACTS = "facts"

_trackers: WeakKeyDictionary[Kept, Tracker] = WeakKeyDictionary()


def stored_facts(reading: Reading) -> dict[str, Fact]:
    return {id: from_stored(document) for id, document in reading.kept.all(_FACTS).items()}


def require_source(reading: Reading) -> None:
    if not reading.policy.read_source:
        raise UserError("Recorded facts are hidden while read_source is off; the user can turn it on again")


def sheets_of(reading: Reading) -> Sheets:
    return Sheets(reading, _tracker(reading).memory)


def keep(workspace: "Workspace", changes: Mapping[str, Fact | None]) -> None:
    """All or none. Until the graph has them too, the same write marks it as behind."""
    documents = [(_FACTS, id, fact and to_stored(fact)) for id, fact in changes.items()]
    workspace.read(lambda reading: reading.kept).write([*documents, (*PROJECTED, {"behind": True})])
    project_again(workspace)


def project_again(workspace: "Workspace") -> None:
    reading = workspace.read(lambda reading: reading)
    facts = stored_facts(reading)
    loose = {anchor.path for fact in facts.values() for anchor in anchors_of(fact) if is_loose(anchor.path)}
    # Taken first: an edit that races the claims then costs a second look, and is not missed.
    versions = loose_versions(reading, loose)
    workspace.set_claims(_all_claims(reading, facts), {})
    reading.kept.write([(*PROJECTED, {"loose": versions})])


def loose_versions(reading: Reading, paths: Collection[str]) -> dict[str, str]:
    sheets = sheets_of(reading)
    found = {path: sheets.sheet(path) if reading.policy.read_source else None for path in paths}
    return {path: blake2b(sheet.digests, digest_size=8).hexdigest() if sheet else "" for path, sheet in found.items()}


def claims_after(reading: Reading, changed: Collection[str] | None) -> Mapping[SourceId, Claims]:
    tracker = _tracker(reading)
    if changed is None:
        # The store may be a new one, whose generations start again.
        tracker.memory.clear()
    elif not tracker.is_empty:
        return tracker.advance(changed, sheets_of(reading))
    with suppress(UserError):
        return _all_claims(reading, stored_facts(reading) if reading.policy.read_source else {})
    return {}


def _all_claims(reading: Reading, facts: Mapping[str, Fact]) -> dict[SourceId, Claims]:
    if not reading.policy.read_source:
        facts = {}
        _tracker(reading).memory.clear()
    return _tracker(reading).reset(facts, sheets_of(reading))


def _tracker(reading: Reading) -> Tracker:
    return _trackers.setdefault(reading.kept, Tracker())
