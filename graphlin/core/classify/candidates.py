"""Candidates, the pieces of code that Jev is asked about, and how they are ranked and batched into requests."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from attrs import frozen

from graphlin.model.decision import PrioritySignals
from graphlin.model.graph import Evidence, Kind
from graphlin.model.ids import NodeId

MAX_CANDIDATES = 6
MAX_PAIRS = 8
MAX_BATCH_BYTES = 32 << 10
_SEEN_BEFORE = 0.4


class Occasion(StrEnum):
    """Why a file is being classified. The value is sent to Jev as context."""

    CHANGED = "the file was changed"
    READ = "a coding agent read the file"
    LISTED = "the whole project is being surveyed"


class Doubt(StrEnum):
    """Why the linker could not tell what a call reaches."""

    UNFAMILIAR = "unfamiliar library"
    TENTATIVE = "tentative"
    UNRESOLVED = "unresolved"


_RELEVANCE = {Doubt.UNFAMILIAR: 1.0, Doubt.TENTATIVE: 0.7, Doubt.UNRESOLVED: 0.4}


@frozen
class Span:
    """An excerpt of a file to send to the classifier: where its lines are, and their text with secrets redacted."""

    place: Evidence
    text: str


@frozen
class Target:
    """An existing node, such as a database, that is offered to Jev as one choice for what a call reaches."""

    id: NodeId
    kind: Kind
    name: str
    technology: str = ""
    is_suspected: bool = False
    """Whether the parser already has a tentative edge to it."""


@frozen
class CalledEntity:
    """Something that a candidate calls, such as a library's client, and that Jev is asked to identify."""

    name: str
    library: str | None
    doubt: Doubt
    calls: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    context: tuple[Span, ...] = ()
    """Other lines to send with it: its import, its construction, and the functions that it may be."""
    targets: tuple[Target, ...] = ()


@frozen
class Candidate:
    """A function, or some top-level lines, with the calls in it that Jev is to be asked about."""

    owner: NodeId
    caller: str
    language: str
    snippet: Span
    completeness: float
    """The share of the function's lines that the snippet holds."""
    entities: tuple[CalledEntity, ...]

    @property
    def spans(self) -> tuple[Span, ...]:
        """All the excerpts of source sent to Jev about this function: its own lines, then those that give context."""
        return tuple(dict.fromkeys((self.snippet, *(span for entity in self.entities for span in entity.context))))


def overlap(one: Evidence, other: Evidence) -> bool:
    first, last = max(one.start_line or 0, other.start_line or 0), min(one.end_line or 0, other.end_line or 0)
    return one.path == other.path and first <= last


def batches(candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, ...]]:
    """Splits the candidates (functions to ask about), in order, into batches that each fill one request to Jev."""
    batch: tuple[Candidate, ...] = ()
    for candidate in candidates:
        if batch and not _fits((*batch, candidate)):
            yield batch
            batch = ()
        batch += (candidate,)
    if batch:
        yield batch


def _fits(batch: Sequence[Candidate]) -> bool:
    size = sum(len(span.text.encode()) for span in {span for candidate in batch for span in candidate.spans})
    pairs = sum(len(candidate.entities) for candidate in batch)
    return len(batch) <= MAX_CANDIDATES and pairs <= MAX_PAIRS and size <= MAX_BATCH_BYTES


def signals(candidate: Candidate, *, is_new: bool) -> PrioritySignals:
    """Scores how soon a candidate should be sent to Jev. `is_new` says that its function was never classified."""
    relevance = max(_RELEVANCE[entity.doubt] for entity in candidate.entities)
    novelty = 1.0 if is_new else _SEEN_BEFORE
    priority = 0.5 * relevance + 0.3 * novelty + 0.2 * candidate.completeness
    return PrioritySignals(relevance, novelty, round(candidate.completeness, 2), round(priority, 2))
