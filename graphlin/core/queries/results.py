"""The results of `find`, `show` and `impact`, apart from the code that finds them, so that a client starts quickly."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from graphlin.model.graph import Basis, Classification, Edge, Evidence, Kind, Node, Validity
from graphlin.model.ids import NodeId

IN_PROSE = "comment or document"
CONSTRUCTED, OVERRIDDEN = _STANDING_IN = "is constructed by", "is overridden by"
"""The reasons of hits that do not use the changed code, but stand for it to their own users."""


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
    """One line of a file, redacted."""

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
class TextMatch:
    """A line that holds a node's name, for a reason that the map does not know. It may be a use, or a namesake."""

    path: str
    line: int
    text: str | None
    """The line, redacted. None if a privacy switch hides it."""
    remark: str
    """What kind of place it is, such as "test" or "comment". Empty for the product's code."""
    within: str | None = None
    """The name of the definition that holds the line."""


@frozen
class PossibleUses:
    """All that suggests a use of some nodes for which the map has no edge."""

    hints: Sequence[str] = ()
    """Sentences on how a library or the language may run the code without naming it."""
    text_matches: Sequence[TextMatch] = ()
    """The likeliest of the matches."""
    text_match_count: int = 0
    searched_files: int = 0
    """How many files were searched for the name, if the whole project was."""
    gaps: Sequence[str] = ()
    """Sentences on the files that could hide a use."""


@frozen
class Found:
    """The nodes that `find` matched, best first, and whether more match."""

    revision: int
    nodes: Sequence[NodeSummary]
    more: bool
    text_matches: Sequence[TextMatch] = ()
    """If no node matches, the first lines that hold every word."""
    more_text_matches: bool = False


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
    handlers: Sequence[NodeSummary] = ()
    """For a topic, the functions that its consumers register for its messages."""
    overrides: Sequence[NodeSummary] = ()
    overridden_by: Sequence[NodeSummary] = ()
    source: Sequence[SourceLine] = ()
    """The start of the node's own text, if that was asked for."""

    @property
    def users(self) -> set[NodeId]:
        """The other nodes of the product that have an edge to this one."""
        return {link.source.id for link in self.incoming if not link.source.test} - {self.node.id}


@frozen
class Shown:
    """The first nodes that `show` matched, and how many more there are."""

    revision: int
    matches: Sequence[ShownNode]
    omitted: int
    limited_files: Sequence[str]
    """The project's files that exceeded a limit. Each may hide an edge."""
    possible_uses: PossibleUses = PossibleUses()
    lines: Sequence[SourceLine] = ()
    """The first line that each edge cites, if that was asked for."""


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
class TestFile:
    """A file of tests to run after a change."""

    path: str
    distance: int
    tests: int
    """How many of its tests reach the change."""
    guess: bool = False
    """Whether no chain of edges leads from it to the change, but only a hint such as a matching name."""


@frozen
class Impact:
    """All that depends on the selected nodes, nearest first."""

    revision: int
    selected: Sequence[NodeSummary]
    origins: Sequence[NodeSummary]
    """The changed nodes at which chains end: those selected, or something inside them."""
    levels: Sequence[ImpactLevel]
    through_data: Sequence[Affected]
    """What the changed code writes or publishes to, each followed by the code that takes from it."""
    tests: Sequence[NodeSummary]
    test_files: Sequence[TestFile]
    services: Sequence[str]
    unresolved_calls: UnresolvedCalls
    limited_files: Sequence[str]
    """The project's files that exceeded a limit. Each may hide a dependent."""
    possible_uses: PossibleUses = PossibleUses()

    @property
    def hits(self) -> list[Affected]:
        return [hit for level in self.levels for hit in level.hits]

    @property
    def direct(self) -> list[Affected]:
        """The hits that use changed code themselves, or by way of its class, its job or a method that it overrides."""
        stand_ins = {hit.node.id for hit in self.hits if hit.node.kind is Kind.JOB or hit.reason in _STANDING_IN}
        return [hit for hit in self.hits if hit.reason not in _STANDING_IN and stand_ins.issuperset(hit.chain[:-1])]
