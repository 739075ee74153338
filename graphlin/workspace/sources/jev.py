"""The classifier, Jev, as a source of claims. It makes claims only while the `send_source` switch is on."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from graphlin.model.graph import Evidence
from graphlin.model.policy import Policy
from graphlin.store.folder import CLASSIFIED_FILE
from graphlin.workspace.sources import ChangedFiles, ClaimSource, ClaimWriter, SourceUpdate, T
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from graphlin.workspace.classifying.results import ClassifierResults


class ClassifiedSource(ClaimSource):
    """Keeps the classifier's stored decisions on the map, and erases them when consent is withdrawn."""

    def __init__(self, project: Project, policy: Policy) -> None:
        super().__init__(project, policy)
        self._results: ClassifierResults | None = None
        if policy.may_send:
            self._opened()

    def update(self, view: WorkspaceView, changed: ChangedFiles) -> SourceUpdate:
        return SourceUpdate(self._opened().claims_after(view.artifacts, changed.paths) if view.policy.may_send else {})

    def obey_policy(self, workspace: ClaimWriter) -> None:
        def erase() -> None:
            if not workspace.state.policy.may_send:
                if retractions := self._opened().retractions():
                    workspace.set_claims(retractions, {})
                self._opened().store.delete()
                self._results = None

        has_results = self._results or (self.project.state_dir / CLASSIFIED_FILE).exists()
        if has_results and not workspace.state.policy.may_send:
            workspace.write(erase)

    def secret_lines(self, path: str) -> Iterable[Evidence]:
        return results.refused(path) if (results := self._results) else ()

    def close(self) -> None:
        if self._results:
            self._results.store.close()

    def with_results(self, workspace: ClaimWriter, work: Callable[["ClassifierResults"], T]) -> T | None:
        """Run `work` on the classifier's results while no other thread may write. Give None if `send_source` is off."""
        return workspace.write(lambda: work(self._opened()) if workspace.state.policy.may_send else None)

    def _opened(self) -> "ClassifierResults":
        if self._results is None:
            # This takes 10 ms to import, and most projects never give consent.
            from graphlin.workspace.classifying.results import ClassifierResults

            self._results = ClassifierResults(self.project.state_dir)
        return self._results
