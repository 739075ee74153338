"""The facts that agents and people have recorded, as a source of claims."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from graphlin.model.errors import UserError
from graphlin.workspace.recorded import PROJECTED
from graphlin.workspace.sources import ChangedFiles, ClaimSource, ClaimWriter, SourceUpdate
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.listing import lies_within

if TYPE_CHECKING:
    from graphlin.workspace.recorded.storage import RecordedFacts


class RecordedSource(ClaimSource):
    """Keeps each recorded fact on the map at the lines that support it, or marks it stale."""

    @cached_property
    def facts(self) -> "RecordedFacts":
        # This takes 15 ms to import, and most projects have no recorded facts.
        from graphlin.workspace.recorded.storage import RecordedFacts

        return RecordedFacts()

    def update(self, view: WorkspaceView, changed: ChangedFiles) -> SourceUpdate:
        return SourceUpdate(self.facts.claims_after(view, changed.paths) if _progress(view) else {})

    def after_refresh(self, workspace: ClaimWriter, paths: Collection[str] | None) -> None:
        def project_again() -> None:
            # Facts that cannot be read must not fail a scan. Whoever asks for them is told.
            with suppress(UserError):
                self.facts.project_again(workspace)

        if workspace.read(lambda view: self._is_behind(view, paths)):
            workspace.write(project_again)

    def _is_behind(self, view: WorkspaceView, paths: Collection[str] | None) -> bool:
        """Whether recorded facts need drawing again: after a crash, or an edit to a cited file that scans skip."""
        progress = _progress(view)
        unscanned = progress.get("loose", {})
        if looked_at := [path for path in unscanned if paths is None or lies_within(path, paths)]:
            return not self.facts.unscanned_versions(view, looked_at).items() <= unscanned.items()
        return "behind" in progress


def _progress(view: WorkspaceView) -> Any:
    with suppress(UserError):
        return view.kept.get(*PROJECTED) or {}
    return {}
