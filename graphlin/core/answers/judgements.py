"""The answers about the classifier: its decisions as the viewer lists them, and the requests of a dry run."""

from collections.abc import Sequence

from attrs import frozen

from graphlin.model.decision import DecisionResult, JevFinding, Pick, PrioritySignals
from graphlin.model.ids import NodeId


@frozen
class ListedRuling:
    """What the classifier concluded about one thing that a function calls, as the viewer lists it."""

    entity: str
    finding: JevFinding
    result: DecisionResult
    reasons: Sequence[str]
    target: str | None
    library: str | None


@frozen
class ListedDecision:
    """What the classifier concluded about one function's calls, and whether its files have changed since."""

    path: str
    result: DecisionResult
    owner: NodeId | None
    caller: str | None
    line: int | None
    rulings: Sequence[ListedRuling]
    signals: PrioritySignals | None
    sensitivity: float | None
    activity: Pick | None
    model: str
    at: float
    stale: bool


@frozen
class DecisionList:
    """The classifier's newest decisions, for the viewer to list, and how many there are in all."""

    count: int
    decisions: Sequence[ListedDecision]


@frozen
class PlannedRequest:
    """One request that `graphlin classify` would send for a file."""

    path: str
    stage: str
    tokens: int
    body: str


@frozen
class DryRun:
    """Every request that `graphlin classify` would send, and the address that they would go to."""

    url: str
    requests: Sequence[PlannedRequest]
