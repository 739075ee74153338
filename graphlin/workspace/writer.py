"""Commits changes to the graph and the store, whole or not at all."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from attrs import evolve, frozen

from graphlin.core.facts.parsed import ParsedFile
from graphlin.core.graph.damage import has_same_damage
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reconciler import Reconciler
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.graph import ENTRY_POINT_KINDS, Claims, Snapshot
from graphlin.model.ids import SourceId
from graphlin.model.patch import Operation
from graphlin.model.patch_json import encode_operations
from graphlin.model.policy import Policy
from graphlin.model.wire import to_json
from graphlin.store.database import delete_set_aside, pack
from graphlin.store.folder import STORE_FILE
from graphlin.store.journal import RevisionRecord
from graphlin.store.store import GraphStore, StoreSummary
from graphlin.workspace.cache import ScanCache
from graphlin.workspace.extractor import EXTRACTOR, packs_version
from graphlin.workspace.history import GraphCache
from graphlin.workspace.observation import FileObservation
from graphlin.workspace.seqlock import SeqLock
from graphlin.workspace.sources import ChangedFiles, ClaimSource, SourceUpdate
from graphlin.workspace.state import WorkspaceState
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.listing import Listing
from graphlin.worktree.packs import read_packs
from graphlin.worktree.project import Project


@frozen
class Commit:
    """A revision that is safely stored."""

    revision: int
    patch_json: bytes | None
    """The patch that leads to the revision, or None where history starts again."""


class Writer:
    """Gathers the sources' claims into one patch. One thread at a time may call it, and any may read its `state`."""

    def __init__(
        self,
        project: Project,
        policy: Policy,
        seqlock: SeqLock,
        sources: Collection[ClaimSource],
        view_of: Callable[[WorkspaceState], WorkspaceView],
    ) -> None:
        self._project = project
        self._seqlock = seqlock
        self._sources = sources
        self._view_of = view_of
        self.reconciler: Reconciler | None = None
        self._reset()
        self._packs: Mapping[str, str] | None = None
        self.store = GraphStore(project.state_dir)
        self.graphs = GraphCache(self.store.journal)
        self.cache = ScanCache(project)
        try:
            self.state = WorkspaceState.load(self.store, policy)
            if self.is_behind and self.state.artifacts:
                self.store.forget_files()
                self.state = WorkspaceState.load(self.store, policy)
            # A process may have died between saving a tighter policy and acting on it.
            self.obey(policy)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.store.close()
        self.cache.close()

    @property
    def is_behind(self) -> bool:
        """Whether the stored graph was not built by this version of Graphlin, and so must be built again."""
        return self.state.summary.extractor != EXTRACTOR

    def is_outdated(self, packs: Mapping[str, str]) -> bool:
        """Whether the graph was made by another release, or with other rule packs than these."""
        return self.is_behind or self.state.summary.packs != packs_version(packs)

    @property
    def is_warm(self) -> bool:
        """Whether this process has made its first commit, which has to gather every source's claims."""
        return self.reconciler is not None

    def restamp(self, observations: Sequence[FileObservation]) -> None:
        """Store the new timestamps of files whose content is unchanged, so that the next scan need not read them."""
        known = self.state.artifacts
        self._put_artifacts({seen.path: evolve(known[seen.path], stamp=seen.stamp) for seen in observations})

    def distrust_facts(self) -> None:
        """Forget each file's stored hash and timestamps, so that the next scan parses every file again."""
        self._put_artifacts({path: _distrusted(each) for path, each in self.state.artifacts.items()})

    def commit(
        self,
        observations: Sequence[FileObservation],
        claims: Mapping[SourceId, Claims],
        packs: Mapping[str, str] | None = None,
    ) -> Commit | None:
        """Make the next revision from changed files and any extra `claims`. Without `packs`, the last ones are used."""
        packs = self._packs if packs is None else packs
        if packs is None:
            packs = read_packs(self._project.root, Listing(self._project).config, self.state.policy)
        try:
            commit = self._commit(observations, claims, packs)
            self._packs = packs
            return commit
        except BaseException:
            # The linker, and perhaps the graph, have taken in what the store has not.
            self._reset()
            raise

    def compact(self) -> None:
        summary = self.state.summary
        snapshot_json = lambda: self.graphs.live().snapshot_json()  # noqa: E731
        self.store.journal.compact(self.state.revision, summary.nodes + summary.edges, snapshot_json)

    def obey(self, policy: Policy) -> Commit | None:
        """Adopt new privacy switches, and erase from the store whatever they forbid keeping."""
        self.cache.allow(policy.read_source)
        with self._seqlock.changing():
            self.state = evolve(self.state, policy=policy)
            self.graphs.preview = None if not policy.read_source else self.graphs.preview
            erase_source = self.state.summary.holds_source and not policy.read_source
            erase_texts = not (policy.persist_evidence and policy.read_source) and self.store.texts.size() > 0
            if erase_source or erase_texts:
                self._erase(source=erase_source)
        return Commit(self.state.revision, None) if erase_source else None

    def _erase(self, *, source: bool) -> None:
        delete_set_aside(self._project.state_dir / STORE_FILE)
        with self.store.transaction():
            self.store.texts.clear()
            if source:
                revision = self.state.revision + 1
                self.store.forget_files()
                self.store.journal.restart(revision, to_json(Snapshot(revision, (), ())))
                self.store.put_summary(StoreSummary(generation=self.state.summary.generation))
        if source:
            self._reset()
            self.graphs.forget()
            self.state = WorkspaceState.load(self.store, self.state.policy)
        self.store.scrub()

    def _commit(
        self, observations: Sequence[FileObservation], claims: Mapping[SourceId, Claims], packs: Mapping[str, str]
    ) -> Commit | None:
        generation = self.state.summary.generation + 1
        artifacts = {seen.path: _artifact(seen, generation) for seen in observations}
        coming = self.state.with_files(artifacts, {})
        reconciler, operations, update = self._operations(observations, coming, claims, packs)
        artifacts |= {path: _distrusted(coming.artifacts[path]) for path in update.outdated}
        gaps = {path: found for path, found in update.gaps.items() if found != self.state.gaps.get(path)}
        encoded, count = encode_operations(self.state.revision, operations)
        if not (count or artifacts or gaps or self.is_outdated(packs)):
            return None
        state = self.state.with_files(artifacts, gaps)
        patch_json = encoded if count else None
        entry = RevisionRecord(state.revision + 1, time.time(), count)
        graph = self.graphs.live()
        with self._seqlock.changing():
            try:
                with self.store.transaction():
                    with _applying(graph, patch_json):
                        if patch_json:
                            self.store.journal.append(entry, pack(patch_json))
                        self.store.put_artifacts(artifacts)
                        self.store.put_gaps(gaps)
                        self.store.put_sources(reconciler.take_summaries())
                        self.store.texts.add({seen.path: seen.text for seen in observations if seen.text})
                    summary = StoreSummary(
                        graph.node_count,
                        graph.edge_count,
                        generation,
                        EXTRACTOR,
                        state.policy.read_source,
                        packs_version(packs),
                        _entry_point_counts(graph, patch_json, state.summary),
                    )
                    self.store.put_summary(summary)
            except BaseException:
                self.graphs.forget()
                raise
            self.state = evolve(state, revision=graph.revision, summary=summary)
            previewed, self.graphs.preview = self.graphs.preview, None
        if previewed:
            return Commit(graph.revision, None)  # The patch does not lead on from what listeners have seen.
        return Commit(entry.revision, patch_json) if patch_json else None

    def _operations(
        self,
        observations: Sequence[FileObservation],
        coming: WorkspaceState,
        claims: Mapping[SourceId, Claims],
        packs: Mapping[str, str],
    ) -> tuple[Reconciler, Iterator[Operation], SourceUpdate]:
        facts = {seen.path: seen.facts for seen in observations if seen.facts or seen.outcome is None}
        outcomes = {seen.path: seen.outcome for seen in observations}
        changed = ChangedFiles(None if self.reconciler is None else tuple(outcomes), facts, packs)
        if self.reconciler is None:
            outcomes |= {p: a.outcome for p, a in coming.artifacts.items() if a.outcome is not ReadOutcome.PRESENT}
            self.graphs.load_early()
        updates = [source.update(self._view_of(coming), changed) for source in self._sources]
        self.reconciler = self.reconciler or Reconciler(self.graphs.live(), self.store.sources())
        partial = [path for path, outcome in outcomes.items() if outcome is ReadOutcome.PARTIAL]
        old_damage = {path for path in partial if self._was_damaged_alike(path, facts.get(path))}
        gone = {path: None for path, outcome in outcomes.items() if outcome is None}
        update = SourceUpdate(
            {**{id: each for update in updates for id, each in update.claims.items()}, **claims},
            {path: each for update in updates for path, each in update.gaps.items()} | gone,
            [path for update in updates for path in update.outdated],
        )
        return self.reconciler, self.reconciler.stream(update.claims, outcomes, old_damage), update

    def _was_damaged_alike(self, path: str, new: ParsedFile | None) -> bool:
        old = new and self.cache.outline(self.state.artifacts.get(path))
        return new is None or bool(old and has_same_damage(old, new.outline()))

    def _reset(self) -> None:
        self.reconciler = None
        for source in self._sources:
            source.reset()

    def _put_artifacts(self, artifacts: Mapping[str, Artifact]) -> None:
        if artifacts:
            self.store.put_artifacts(artifacts)
            self.state = self.state.with_files(artifacts, {})


@contextmanager
def _applying(graph: Graph, patch_json: bytes | None) -> Iterator[None]:
    """Apply a patch to the graph in a thread while the block stores it. An invalid patch raises at the block's end."""
    with ThreadPoolExecutor(1) as other_core:
        applied = other_core.submit(graph.apply_json, patch_json) if patch_json else None
        yield
    if applied:
        applied.result()


def _distrusted(artifact: Artifact) -> Artifact:
    return evolve(artifact, version="", stamp=None)


def _entry_point_counts(graph: Graph, patch_json: bytes | None, before: StoreSummary) -> dict[str, int]:
    """Count the entry points of each kind. Only the kinds that the patch names are counted again."""
    counts = {kind.value: before.entry_points.get(kind, 0) for kind in ENTRY_POINT_KINDS}
    for kind in ENTRY_POINT_KINDS:
        if before.extractor != EXTRACTOR or f'"{kind}:'.encode() in (patch_json or b""):
            counts[kind] = len(graph.nodes_of_kind(kind))
    return {kind: count for kind, count in counts.items() if count}


def _artifact(seen: FileObservation, generation: int) -> Artifact | None:
    return None if seen.outcome is None else Artifact(seen.path, seen.version, seen.stamp, generation, seen.outcome)
