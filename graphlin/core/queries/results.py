"""The results of `find`, `show` and `impact`, apart from the code that finds them, so that a client starts quickly."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from graphlin.model.graph import Basis, Classification, Edge, Evidence, Kind, Node, Validity
from graphlin.model.ids import NodeId


@frozen
class NodeSummary:
    """Enough of a node to list it on one line."""

    id: NodeId
    kind: Kind
    name: str
    path: str | None
    line: int | None
    validity: Validity
    classification: Classification
    services: tuple[str, ...]
    """The names of the services or stores that run or hold the node."""
    test: bool
    author: Basis | None
    """Who recorded the node, if it is a recorded fact."""


@frozen
class SourceLine:
    """One line of a file, redacted, and without its indentation."""

    path: str
    line: int
    text: str


@frozen
class UnresolvedCalls:
    """Counts calls like `x.save()` that match a node's name but whose `x` is unknown. Each may be a missed caller."""

    count: int
    names: Mapping[str, int]
    files: Mapping[str, int]
    """The files that have the most such calls."""


@frozen
class Found:
    """The nodes that `find` matched, best first, and whether more match."""

    revision: int
    nodes: Sequence[NodeSummary]
    more: bool


@frozen
class ShownEdge:
    """An edge, with the nodes at its ends."""

    edge: Edge
    source: NodeSummary
    target: NodeSummary


@frozen
class ShownNode:
    """A node, with what it contains and every edge in and out."""

    node: Node
    services: tuple[str, ...]
    contains: Sequence[NodeSummary]
    incoming: Sequence[ShownEdge]
    outgoing: Sequence[ShownEdge]
    unresolved_calls: UnresolvedCalls


@frozen
class Shown:
    """The first nodes that `show` matched, and how many more there are."""

    revision: int
    matches: Sequence[ShownNode]
    omitted: int
    limited_files: Sequence[str]
    """The project's files that exceeded a limit. Each may hide an edge."""


@frozen
class Affected:
    """A node that a change reaches, and the way by which it does."""

    node: NodeSummary
    reason: str
    """How the node relates to the first id of `chain`, as a verb such as "calls"."""
    chain: tuple[NodeId, ...]
    """The ids that lead from this node back to a changed one."""
    evidence: tuple[Evidence, ...]
    certain: bool
    """Whether every edge on the way is current, accepted and more than a recorded fact."""


@frozen
class ImpactLevel:
    """The affected nodes that lie the same number of steps from the change."""

    distance: int
    hits: Sequence[Affected]


@frozen
class Impact:
    """All that depends on the selected nodes, nearest first."""

    revision: int
    selected: Sequence[NodeSummary]
    origins: Sequence[NodeSummary]
    """The changed nodes at which chains end: those selected, or something inside them."""
    levels: Sequence[ImpactLevel]
    tests: Sequence[NodeSummary]
    services: Sequence[str]
    unresolved_calls: UnresolvedCalls
    limited_files: Sequence[str]
    """The project's files that exceeded a limit. Each may hide a dependent."""
