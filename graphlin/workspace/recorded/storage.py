"""Stores recorded facts, and keeps the graph in step with them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import blake2b

from graphlin.core.recorded.documents import from_stored, to_stored
from graphlin.model.errors import UserError
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId
from graphlin.model.recorded import Fact, anchors_of
from graphlin.workspace.recorded import PROJECTED
from graphlin.workspace.recorded.tracker import AnchorTracker, FileDigests, is_unscanned
from graphlin.workspace.sources import ClaimWriter
from graphlin.workspace.view import WorkspaceView

_FACTS = "facts"


def stored_facts(view: WorkspaceView) -> dict[str, Fact]:
    return {id: from_stored(document) for id, document in view.kept.all(_FACTS).items()}


def require_source(view: WorkspaceView) -> None:
    if not view.policy.read_source:
        raise UserError("Recorded facts are hidden while read_source is off; the user can turn it on again")


class RecordedFacts:
    """Stores a workspace's facts, and turns them into claims at the lines where their anchors now are."""

    def __init__(self) -> None:
        self._tracker = AnchorTracker()

    def file_digests(self, view: WorkspaceView) -> FileDigests:
        return FileDigests(view, self._tracker.cache)

    def keep(self, workspace: ClaimWriter, changes: Mapping[str, Fact | None]) -> None:
        """Store or delete facts, all or none, and then update the graph."""
        documents = [(_FACTS, id, fact and to_stored(fact)) for id, fact in changes.items()]
        # Should the process die next, this mark has the next refresh update the graph.
        workspace.read(lambda view: view.kept).write([*documents, (*PROJECTED, {"behind": True})])
        self.project_again(workspace)

    def project_again(self, workspace: ClaimWriter) -> None:
        """Put all the recorded facts on the map afresh, replacing their earlier claims."""
        view = workspace.read(lambda view: view)
        facts = stored_facts(view)
        unscanned = {anchor.path for fact in facts.values() for anchor in anchors_of(fact) if is_unscanned(anchor.path)}
        # Taken first: an edit that races the claims then costs a second look, and is not missed.
        versions = self.unscanned_versions(view, unscanned)
        workspace.set_claims(self._all_claims(view, facts), {})
        view.kept.write([(*PROJECTED, {"loose": versions})])

    def unscanned_versions(self, view: WorkspaceView, paths: Collection[str]) -> dict[str, str]:
        """Hash the content of files that scans do not read, so that a later change to one can be noticed."""
        files = self.file_digests(view)
        found = {path: files.hashes_of(path) if view.policy.read_source else None for path in paths}
        return {path: blake2b(each.digests, digest_size=8).hexdigest() if each else "" for path, each in found.items()}

    def claims_after(self, view: WorkspaceView, changed: Collection[str] | None) -> Mapping[SourceId, Claims]:
        """Give the new claims of the recorded facts that changed files affect or, with None, of all the facts."""
        if changed is None:
            # The store may be a new one, whose generations start again.
            self._tracker.cache.clear()
        elif not self._tracker.is_empty:
            return self._tracker.advance(changed, self.file_digests(view))
        with suppress(UserError):
            return self._all_claims(view, stored_facts(view) if view.policy.read_source else {})
        return {}

    def _all_claims(self, view: WorkspaceView, facts: Mapping[str, Fact]) -> dict[SourceId, Claims]:
        if not view.policy.read_source:
            facts = {}
            self._tracker.cache.clear()
        return self._tracker.reset(facts, self.file_digests(view))
