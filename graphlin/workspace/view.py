"""Read-only access to one revision of a project's map, for the handlers of requests such as `find` and `diff`."""

from collections.abc import Callable, Mapping

from attrs import frozen

from graphlin.core.config import Config
from graphlin.core.graph.graph import Graph
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES
from graphlin.core.privacy import is_credential_file
from graphlin.model.artifact import Artifact
from graphlin.model.graph import Evidence
from graphlin.model.policy import Policy
from graphlin.store.kept import DocumentStore
from graphlin.store.store import GraphStore
from graphlin.workspace.excerpts import Excerpt, ExcerptState, bare, find_excerpt
from graphlin.workspace.history import GraphCache
from graphlin.workspace.observation import redacted_text
from graphlin.workspace.state import WorkspaceState
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.listing import Listing
from graphlin.worktree.packs import read_packs
from graphlin.worktree.project import Project


@frozen
class WorkspaceView:
    """One revision of a project's map, with its files, its settings and its history."""

    project: Project
    state: WorkspaceState
    store: GraphStore
    kept: DocumentStore
    _graphs: GraphCache
    _listing: Callable[[], Listing]
    _secret_lines: Callable[[str], list[Evidence]]

    @property
    def revision(self) -> int:
        return self.state.revision

    @property
    def graph(self) -> Graph:
        """The live graph, which is loaded on first use. It must not be patched."""
        return self._graphs.live()

    def graph_at(self, revision: int | None) -> Graph:
        return self.graph if revision is None or revision == self.revision else self._graphs.earlier(revision)

    @property
    def artifacts(self) -> Mapping[str, Artifact]:
        return self.state.artifacts

    @property
    def policy(self) -> Policy:
        return self.state.policy

    @property
    def config(self) -> Config:
        return self._listing().config

    def packs(self) -> dict[str, str]:
        """The texts of the project's own rule packs, by path."""
        return read_packs(self.project.root, self.config, self.policy)

    def text(self, path: str) -> bytes | None:
        """Read a file of the project as it is now, redacted. Give None if it is gone, ignored or never to be read."""
        if not self.policy.read_source or is_credential_file(path) or not self._belongs(path):
            return None
        try:
            return redacted_text(FileReader(self.project.root).read(path, MAX_FILE_BYTES))
        except (Missing, Unavailable, NeverRead):
            return None

    def excerpt(self, evidence: Evidence, context: int = 0) -> Excerpt:
        if not (self.policy.read_source and self.policy.display_evidence):
            return bare(evidence, ExcerptState.HIDDEN)
        copies = self.store.texts.of(evidence.path) if self.policy.persist_evidence else ()
        return find_excerpt(evidence, self.text(evidence.path), copies, context, self._secret_lines(evidence.path))

    def _belongs(self, path: str) -> bool:
        return path in self.artifacts or (path.isprintable() and path in self._listing().files([path]))
