"""The immutable things that Jev is asked about, and how many of them go in one request."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from attrs import frozen

from graphlin.model.graph import Evidence, Kind
from graphlin.model.ids import NodeId

MAX_CANDIDATES = 6
MAX_PAIRS = 8
MAX_BATCH_BYTES = 32 << 10


class Occasion(StrEnum):
    CHANGED = "the file was changed"
    READ = "a coding agent read the file"
    LISTED = "the whole project is being surveyed"


class Doubt(StrEnum):
    """Why linking could not settle a call."""

    UNFAMILIAR = "unfamiliar library"
    TENTATIVE = "tentative"
    UNRESOLVED = "unresolved"


@frozen
class Span:
    """Lines of a file, after the local filter."""

    place: Evidence
    text: str


@frozen
class Target:
    """A node that an entity may turn out to be."""

    id: NodeId
    kind: Kind
    name: str
    technology: str = ""
    is_suspected: bool = False
    """The parser has a tentative edge to it."""


@frozen
class Entity:
    """Something that the candidate calls. With the candidate's owner it makes a pair."""

    name: str
    library: str | None
    doubt: Doubt
    calls: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    context: tuple[Span, ...] = ()
    """Its import, its construction, and the code of the functions that it may be."""
    targets: tuple[Target, ...] = ()


@frozen
class Candidate:
    owner: NodeId
    caller: str
    language: str
    snippet: Span
    completeness: float
    """The share of the owner's lines that the snippet holds."""
    entities: tuple[Entity, ...]

    @property
    def spans(self) -> tuple[Span, ...]:
        """The snippet first."""
        return tuple(dict.fromkeys((self.snippet, *(span for entity in self.entities for span in entity.context))))


def overlap(one: Evidence, other: Evidence) -> bool:
    first, last = max(one.start_line or 0, other.start_line or 0), min(one.end_line or 0, other.end_line or 0)
    return one.path == other.path and first <= last


def batches(candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, ...]]:
    """In order, each as full as the limits allow."""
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
