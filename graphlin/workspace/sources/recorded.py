"""The facts that agents and people have recorded, as a source of claims."""

from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from graphlin.model.errors import UserError
from graphlin.workspace.positions import pinned_nodes
from graphlin.workspace.recorded import PROJECTED, facts_version
from graphlin.workspace.sources import ChangedFiles, ClaimSource, ClaimWriter, SourceUpdate
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.listing import lies_within

if TYPE_CHECKING:
    from graphlin.workspace.recorded.storage import RecordedFacts


class RecordedSource(ClaimSource):
    """Keeps each recorded fact on the map at the lines that support it, or marks it stale. Pins follow moves too."""

    _facts: "RecordedFacts | None" = None

    @property
    def facts(self) -> "RecordedFacts":
        # This takes 15 ms to import, and most projects have no recorded facts.
        from graphlin.workspace.recorded.storage import RecordedFacts

        self._facts = self._facts or RecordedFacts()
        return self._facts

    def update(self, view: WorkspaceView, changed: ChangedFiles) -> SourceUpdate:
        return SourceUpdate(self.facts.claims_after(view, changed) if _is_in_use(view) else {})

    def reset(self) -> None:
        self._facts = None

    def after_refresh(self, workspace: ClaimWriter, paths: Collection[str] | None) -> None:
        # Facts that cannot be read must not fail a scan. Whoever asks for them is told.
        with suppress(UserError):
            if workspace.read(lambda view: self._is_behind(view, paths)):
                workspace.write(lambda: self.facts.catch_up(workspace))

    def _is_behind(self, view: WorkspaceView, paths: Collection[str] | None) -> bool:
        """Whether the graph, the facts, or a cited file that scans skip have changed since the facts were drawn."""
        if has_news(view) or (self._facts and self._facts.has_unseen_commit):
            return True
        if not _is_in_use(view):
            return False
        progress = view.kept.get(*PROJECTED) or {}
        loose = progress.get("loose", {})
        looked_at = [path for path in loose if paths is None or lies_within(path, paths)]
        is_edited = bool(looked_at) and not self.facts.unscanned_versions(view, looked_at).items() <= loose.items()
        return is_edited or progress.get("revision") != view.revision


def has_news(view: WorkspaceView) -> bool:
    """Whether the repository's facts have changed since this worktree's graph took them in."""
    return bool(facts_version(view.kept) != (view.kept.get(*PROJECTED) or {}).get("facts", ""))


def _is_in_use(view: WorkspaceView) -> bool:
    with suppress(UserError):
        return bool(facts_version(view.kept) or pinned_nodes(view.kept))
    return False
