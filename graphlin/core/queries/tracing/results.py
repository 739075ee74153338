"""The result of `trace`, apart from the code that finds it, so that a client starts quickly."""

from collections.abc import Sequence

from attrs import frozen

from graphlin.core.queries.results import NodeSummary, SourceLine
from graphlin.model.graph import Evidence


@frozen
class TraceStep:
    """One step of a trace. It continues the last step before it that has a smaller `depth`."""

    depth: int
    node: NodeSummary
    relation: str | None
    """How the earlier step leads to `node`, such as "calls". A step of depth 0 is a start, and has none."""
    evidence: Evidence | None
    doubts: tuple[str, ...]
    """Any of "stale", "tentative", "recorded", and "possible" for what is named but may not be run."""
    cross_cutting: bool
    """Whether the step is in a guard or the like, and not in the handler's own work."""
    repeated: bool
    """Whether the steps that continue this one are listed at another step with the same node."""
    alternatives: Sequence[NodeSummary] = ()
    """The other implementations of the same method, if their own steps are left out."""
    source: SourceLine | None = None


@frozen
class TraceEffect:
    """Something that the traced code does outside itself, such as writing a table."""

    relation: str
    node: NodeSummary
    services: tuple[str, ...]
    """The names of the services that do it."""
    hops: int
    """How many requests and queues lie between the start and the code that does it."""
    cross_cutting: bool
    certain: bool


@frozen
class UnresolvedLead:
    """An unresolved call in the traced code, which bears the name of a function that would lead further."""

    caller: NodeSummary
    line: int
    candidate: NodeSummary


@frozen
class Traced:
    """What the starts reach and the ways to it or, if there are `targets`, the ways to those."""

    revision: int
    starts: Sequence[NodeSummary]
    guards: Sequence[str]
    """What stands in front of the start, if that is one route or page."""
    targets: Sequence[NodeSummary]
    reached: Sequence[TraceEffect]
    """Nearest first. It is empty if there is a way to a target."""
    steps: Sequence[TraceStep]
    """A tree, listed depth first and in source order."""
    ways: int
    omitted: int
    """How many of the `ways` are left out of `steps`."""
    unresolved: Sequence[UnresolvedLead]
    unread_files: Sequence[str]
    """The files that were not read whole, and that may hide a step."""
    opened_stores: Sequence[NodeSummary] = ()
    """If it reaches no data, the stores that its services open, but of which the map knows no read or write."""
    reverse: Sequence[TraceStep] = ()
    """If no way leads to a target, the shortest from the targets to a start."""
    shared_data: Sequence[NodeSummary] = ()
    """If no way leads to a target, the tables that the starts write and the targets read."""
