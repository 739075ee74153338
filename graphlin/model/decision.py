"""What the classifier answered, and what Graphlin made of it. None of it holds source text."""

from collections.abc import Mapping
from enum import StrEnum

from attrs import field, frozen

from graphlin.model.graph import Claims, Evidence, Relation
from graphlin.model.ids import NodeId


@frozen
class Pick:
    """The answer to a Choice."""

    option: str
    probability: float
    confidence: float


@frozen
class Route:
    """The domain that stage A saw in a pair. It is recorded, and drops no question."""

    domain: Pick | None = None
    fallback: str | None = None
    """Why the route is discarded for the broad set of questions."""


@frozen
class Finding:
    """The answers about one entity. Those of stage B are absent if stage A found it irrelevant."""

    relevance: float
    route: Route = Route()
    role: Pick | None = None
    target: Pick | None = None
    support: Mapping[Relation, float] = field(factory=dict)
    missing_context: float | None = None


@frozen
class Verdict:
    """The answers about one candidate, as they are cached. A withheld candidate has no findings."""

    findings: tuple[Finding, ...] = ()
    sensitivity: float | None = None
    refused: tuple[int, ...] = ()
    """The positions of the candidate's spans that may go no further."""
    activity: Pick | None = None
    model: str = ""


@frozen
class Signals:
    """What orders the queue. Each lies between 0 and 1, and is worked out locally."""

    relevance: float
    novelty: float
    completeness: float
    priority: float


class Result(StrEnum):
    """Best first."""

    ACCEPTED = "accepted"
    TENTATIVE = "tentative"
    OMITTED = "omitted"
    IRRELEVANT = "irrelevant"
    WITHHELD = "withheld"


@frozen
class Ruling:
    """What the gates made of one finding."""

    entity: str
    finding: Finding
    result: Result
    reasons: tuple[str, ...] = ()
    """The gates that it did not pass."""
    target: str | None = None
    claims: Claims = field(factory=Claims)
    library: str | None = None


@frozen
class Decision:
    """One candidate's fate. A withheld one keeps no name."""

    path: str
    versions: Mapping[str, str]
    """The content of each file that it rests on. It is stale once one differs."""
    result: Result
    owner: NodeId | None = None
    caller: str | None = None
    line: int | None = None
    rulings: tuple[Ruling, ...] = ()
    signals: Signals | None = None
    sensitivity: float | None = None
    activity: Pick | None = None
    model: str = ""
    refused: tuple[Evidence, ...] = ()
    at: float = 0.0
