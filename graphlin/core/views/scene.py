"""What the viewer asks for, and the boxes and arrows that it gets."""

from collections.abc import Mapping

from attrs import field, frozen

from graphlin.core.compare.diff import Change
from graphlin.model.graph import Basis, Relation
from graphlin.model.ids import EdgeId, NodeId


@frozen
class Lens:
    """Which things get a box or an arrow."""

    files: bool = False
    """Every folder as it lies on disk, instead of the system."""
    tests: bool = True
    """The system never shows tests, whatever this says."""
    packages: bool = False
    tentative: bool = True
    hidden_relations: frozenset[Relation] = frozenset()
    perspective: str = ""
    """The id of a recorded perspective or flow, whose members alone are shown."""


@frozen
class Viewpoint:
    lens: Lens = Lens()
    focus: tuple[str, ...] = ()
    """The boxes drilled into, outermost first."""
    expanded: frozenset[str] | None = None
    """The boxes opened in place. None leaves the choice to the view. A boundary is open unless `!ID` is here."""


@frozen
class Box:
    id: str
    """The node's id or, for code seen inside a service, the service's and the node's: shared code has several."""
    node: NodeId | None
    kind: str
    """The node's kind, or `more` for the box that holds what a crowded level has no room for."""
    name: str
    summary: str
    parent: str | None
    path: str | None
    details: Mapping[str, str]
    basis: Basis
    stale: bool
    tentative: bool
    expandable: bool
    open: bool
    outside: bool = False
    """A neighbour of what is in focus."""
    change: Change | None = None
    changes_inside: Mapping[Change, int] = field(factory=dict)


@frozen
class Arrow:
    """Every edge from what one box holds to what another holds."""

    id: str
    source: str
    target: str
    label: str
    count: int
    relations: Mapping[Relation, int]
    basis: Basis
    stale: bool
    tentative: bool
    edges: tuple[EdgeId, ...]
    """A sample."""
    between_parts: bool
    strong: bool = True
    """A weak arrow is drawn only while one of its boxes is selected."""
    is_sum: bool = False
    """It ends at an open box, and stands for the weak arrows that reach inside."""
    change: Change | None = None


@frozen
class Crumb:
    id: str
    name: str


@frozen
class Scene:
    revision: int
    focus: tuple[Crumb, ...]
    """As much of the requested focus as still exists."""
    boxes: tuple[Box, ...]
    """Each after its parent."""
    arrows: tuple[Arrow, ...]
    is_library: bool
    neighbours_left_out: int
