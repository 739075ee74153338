"""The interface through which the parser, recorded facts and the classifier reach the map. `table` lists them."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Protocol, TypeVar

from attrs import field, frozen

from graphlin.core.facts.parsed import ParsedFile
from graphlin.core.graph.reconciler import SourceClaims
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Claims, Evidence
from graphlin.model.ids import SourceId
from graphlin.model.policy import Policy
from graphlin.workspace.state import WorkspaceState
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.project import Project

T = TypeVar("T")


class ClaimWriter(Protocol):
    """The methods of `Workspace` by which a source of claims, such as the classifier, reads and updates the map."""

    @property
    def state(self) -> WorkspaceState: ...
    def read(self, look: Callable[[WorkspaceView], T]) -> T: ...
    def write(self, work: Callable[[], T]) -> T: ...
    def set_claims(self, claims: Mapping[SourceId, Claims], based_on: Mapping[str, int]) -> bool: ...


@frozen
class ChangedFiles:
    """The files that have changed in one update of the graph, as each source of claims is told of them."""

    paths: Collection[str] | None
    """The files that changed. None, as in a process's first commit, asks a source for all its claims."""
    facts: Mapping[str, ParsedFile | None]
    """The facts of each file that was parsed again, or None for one that is gone."""
    packs: Mapping[str, str]


@frozen
class SourceUpdate:
    """The claims that a source replaces in one commit, and what it could not explain in each file."""

    claims: SourceClaims = field(factory=dict)
    gaps: Mapping[str, FileGaps | None] = field(factory=dict)
    outdated: Collection[str] = ()
    """Files that turned out to have changed since they were last looked at."""


class ClaimSource:
    """The base class of whatever makes claims: the parser, recorded facts or the classifier."""

    def __init__(self, project: Project, policy: Policy) -> None:
        self.project = project

    @abstractmethod
    def update(self, view: WorkspaceView, changed: ChangedFiles) -> SourceUpdate:
        """Give the claims that the changed files affect. Those of all sources go into one patch."""

    def reset(self) -> None:
        """Drop what is held in memory of earlier updates. The next one will ask for all claims."""

    def obey_policy(self, workspace: ClaimWriter) -> None:
        """Erase what the privacy switches forbid this source to hold. Runs when they change, and before full scans."""

    def after_refresh(self, workspace: ClaimWriter, paths: Collection[str] | None) -> None:
        """Catch up after a scan with changes that `update` is not told of, such as an edit to a README."""

    def secret_lines(self, path: str) -> Iterable[Evidence]:
        """Give the lines of a file in which this source suspects a secret. Excerpts hide them."""
        return ()

    def close(self) -> None:
        """Close the files that this source has open."""
