"""What agents and people record on the map. These classes are the stored and the exported format: only add to them."""

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, TypeVar

from attrs import evolve, frozen
from msgspec import Meta

from graphlin.model.graph import Kind, Relation
from graphlin.model.ids import NodeId, edge_id, node_id

FACTS_FORMAT = 1

MAX_NAME = 200
MAX_PROSE = 4_000
MAX_ANCHORS = 50
MAX_STEPS = 200
MAX_MEMBERS = 1_000

Name = Annotated[str, Meta(max_length=MAX_NAME)]
Prose = Annotated[str, Meta(max_length=MAX_PROSE)]
Reference = Annotated[str, Meta(min_length=1, max_length=2_000)]
"""A mention of a node in a fact: any selector as the author wrote it, and the node's id once it is stored."""
References = Annotated[tuple[Reference, ...], Meta(max_length=MAX_MEMBERS)]
LineNumber = Annotated[int, Meta(ge=1, le=2**31 - 1)]


class Confidence(StrEnum):
    """How sure an agent or a person says they are of a fact that they record. Graphlin does not verify it."""

    PROVEN = "proven"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    SPECULATIVE = "speculative"


@frozen
class Anchor:
    """Lines that support a fact or, with no hash, a whole file or folder."""

    path: Reference
    start_line: LineNumber | None = None
    end_line: LineNumber | None = None
    hash: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")] | None = None
    trace: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}(\.[0-9]{1,9}){4}\.([0-9a-f]{16})?\Z")] | None = None
    """A fingerprint by which the lines are found again after they move, and told from copies of them."""
    snippet: Annotated[str, Meta(max_length=100_000)] | None = None
    """The text that the author quotes from those lines. It is checked against the file, and never stored."""
    around: str | None = None
    """Hashes of the lines just above and below, by which the place is found once the lines themselves are edited."""
    alternatives: tuple["Anchor", ...] = ()
    """Other lines that will do as well, such as those that a confirmed fact still rests on in other branches."""

    @property
    def places(self) -> tuple["Anchor", ...]:
        """This anchor by itself, then its alternatives."""
        return (evolve(self, alternatives=()), *self.alternatives) if self.alternatives else (self,)


Anchors = Annotated[tuple[Anchor, ...], Meta(max_length=MAX_ANCHORS)]


@frozen(kw_only=True)
class Statement:
    """The fields that every recorded fact has: who says it, how surely, and on which lines it rests."""

    description: Prose = ""
    confidence: Confidence = Confidence.MEDIUM
    provenance: Literal["agent", "person"] = "agent"
    recorded_by: Name = ""
    recorded_at: Annotated[datetime, Meta(tz=True)] | None = None
    anchors: Anchors = ()

    @property
    def is_guess(self) -> bool:
        return self.confidence in (Confidence.LOW, Confidence.SPECULATIVE)


@frozen(kw_only=True)
class Entity(Statement):
    """A node that an agent or a person adds, such as a `boundary` around some modules or an `actor` who uses them."""

    kind: Kind
    name: Name
    members: References = ()
    optional_members: References = ()
    """The members that a person has confirmed the group without. Where they are absent, it is not stale."""

    @property
    def id(self) -> str:
        return node_id(self.kind, self.name)


@frozen(kw_only=True)
class Relationship(Statement):
    source: Reference
    relation: Relation
    target: Reference

    @property
    def id(self) -> str:
        return edge_id(NodeId(self.source), self.relation, NodeId(self.target))


@frozen(kw_only=True)
class Description(Statement):
    """A recorded note about an existing node."""

    node: Reference
    replaces: References = ()
    """Absent nodes whose descriptions this one took the place of. Those still show on branches that have the nodes."""

    @property
    def id(self) -> str:
        return node_id(Kind.NOTE, self.node)


@frozen
class FlowStep:
    node: Reference
    label: Prose = ""
    anchors: Anchors = ()


@frozen(kw_only=True)
class Flow(Statement):
    """A recorded path through the system, such as that of one request."""

    name: Name
    steps: Annotated[tuple[FlowStep, ...], Meta(min_length=1, max_length=MAX_STEPS)]

    @property
    def id(self) -> str:
        return node_id(Kind.FLOW, self.name)


@frozen(kw_only=True)
class Perspective(Statement):
    """A named set of nodes to which the map can be narrowed."""

    name: Name
    members: References = ()
    optional_members: References = ()

    @property
    def id(self) -> str:
        return node_id(Kind.PERSPECTIVE, self.name)


Fact = Entity | Relationship | Description | Flow | Perspective
F = TypeVar("F", bound=Fact)

LISTS: dict[str, type[Fact]] = {
    "entities": Entity,
    "relationships": Relationship,
    "descriptions": Description,
    "flows": Flow,
    "perspectives": Perspective,
}
"""The class of the facts in each list of a batch or an export."""


def anchors_of(fact: Fact) -> tuple[Anchor, ...]:
    steps = fact.steps if isinstance(fact, Flow) else ()
    return (*fact.anchors, *(anchor for step in steps for anchor in step.anchors))


def with_anchors(fact: F, change: Callable[[Anchor, str | None], Anchor]) -> F:
    """Copy a fact with each anchor changed. `change` also gets the node that a description or a step is about."""
    about = fact.node if isinstance(fact, Description) else None
    changes: dict[str, Any] = {"anchors": tuple(change(anchor, about) for anchor in fact.anchors)}
    if isinstance(fact, Flow):
        steps = (evolve(step, anchors=tuple(change(each, step.node) for each in step.anchors)) for step in fact.steps)
        changes["steps"] = tuple(steps)
    return fact if all(getattr(fact, name) == value for name, value in changes.items()) else evolve(fact, **changes)


def portable(fact: Fact) -> Fact:
    """Copy a fact without the fields that only the store has, for an export or from an import."""
    fact = with_anchors(fact, lambda anchor, _: evolve(anchor, around=None, alternatives=()))
    if isinstance(fact, Entity | Perspective):
        return evolve(fact, optional_members=())
    return evolve(fact, replaces=()) if isinstance(fact, Description) else fact


def references_of(fact: Fact) -> tuple[str, ...]:
    match fact:
        case Relationship():
            return fact.source, fact.target
        case Description():
            return (fact.node,)
        case Flow():
            return tuple(step.node for step in fact.steps)
    return fact.members
