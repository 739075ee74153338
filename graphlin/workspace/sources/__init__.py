"""The sources of claims. Each implements `ClaimSource`, and `table` lists them."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from graphlin.model.graph import Claims, Evidence
from graphlin.model.ids import SourceId
from graphlin.model.policy import Policy
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from graphlin.workspace.reading import Reading
    from graphlin.workspace.workspace import Workspace


class ClaimSource:
    """Something that puts nodes and edges on the map, and keeps them true as the files change."""

    def __init__(self, project: Project, policy: Policy) -> None:
        self.project = project

    @abstractmethod
    def claims(self, reading: "Reading", changed: Collection[str] | None) -> Mapping[SourceId, Claims]:
        """Give the claims that the changed files affect, or with None, all. They join the same patch as the files."""

    def obey_policy(self, workspace: "Workspace") -> None:
        """Erase what the privacy switches forbid. It runs when they change, and before a look at every file."""

    def after_refresh(self, workspace: "Workspace", paths: Collection[str] | None) -> None:
        """Catch up with what no commit tells of, such as an edit to a file that scans do not read."""

    def secret_lines(self, path: str) -> Iterable[Evidence]:
        """Give the lines of a file that may hold a secret, by this source's knowledge. Excerpts hide them."""
        return ()

    def close(self) -> None:
        """Release any open file."""
