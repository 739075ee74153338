"""Builds the graph of a git commit, or of a proposed edit, to compare it with the worktree's graph."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import evolve, field, frozen

from graphlin.core.compare.diff import Diff, completed
from graphlin.core.compare.formatting import DiffSide, EditDetector
from graphlin.core.compare.graphs import changes_between
from graphlin.core.declarations import Declared
from graphlin.core.facts.parsed import ParsedFile, file_key
from graphlin.core.graph.graph import Graph
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES, Interest, interest
from graphlin.core.pipeline.trial import MapTrial
from graphlin.model.coverage import FileGaps
from graphlin.packs import load_rules
from graphlin.workspace.observation import FileObservation, glance, study, with_declared
from graphlin.workspace.redaction import masked_text
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.files import HEAD_BYTES, FileReader, Missing, NeverRead
from graphlin.worktree.listing import Listing, git_ignores
from graphlin.worktree.revision import FilesAt, sparse_paths

Packs = Mapping[str, str]


@frozen
class Comparison:
    """Two graphs and what changed between them. They hold only parsed claims, since a commit has no recorded facts."""

    commit: str | None
    before: Graph
    after: Graph
    changes: Diff
    gaps: Mapping[str, FileGaps | None] = field(factory=dict)
    """Those of the files that a proposed edit would change."""

    def whole(self) -> Diff:
        """List the changes together with every node and edge that is unchanged."""
        return completed(self.changes, self.after.snapshot())


def compare_with(view: WorkspaceView, ref: str, packs: Packs | None = None) -> Comparison:
    """Compare the worktree with a git ref. Both are linked with the same packs, which are today's unless given."""
    files = FilesAt(view.project.root, ref)
    trial = trial_of(view, packs)
    now, before = trial.files, committed(view, files, trial)
    before = evolve(before, graph=trial.graph.copy())
    # Going on from the commit, as the live map would, keeps a syntax error from looking like a deletion.
    changed = trial.undo({path: artifact.outcome for path, artifact in view.artifacts.items() if path in now})
    differs = EditDetector(before).judge(present(view, trial.graph))
    return Comparison(
        files.commit, before.graph, trial.graph, changes_between(before.graph, trial.graph, differs, changed)
    )


def committed(view: WorkspaceView, files: FilesAt, trial: MapTrial) -> DiffSide:
    """Build the graph of a commit, by changing the files that differ from it in a copy of the worktree's."""
    paths = _paths_at(view, files)
    differing = [path for path in paths if not _is_the_same(files, path, view.declared(path), trial.files.get(path))]
    if view.policy.read_source:
        files.preload(
            (path for path in differing if interest(path, view.declared(path)) is not Interest.NAME), MAX_FILE_BYTES
        )
    seen = _observe(view, files, differing)
    then = dict.fromkeys(trial.files.keys() - paths) | {each.path: each.facts for each in seen}
    view.cache.add_results(trial.change(then, {}))
    versions = {path: view.artifacts[path].version for path in paths if path in view.artifacts} | {
        each.path: each.version for each in seen
    }
    return DiffSide(trial.graph, versions.get, lambda path: masked_text(files.read(path, MAX_FILE_BYTES)))


def present(view: WorkspaceView, graph: Graph) -> DiffSide:
    artifacts = view.artifacts
    return DiffSide(graph, lambda path: artifacts[path].version if path in artifacts else None, view.masked_text)


def compare_if(view: WorkspaceView, contents: Mapping[str, bytes | None], packs: Packs) -> Comparison:
    """Compare the worktree's graph with what a proposed edit would make it. `contents` has None for a deleted file."""
    root, listing = view.project.root, Listing(view.project)

    def would_belong(path: str) -> bool:
        is_wanted = interest(path, view.declared(path)) is not Interest.NONE and not listing.is_excluded(path)
        return is_wanted and not git_ignores(root, path)

    paths = [path for path in sorted(contents) if path in view.artifacts or would_belong(path)]
    seen, trial = _observe(view, _Proposed(root, contents), paths), trial_of(view, packs)
    before = trial.graph.copy()
    facts, outcomes = {each.path: each.facts for each in seen}, {each.path: each.outcome for each in seen}
    view.cache.add_results(trial.change(facts, outcomes))
    gaps = {path: trial.gaps.get(path, view.state.gaps.get(path)) for path in paths}
    return Comparison(None, before, trial.graph, changes_between(before, trial.graph), gaps)


def graph_with(view: WorkspaceView, packs: Packs) -> Graph:
    """The worktree's graph as it would be with these rule packs."""
    return view.graph if list(packs.items()) == list(view.packs().items()) else trial_of(view, packs).graph


class _Proposed(FileReader):
    """Stands in for the files on disk, and serves the contents of a proposed edit."""

    def __init__(self, root: Path, contents: Mapping[str, bytes | None]) -> None:
        super().__init__(root)
        self._contents = contents

    def stamp(self, path: str) -> None:
        if self._contents[path] is None:
            raise Missing

    def head(self, path: str) -> bytes:
        return (self._contents[path] or b"")[:HEAD_BYTES]

    def read_stamped(self, path: str, limit: int) -> tuple[None, bytes]:
        self.stamp(path)
        if len(content := self._contents[path] or b"") > limit:
            raise NeverRead("too large")
        return None, content


def trial_of(view: WorkspaceView, packs: Packs | None = None) -> MapTrial:
    """Copy the worktree's map, linked with these packs or else with today's."""
    trial = MapTrial(*view.copy_of_map())
    view.cache.add_results(trial.change({}, {}, load_rules(view.packs() if packs is None else packs)))
    return trial


def _observe(view: WorkspaceView, files: FileReader, paths: Iterable[str]) -> list[FileObservation]:
    policy = evolve(view.policy, persist_evidence=False)
    seen = {path: glance(files, path, None, policy, view.declared(path)) for path in paths}
    unknown = dict.fromkeys(path for path in seen if seen[path] is None)
    return [*filter(None, seen.values()), *study(files, unknown, policy, view.cache, view.declared)]


def _paths_at(view: WorkspaceView, files: FilesAt) -> list[str]:
    """List a commit's files that are on the map, or would be if they had not been deleted."""
    listing, sparse = Listing(view.project), sparse_paths(view.project.root)

    def was_deleted(path: str) -> bool:
        return path not in sparse and not listing.is_excluded(path) and not os.path.lexists(view.project.root / path)

    return sorted(
        path
        for path in files.paths
        if path in view.artifacts or (interest(path, view.declared(path)) is not Interest.NONE and was_deleted(path))
    )


def _is_the_same(files: FilesAt, path: str, declared: Declared | None, now: ParsedFile | None) -> bool:
    """Whether a file is surely as it was at a commit."""
    version = files.version(path)
    return now is not None and version is not None and now.key == file_key(path, with_declared(version, declared))
