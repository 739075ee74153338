"""Records, imports, exports and forgets facts."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from attrs import evolve

from graphlin.core.privacy import redact
from graphlin.core.recorded.cartographer import from_cartographer
from graphlin.core.recorded.documents import from_batch, to_export
from graphlin.core.recorded.listing import ListedFact, RecordedBatch, forgetting, list_facts
from graphlin.core.recorded.validation import validate_batch
from graphlin.model.errors import UserError
from graphlin.model.recorded import Anchor, Fact, Flow
from graphlin.workspace.recorded.storage import require_source, stored_facts
from graphlin.workspace.recorded.tracker import FileDigests, place
from graphlin.workspace.sources.recorded import RecordedSource
from graphlin.workspace.view import WorkspaceView
from graphlin.workspace.workspace import Workspace

_MAX_FAULTS = 20


def record(workspace: Workspace, document: dict[str, Any], origin: str, recorded_by: str) -> RecordedBatch:
    """Check a batch of facts against the files, and store them. An import never replaces a newer fact."""
    workspace.refresh()
    view = workspace.read(lambda view: view)
    require_source(view)
    known, recorded = stored_facts(view), workspace.source(RecordedSource).facts
    facts, notes = _admitted(view, recorded.file_digests(view), document, origin, recorded_by)
    if origin != "agent":
        newer = [id for id, fact in facts.items() if id in known and _is_newer(known[id], fact)]
        notes += (f"{id} was left as it is, since it was recorded here later" for id in newer)
        facts = {id: fact for id, fact in facts.items() if id not in newer}
    recorded.keep(workspace, facts)
    listed = workspace.read(lambda view: list_facts(facts.values(), view.graph))
    return RecordedBatch(listed, sorted(facts.keys() & known.keys()), list(map(redact, notes)))


def forget(workspace: Workspace, names: Sequence[str]) -> list[ListedFact]:
    """Delete the facts with these ids or names, all or none, and give what was deleted."""
    view = workspace.read(lambda view: view)
    require_source(view)
    facts = stored_facts(view)
    changes = forgetting(facts, view.graph, names)
    forgotten = list_facts((facts[id] for id, fact in changes.items() if fact is None), view.graph)
    workspace.source(RecordedSource).facts.keep(workspace, changes)
    return forgotten


def export(view: WorkspaceView) -> dict[str, object]:
    """Give every fact as a document for `graphlin import`, with each anchor at its present lines."""
    require_source(view)
    files = FileDigests(view, {})

    def followed(anchors: tuple[Anchor, ...]) -> tuple[Anchor, ...]:
        return tuple(place(anchor, files) or anchor for anchor in anchors)

    def as_it_stands(fact: Fact) -> Fact:
        if isinstance(fact, Flow):
            fact = evolve(fact, steps=tuple(evolve(step, anchors=followed(step.anchors)) for step in fact.steps))
        return evolve(fact, anchors=followed(fact.anchors))

    return to_export(map(as_it_stands, stored_facts(view).values()))


def _admitted(
    view: WorkspaceView, files: FileDigests, document: dict[str, Any], origin: str, recorded_by: str
) -> tuple[dict[str, Fact], list[str]]:
    now = datetime.now(UTC).replace(microsecond=0)
    drafts: Mapping[str, Fact]
    left_out: list[str] = []
    if origin == "cartographer":
        drafts, left_out = from_cartographer(document, files)
    else:
        drafts = from_batch(document)
    if origin == "agent":
        author: dict[str, Any] = {"provenance": "agent", "recorded_by": recorded_by, "recorded_at": now}
        drafts = {where: evolve(fact, **author) for where, fact in drafts.items()}
    admitted = validate_batch(drafts, view.graph, files, is_import=origin != "agent")
    if admitted.faults and origin != "cartographer":
        more = len(admitted.faults) - _MAX_FAULTS
        faults = [*admitted.faults[:_MAX_FAULTS], *([f"and {more:,} more"] if more > 0 else [])]
        between = "\n" if origin == "agent" else " | "
        raise UserError(f"Nothing was recorded. {between.join(map(redact, faults))}")
    facts = {id: evolve(fact, recorded_at=fact.recorded_at or now) for id, fact in admitted.facts.items()}
    return facts, [*(f"Left out {fault}" for fault in (*left_out, *admitted.faults)), *admitted.corrections]


def _is_newer(fact: Fact, other: Fact) -> bool:
    return bool(fact.recorded_at and other.recorded_at and fact.recorded_at > other.recorded_at)
