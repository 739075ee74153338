"""Records, imports, exports, confirms and forgets facts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from attrs import evolve

from graphlin.core.privacy import redact
from graphlin.core.recorded.cartographer import from_cartographer
from graphlin.core.recorded.claims import evidence_of
from graphlin.core.recorded.confirming import confirmed
from graphlin.core.recorded.documents import from_batch, to_export
from graphlin.core.recorded.listing import ListedFact, RecordedBatch, ids_named, list_facts, title_of
from graphlin.core.recorded.local import LocalFacts
from graphlin.core.recorded.validation import validate_batch
from graphlin.model.errors import UserError
from graphlin.model.recorded import Fact, with_anchors
from graphlin.workspace.recorded.storage import local_facts, require_source, store_facts
from graphlin.workspace.recorded.tracker import FileDigests, place
from graphlin.workspace.sources.recorded import RecordedSource
from graphlin.workspace.usecases.facts import Confirmation
from graphlin.workspace.view import WorkspaceView
from graphlin.workspace.workspace import Workspace

_MAX_FAULTS = 20


def record(workspace: Workspace, document: dict[str, Any], origin: str, recorded_by: str) -> RecordedBatch:
    """Check a batch of facts against the files, and store them. An import never replaces a newer fact."""
    with _changing(workspace) as (view, known, files):
        facts, notes = _admitted(view, files, document, origin, recorded_by)
        if origin != "agent":
            newer = [id for id, fact in facts.items() if id in known.shown and _is_newer(known.shown[id], fact)]
            notes += (f"{id} was left as it is, since it was recorded here later" for id in newer)
            facts = {id: fact for id, fact in facts.items() if id not in newer}
        changes, replacing = known.recording(facts.values())
        store_facts(view, changes)
    listed = workspace.read(lambda view: _listed(local_facts(view), changes, view))
    return RecordedBatch(listed, replacing, list(map(redact, notes)))


def forget(workspace: Workspace, names: Sequence[str]) -> list[ListedFact]:
    """Delete the facts with these ids or names, all or none, and give what was deleted."""
    with _changing(workspace) as (view, facts, _), _refusing("Nothing was forgotten: "):
        changes = facts.forgetting(ids_named(facts, view.graph, names))
        store_facts(view, changes)
        return _listed(facts, [key for key, fact in changes.items() if fact is None], view)


def confirm(workspace: Workspace, names: Sequence[str], *, dry_run: bool) -> list[Confirmation]:
    """Tie the stale facts with these ids or names to today's lines, all or none."""
    confirmations = []
    with _changing(workspace) as (view, facts, files):
        with _refusing("Nothing was confirmed: "):
            keys = {id: facts.keys[id][-1] for id in ids_named(facts, view.graph, names)}
        for id, key in keys.items():
            with _refusing(
                f"{title_of(facts.shown[id], view.graph)!r} cannot be confirmed: ", "; forget it, or record it again"
            ):
                found = confirmed(facts, key, view.graph, files, lambda anchor: place(anchor, files) is not None)
            if not dry_run:
                store_facts(view, {key: found.fact})
            lines = [evidence_of(anchor, found.fact) for anchor in found.anchors]
            confirmations.append(Confirmation(id, lines, list(map(view.excerpt, lines)), found.absent_members))
    return confirmations


def export(view: WorkspaceView) -> dict[str, object]:
    """Give every fact as a document for `graphlin import`, with the ids and the lines that it has in this worktree."""
    require_source(view)
    files, facts = FileDigests(view, {}), local_facts(view).shown.values()
    return to_export(with_anchors(fact, lambda anchor, _: place(anchor, files) or anchor) for fact in facts)


@contextmanager
def _changing(workspace: Workspace) -> Iterator[tuple[WorkspaceView, LocalFacts, FileDigests]]:
    """Let the block change the facts, all or none, while no other worktree can. Then update the graph."""
    workspace.refresh()
    view, recorded = workspace.read(lambda view: view), workspace.source(RecordedSource).facts
    require_source(view)
    with view.kept.transaction():
        yield view, local_facts(view), recorded.file_digests(view)
    recorded.catch_up(workspace)


def _listed(facts: LocalFacts, keys: Iterable[str], view: WorkspaceView) -> list[ListedFact]:
    found = (facts.adapted[key] for key in keys if key in facts.adapted)
    return list_facts({fact.id: fact for fact in found}.values(), view.graph)


@contextmanager
def _refusing(before: str, after: str = "") -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{before}{error}{after}") from None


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
