"""The results of `graphlin diff` (how the architecture changed) and `graphlin check` (which rules it breaks)."""

from collections.abc import Sequence
from typing import Literal

from attrs import field, frozen

from graphlin.core.compare.diff import Change
from graphlin.core.govern.review import Reach, Section
from graphlin.core.govern.violations import Violation
from graphlin.model.coverage import Coverage
from graphlin.model.graph import Edge, Node
from graphlin.model.ids import NodeId
from graphlin.model.wire import OmitsDefaults


@frozen
class CheckReport:
    """Where the graph breaks the project's rules, errors first, and whether the check passed."""

    revision: int
    base: str | None
    violations: Sequence[Violation]
    exempted: int
    notes: Sequence[str]
    passed: bool


@frozen
class DiffNode(Node):
    """A node in the report of `graphlin diff`, marked with how it changed since the commit being compared with."""

    change: Change = field(kw_only=True)


@frozen
class MovedNode(DiffNode):
    """A node that has been moved or renamed since the base commit, with the id that it had there."""

    moved_from: NodeId = field(kw_only=True)


@frozen
class DiffEdge(Edge):
    """An edge in the report of `graphlin diff`, marked with how it changed since the commit being compared with."""

    change: Change = field(kw_only=True)


@frozen
class DiffReport(OmitsDefaults):
    """What the worktree has done to the architecture since a git ref."""

    format: int
    revision: int
    coverage: Coverage
    base: str
    commit: str | None
    view: Literal["all", "system"]
    sections: Sequence[Section]
    """The changes in words. The first section is about the system view."""
    violations: Sequence[Violation]
    affected: Reach
    notes: Sequence[str]
    picture: str | None
    """The change as a Mermaid diagram, if one is worth drawing."""
    nodes: Sequence[DiffNode | MovedNode] | None = None
    edges: Sequence[DiffEdge] | None = None
