"""Stores recorded facts, and keeps the graph in step with them."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b

from attrs import evolve

from graphlin.core.recorded.anchors import neighbours_of
from graphlin.core.recorded.documents import from_stored, to_stored
from graphlin.core.recorded.local import FactChanges, LocalFacts
from graphlin.model.errors import UserError
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId
from graphlin.model.recorded import Anchor, Fact, anchors_of, with_anchors
from graphlin.store.kept import FACTS, DocumentStore
from graphlin.workspace.recorded import PROJECTED, facts_version
from graphlin.workspace.recorded.following import MoveFollower, moved_ids
from graphlin.workspace.recorded.tracker import AnchorTracker, FileDigests, is_unscanned, place
from graphlin.workspace.sources import ChangedFiles, ClaimWriter
from graphlin.workspace.view import WorkspaceView


def local_facts(view: WorkspaceView) -> LocalFacts:
    """The repository's facts as this worktree sees them. While `read_source` is off, it sees none."""
    stored = _stored_facts(view.kept, view.kept.digest(FACTS)) if view.policy.read_source else {}
    return LocalFacts(stored, moved_ids(view), view.graph)


@lru_cache(1)
def _stored_facts(kept: DocumentStore, digest: str) -> Mapping[str, Fact]:
    return {key: from_stored(document) for key, document in kept.all(FACTS).items()}


def store_facts(view: WorkspaceView, changes: FactChanges) -> None:
    view.kept.write((FACTS, key, fact and to_stored(fact)) for key, fact in changes.items())


def require_source(view: WorkspaceView) -> None:
    if not view.policy.read_source:
        raise UserError("Recorded facts are hidden while read_source is off; the user can turn it on again")


class RecordedFacts:
    """Turns the stored facts into claims, at the nodes and the lines where they are now in this worktree."""

    def __init__(self) -> None:
        self._tracker = AnchorTracker()
        self._follower = MoveFollower()
        self.has_unseen_commit = False

    def file_digests(self, view: WorkspaceView) -> FileDigests:
        return FileDigests(view, self._tracker.cache)

    def catch_up(self, workspace: ClaimWriter) -> None:
        """Follow the code that has moved, and bring the facts on the map into line with those that are stored."""
        view = workspace.read(lambda view: view)
        progress = view.kept.get(*PROJECTED) or {}
        is_upgrade = "lost" not in progress
        if is_upgrade or facts_version(view.kept) != progress.get("facts"):
            self._note_neighbours(view, is_upgrade)
        # Versions are taken before what they cover: a change that races this then costs a second look.
        version = facts_version(view.kept)
        facts, lost = local_facts(view).shown, []
        if view.policy.read_source:
            lost = self._follower.follow(view, facts.values(), progress.get("lost", ()))
            if version != (version := facts_version(view.kept)):
                facts = local_facts(view).shown
        cited = {place.path for fact in facts.values() for anchor in anchors_of(fact) for place in anchor.places}
        loose = self.unscanned_versions(view, {path for path in cited if is_unscanned(view, path)})
        if facts != self._tracker.facts or (version, loose) != (progress.get("facts", ""), progress.get("loose", {})):
            workspace.set_claims(self._tracker.reset(facts, self.file_digests(view)), {})
        self.has_unseen_commit = False
        caught_up = {"facts": version, "revision": workspace.state.revision, "loose": loose, "lost": lost}
        if caught_up != progress:
            view.kept.write([(*PROJECTED, caught_up)])

    def _note_neighbours(self, view: WorkspaceView, is_upgrade: bool) -> None:
        """Store the neighbours of imported and older anchors while they hold, so that they can be confirmed later."""
        files = self.file_digests(view)

        def completed(anchor: Anchor, about: str | None) -> Anchor:
            if not anchor.hash or anchor.around:
                return anchor
            now = place(anchor, files) or (files.by_patterns(anchor, everywhere=True) if is_upgrade else None)
            if now and not anchor.alternatives:
                anchor = evolve(anchor, hash=now.hash, trace=now.trace)  # The old ones may have covered a secret.
            hashes = None if about or not now else files.hashes_of(now.path)
            return evolve(anchor, around=neighbours_of(now, hashes)) if now and hashes else anchor

        with view.kept.transaction():
            stored = local_facts(view).stored.items()
            store_facts(view, {key: new for key, old in stored if (new := with_anchors(old, completed)) != old})

    def unscanned_versions(self, view: WorkspaceView, paths: Collection[str]) -> dict[str, str]:
        """Hash the content of files that scans do not read, so that a later change to one can be noticed."""
        files = self.file_digests(view)
        found = {path: files.hashes_of(path) if view.policy.read_source else None for path in paths}
        return {path: blake2b(each.digests, digest_size=8).hexdigest() if each else "" for path, each in found.items()}

    def claims_after(self, view: WorkspaceView, changed: ChangedFiles) -> Mapping[SourceId, Claims]:
        """Give the new claims of the recorded facts that a coming commit affects or, if it is the first, of all."""
        self.has_unseen_commit = True
        if view.policy.read_source:
            self._follower.before_commit(view, changed.facts.keys())
        if changed.paths is not None:
            return self._tracker.advance(changed.paths, self.file_digests(view))
        with suppress(UserError):
            return self._tracker.reset(local_facts(view).shown, self.file_digests(view))
        return {}
