"""What the viewer asks for, and the boxes and arrows that it gets."""

from collections.abc import Mapping

from attrs import field, frozen

from graphlin.core.compare.diff import Change
from graphlin.model.graph import Basis, Relation
from graphlin.model.ids import EdgeId, NodeId


@frozen
class ViewFilter:
    """The user's filters, which decide what gets a box or an arrow."""

    files: bool = False
    """Whether to show folders as they lie on disk, instead of the system."""
    tests: bool = True
    """Whether the Files view shows tests. The system view never does."""
    packages: bool = False
    tentative: bool = True
    development: bool = False
    """Whether to show the parts that exist only for development, tests or CI."""
    hidden_relations: frozenset[Relation] = frozenset()
    perspective: str = ""
    """The id of a recorded perspective or flow, whose members alone are shown."""


@frozen
class Viewpoint:
    """What the user is looking at: the filters, and which boxes are entered or open."""

    lens: ViewFilter = ViewFilter()
    focus: tuple[str, ...] = ()
    """The boxes drilled into, outermost first."""
    expanded: frozenset[str] | None = None
    """The boxes opened in place. None leaves the choice to the view. A boundary is open unless `!ID` is here."""


@frozen
class Box:
    id: str
    """The node's id. Inside a service it is prefixed with the service's, since shared code has a box in each."""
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
    """Whether it is only a neighbour of the box in focus."""
    change: Change | None = None
    changes_inside: Mapping[Change, int] = field(factory=dict)


@frozen
class Arrow:
    """One arrow of a scene, which stands for every edge from the contents of one box to those of another."""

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
    """A sample of the edges that it stands for."""
    between_parts: bool
    strong: bool = True
    """Whether it is always drawn. A weak arrow is drawn only while one of its boxes is selected."""
    is_sum: bool = False
    """Whether it ends at an open box, in place of the weak arrows that reach inside."""
    change: Change | None = None


@frozen
class Breadcrumb:
    id: str
    name: str


@frozen
class Scene:
    """One picture of the graph. Each box follows its parent, and `focus` is cut to the boxes that still exist."""

    revision: int
    focus: tuple[Breadcrumb, ...]
    boxes: tuple[Box, ...]
    arrows: tuple[Arrow, ...]
    is_library: bool
    neighbours_left_out: int
