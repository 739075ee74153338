"""What the classifier answered, and what Graphlin made of it. None of it holds source text."""

from collections.abc import Mapping
from enum import StrEnum

from attrs import field, frozen

from graphlin.model.graph import Claims, Evidence, Relation
from graphlin.model.ids import NodeId


@frozen
class Pick:
    """Jev's answer to a multiple-choice question."""

    option: str
    probability: float
    confidence: float


@frozen
class DomainRoute:
    """The domain, such as database or messaging, that Jev put a call in. It has no effect on what is drawn."""

    domain: Pick | None = None
    fallback: str | None = None
    """Why the domain cannot be relied on to narrow the questions, if it cannot."""


@frozen
class JevFinding:
    """Jev's answers about one thing that a function calls: whether it matters, what it is, and how it is used."""

    relevance: float
    route: DomainRoute = DomainRoute()
    role: Pick | None = None
    target: Pick | None = None
    support: Mapping[Relation, float] = field(factory=dict)
    missing_context: float | None = None


@frozen
class JevVerdict:
    """All of Jev's answers about one snippet of code, as cached. One with a suspected secret has no findings."""

    findings: tuple[JevFinding, ...] = ()
    sensitivity: float | None = None
    refused: tuple[int, ...] = ()
    """The positions of the candidate's spans that Jev found sensitive, and that stage B must not see."""
    activity: Pick | None = None
    model: str = ""


@frozen
class PrioritySignals:
    """The scores, from 0 to 1, that decide which snippets are sent to Jev first. They are worked out locally."""

    relevance: float
    novelty: float
    completeness: float
    priority: float


class DecisionResult(StrEnum):
    """What came of asking the classifier about some code: sure edges, tentative ones, or why none was drawn."""

    ACCEPTED = "accepted"
    TENTATIVE = "tentative"
    OMITTED = "omitted"
    IRRELEVANT = "irrelevant"
    WITHHELD = "withheld"


@frozen
class Ruling:
    """What Graphlin concluded from Jev's answers about one thing that a function calls, with any claims to draw."""

    entity: str
    finding: JevFinding
    result: DecisionResult
    reasons: tuple[str, ...] = ()
    """The conditions that the answers did not meet."""
    target: str | None = None
    claims: Claims = field(factory=Claims)
    library: str | None = None


@frozen
class Decision:
    """The stored outcome of classifying one snippet of code. One with a suspected secret keeps no names."""

    path: str
    versions: Mapping[str, str]
    """The content hash of each file that was sent. The decision is stale once one differs."""
    result: DecisionResult
    owner: NodeId | None = None
    caller: str | None = None
    line: int | None = None
    rulings: tuple[Ruling, ...] = ()
    signals: PrioritySignals | None = None
    sensitivity: float | None = None
    activity: Pick | None = None
    model: str = ""
    refused: tuple[Evidence, ...] = ()
    at: float = 0.0
