"""Recording, importing and forgetting facts."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal

from attrs import evolve, frozen

from graphlin.core.privacy import redact
from graphlin.core.recorded.admission import admit
from graphlin.core.recorded.cartographer import from_cartographer
from graphlin.core.recorded.documents import from_batch
from graphlin.core.recorded.forgetting import forgetting
from graphlin.core.recorded.standing import Standing, standings
from graphlin.model.errors import UserError
from graphlin.model.recorded import Fact, Name
from graphlin.workspace.params import Params, parse_params
from graphlin.workspace.reading import Reading
from graphlin.workspace.recorded.shelf import keep, require_source, sheets_of, stored_facts

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace

_MAX_FAULTS = 20


@frozen
class _Batch:
    facts: dict[str, Any]
    origin: Literal["agent", "import", "cartographer"] = "agent"
    recorded_by: Name = ""


@frozen
class _Forget:
    ids: tuple[str, ...]


@frozen
class Receipt:
    facts: Sequence[Standing]
    replaced: Sequence[str]
    """The ids that were recorded before."""
    notes: Sequence[str]


def record(workspace: "Workspace", params: Params) -> Receipt:
    batch = parse_params(params, _Batch)
    workspace.refresh()
    reading = workspace.read(lambda reading: reading)
    require_source(reading)
    known = stored_facts(reading)
    facts, notes = _admitted(batch, reading)
    if batch.origin != "agent":
        newer = [id for id, fact in facts.items() if id in known and _is_newer(known[id], fact)]
        notes += (f"{id} was left as it is, since it was recorded here later" for id in newer)
        facts = {id: fact for id, fact in facts.items() if id not in newer}
    keep(workspace, facts)
    listed = workspace.read(lambda reading: standings(facts.values(), reading.graph))
    return Receipt(listed, sorted(facts.keys() & known.keys()), list(map(redact, notes)))


def forget(workspace: "Workspace", params: Params) -> list[Standing]:
    names = parse_params(params, _Forget).ids
    reading = workspace.read(lambda reading: reading)
    require_source(reading)
    facts = stored_facts(reading)
    changes = forgetting(facts, reading.graph, names)
    forgotten = standings((facts[id] for id, fact in changes.items() if fact is None), reading.graph)
    keep(workspace, changes)
    return forgotten


def _admitted(batch: _Batch, reading: Reading) -> tuple[dict[str, Fact], list[str]]:
    sheets, now = sheets_of(reading), datetime.now(UTC).replace(microsecond=0)
    drafts: Mapping[str, Fact]
    left_out: list[str] = []
    if batch.origin == "cartographer":
        drafts, left_out = from_cartographer(batch.facts, sheets)
    else:
        drafts = from_batch(batch.facts)
    if batch.origin == "agent":
        author: dict[str, Any] = {"provenance": "agent", "recorded_by": batch.recorded_by, "recorded_at": now}
        drafts = {where: evolve(fact, **author) for where, fact in drafts.items()}
    admitted = admit(drafts, reading.graph, sheets, is_import=batch.origin != "agent")
    if admitted.faults and batch.origin != "cartographer":
        more = len(admitted.faults) - _MAX_FAULTS
        faults = [*admitted.faults[:_MAX_FAULTS], *([f"and {more:,} more"] if more > 0 else [])]
        between = "\n" if batch.origin == "agent" else " | "
        raise UserError(f"Nothing was recorded. {between.join(map(redact, faults))}")
    facts = {id: evolve(fact, recorded_at=fact.recorded_at or now) for id, fact in admitted.facts.items()}
    return facts, [*(f"Left out {fault}" for fault in (*left_out, *admitted.faults)), *admitted.corrections]


def _is_newer(fact: Fact, other: Fact) -> bool:
    return bool(fact.recorded_at and other.recorded_at and fact.recorded_at > other.recorded_at)
