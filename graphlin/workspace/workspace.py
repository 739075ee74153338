"""The workspace, through which every question, action and refresh reaches a project's map."""

import logging
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, TypeVar, cast

from attrs import asdict, evolve, field, frozen

from graphlin.core.answers.status import ScanProgress
from graphlin.core.graph.reconciler import Reconciler
from graphlin.model.errors import UserError
from graphlin.model.graph import Claims, Evidence
from graphlin.model.ids import SourceId
from graphlin.model.policy import Policy
from graphlin.store.database import StoreDamaged, set_aside
from graphlin.store.folder import PATCH_FILE, STORE_FILE
from graphlin.store.kept import DocumentStore
from graphlin.store.policy import load_policy, update_policy
from graphlin.workspace.memory import RECURSION_LIMIT, collector_paused
from graphlin.workspace.positions import keep_positions, kept_positions
from graphlin.workspace.projects.checking import ensure_registered
from graphlin.workspace.projects.records import FolderGone, has_gone
from graphlin.workspace.seqlock import SeqLock
from graphlin.workspace.sources import ClaimSource
from graphlin.workspace.sources.parsed import ParsedSource
from graphlin.workspace.sources.table import SOURCES
from graphlin.workspace.state import WorkspaceState
from graphlin.workspace.survey import Batch, Reporter, changes_declarations, survey
from graphlin.workspace.view import WorkspaceView
from graphlin.workspace.writer import Commit, Writer
from graphlin.worktree.listing import Listing, shapes_listing
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from graphlin.core.pipeline.linker import Linker

T = TypeVar("T")
S = TypeVar("S", bound=ClaimSource)

MANY_PATHS = 64
"""The number of paths beyond which looking at the whole project costs no more than looking at each."""
MIN_PREVIEWED_FILES = 300

_log = logging.getLogger(__name__)


@frozen
class Refreshed:
    """The files that one refresh found changed, and the revision that they made, if they changed the graph."""

    paths: tuple[str, ...] = ()
    revision: int | None = None
    is_first_reading: bool = field(default=False, eq=False)
    """Whether no file had been read before, as when `read_source` was off. These paths are then not edits."""


class _Superseded(Exception):
    """Ends a scan because the privacy switches changed while it ran."""


class Workspace:
    """A project's map, for the process that holds its lock. Every method may be called from any thread."""

    def __init__(self, project: Project, on_commit: Callable[[Commit], None] | None = None) -> None:
        """Open the stores. `on_commit` is called for each revision in order, in the thread that wrote it."""
        sys.setrecursionlimit(RECURSION_LIMIT)
        self.project = project
        self._on_commit = on_commit or (lambda commit: None)
        self._is_watched = on_commit is not None
        self._writing = RLock()
        self._seqlock = SeqLock(self._writing)
        if not project.stored_as and project.repository_dir == project.state_dir:
            ensure_registered(project, holds_lock=True)
        self._repository_dir = project.repository_dir
        self._kept = DocumentStore(project.state_dir, self._repository_dir)
        self._listing: Listing | None = None
        # A stored project is also opened only to obey its switches, when its files may be elsewhere.
        if not project.stored_as and (project.state_dir / PATCH_FILE).exists():
            from graphlin.workspace.tasks.atomic_write import recover  # Takes 10 ms to import, and crashes are rare.

            recover(project, self._kept)
        policy = load_policy(self._repository_dir)
        self._sources = {kind: kind(project, policy) for kind in SOURCES}
        try:
            self._writer = self._open(policy)
        except StoreDamaged as damage:
            self._writer = self._open_afresh(policy, damage)
        if policy.persist_evidence and policy.read_source and not self._writer.store.texts.size():
            # It was turned on in another worktree.
            self._writer.distrust_facts()

    @property
    def state(self) -> WorkspaceState:
        return self._writer.state

    def listing(self) -> Listing:
        if self._listing is None:
            self._listing = Listing(self.project)
        return self._listing

    def refresh(self, paths: Collection[str] | None = None, report: Reporter = lambda progress: None) -> Refreshed:
        """Bring the graph up to date with what is at or below these paths; with None, with the whole project."""
        if paths is not None and (len(paths) > MANY_PATHS or any(map(shapes_listing, paths))):
            paths = None
        if paths is None:
            self.obey_policy()
        with collector_paused(when=not self.state.artifacts):
            while True:
                if self.follow_policy():
                    paths = None
                with suppress(_Superseded):
                    if refreshed := self.with_repair(partial(self._try_refresh, paths, report)):
                        for source in self._sources.values():
                            source.after_refresh(self, paths)
                        return refreshed
                paths = None

    def prepare(self, paths: Collection[str] | None, report: Reporter = lambda progress: None) -> Batch:
        state = self.state

        def report_or_give_up(progress: ScanProgress) -> None:
            if load_policy(self._repository_dir) != state.policy:
                raise _Superseded
            report(progress)

        if paths is None or changes_declarations(self.project.root, self.listing(), state, paths):
            paths, self._listing = None, Listing(self.project)
        return survey(
            self.project.root, self.listing(), state, self._writer.cache, paths, report_or_give_up, self._preview
        )

    def _preview(self, paths: Collection[str], packs: Mapping[str, str]) -> None:
        """Give those who watch a long first scan something to look at."""
        if self._is_watched and self.state.revision == 0 and len(paths) >= MIN_PREVIEWED_FILES:
            from graphlin.workspace.preview import preview  # Takes 130 ms to import, with the linker.

            view = self._view(self.state)
            graph = preview(view, paths, packs)
            with self._writing:
                if view.policy == self.state.policy and self.state.revision == 0:
                    self._writer.graphs.preview = graph
                    self._on_commit(Commit(0, None))

    def commit(self, batch: Batch, report: Reporter = lambda progress: None) -> Refreshed | None:
        """Put a scan's changed files on the map. Give None instead if they or the privacy switches changed since."""
        if has_gone(self.project):
            raise FolderGone(self.project)
        self.follow_policy()
        if not batch.observations and not self._writer.is_outdated(batch.packs) and batch.policy == self.state.policy:
            return Refreshed()
        with self._writing:
            writer, state, commit = self._writer, self.state, None
            if batch.policy != state.policy or not _holds(batch.generations, state):
                return None
            changes = [seen for seen in batch.observations if seen.alters(state.artifacts.get(seen.path))]
            touched = [seen for seen in batch.observations if not seen.alters(state.artifacts.get(seen.path))]
            if changes or writer.is_outdated(batch.packs):
                is_large = len(changes) > MANY_PATHS or not writer.is_warm or writer.is_outdated(batch.packs)
                if is_large:
                    report(ScanProgress("linking", len(changes), len(changes)))
                with collector_paused(when=is_large):
                    self._announce(commit := writer.commit(changes, {}, batch.packs))
            writer.restamp(touched)
        paths = tuple(seen.path for seen in changes)
        return Refreshed(paths, commit.revision if commit else None, not state.summary.holds_source)

    def warm(self) -> None:
        """Gather every source's claims now, so that the next edit need not."""
        with self._writing:
            if not self._writer.is_warm:
                with collector_paused():
                    self.with_repair(lambda: self._announce(self._writer.commit((), {})))

    def read(self, look: Callable[[WorkspaceView], T]) -> T:
        """Run `look`, a function that reads the map, on one consistent revision. It reruns if a commit overlaps."""
        return self.with_repair(lambda: self._seqlock.steady(lambda: look(self._view(self.state))))

    def write(self, work: Callable[[], T]) -> T:
        """Run `work` while no other thread may write."""
        with self._writing:
            return self.with_repair(work)

    def with_repair(self, work: Callable[[], T]) -> T:
        """Run `work`. If the store turns out to be damaged, build a new one and run it again."""
        writer = self._writer
        try:
            return work()
        except StoreDamaged as damage:
            with self._writing:
                if self._writer is writer:
                    with self._seqlock.changing():
                        writer.close()
                        self._writer = self._open_afresh(writer.state.policy, damage)
                    self._on_commit(Commit(0, None))
                    self.commit(self.prepare(None))
        try:
            return work()
        except StoreDamaged as damage:
            raise UserError(f"A new store is damaged too ({damage}); check the disk that holds it") from None

    def source(self, kind: type[S]) -> S:
        return cast(S, self._sources[kind])

    def close(self) -> None:
        with self._writing:
            for source in self._sources.values():
                source.close()
            self._writer.close()
            self._kept.close()

    def set_claims(self, claims: Mapping[SourceId, Claims], based_on: Mapping[str, int]) -> bool:
        """Commit claims made outside a scan, such as the classifier's. Give False if a `based_on` file has changed."""
        with self._writing:
            if not _holds(based_on, self.state):
                return False
            self._announce(self._writer.commit((), claims))
        return True

    def set_policy(self, policy: Policy) -> None:
        """Store the switches that differ from this workspace's, for the whole repository, and obey them here."""
        with self._writing:
            changes = dict(asdict(policy).items() - asdict(self.state.policy).items())
            update_policy(self._repository_dir, lambda stored: evolve(stored, **changes))
            self.follow_policy()

    def follow_policy(self) -> bool:
        """Take up the stored switches, which any worktree's process may set. Give whether they had changed."""
        if load_policy(self._repository_dir) == self.state.policy:
            return False
        with self._writing:
            policy = load_policy(self._repository_dir)
            if policy.persist_evidence and not self.state.policy.persist_evidence:
                self._writer.distrust_facts()
            self._announce(self._writer.obey(policy))
            if not policy.read_source:
                from graphlin.workspace.viewing import forget_commit  # Takes 160 ms to import.

                forget_commit()
            self.obey_policy()
        return True

    def obey_policy(self) -> None:
        """Erase what the switches forbid outside the graph's own store, which the writer sees to."""
        if not (policy := self.state.policy).read_source:
            with suppress(UserError):
                keep_positions(self._kept, kept_positions(self._kept), policy)
        for source in self._sources.values():
            source.obey_policy(self)

    def _try_refresh(self, paths: Collection[str] | None, report: Reporter) -> Refreshed | None:
        return self.commit(self.prepare(paths, report), report)

    def _announce(self, commit: Commit | None) -> None:
        if commit:
            self._on_commit(commit)
            self._writer.compact()

    def _view(self, state: WorkspaceState) -> WorkspaceView:
        stores = self._writer.store, self._writer.cache, self._kept, self._writer.graphs
        return WorkspaceView(self.project, state, *stores, self.listing, self._secret_lines, self._copy_of_map)

    def _copy_of_map(self) -> tuple["Linker", Reconciler]:
        if self._writer.is_behind:
            raise UserError("The first scan has not ended, so there is nothing to compare yet; wait for it")
        with self._writing:
            self.warm()
            linker, reconciler = self.source(ParsedSource).linker, self._writer.reconciler
            assert linker and reconciler
            return linker.copy(), reconciler.copy()

    def _secret_lines(self, path: str) -> list[Evidence]:
        return [lines for source in self._sources.values() for lines in source.secret_lines(path)]

    def _open(self, policy: Policy) -> Writer:
        return Writer(self.project, policy, self._seqlock, self._sources.values(), self._view)

    def _open_afresh(self, policy: Policy, damage: StoreDamaged) -> Writer:
        aside = set_aside(self.project.state_dir / STORE_FILE)
        _log.warning("The store is damaged (%s). It is set aside as %s, and the map is built again.", damage, aside)
        return self._open(policy)


def _holds(generations: Mapping[str, int], state: WorkspaceState) -> bool:
    return all(state.generation(path) == generation for path, generation in generations.items())
