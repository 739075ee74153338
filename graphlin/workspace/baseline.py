"""Builds the graph of a git commit, or of a proposed edit, to compare it with the worktree's graph."""

import os
from collections.abc import Mapping
from pathlib import Path

from attrs import evolve, frozen

from graphlin.core.compare.diff import Diff, diff
from graphlin.core.compare.formatting import DiffSide, EditDetector
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reconciler import Reconciler
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES, Interest, interest
from graphlin.core.pipeline.linker import Linker
from graphlin.model.artifact import ReadOutcome
from graphlin.model.patch import Patch
from graphlin.packs import load_rules
from graphlin.workspace.memory import collector_paused
from graphlin.workspace.observation import FileObservation, glance, redacted_text, study
from graphlin.workspace.pool import parallel_map
from graphlin.workspace.sources.parsed import decoding_facts, is_damaged_alike
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.files import FileReader, Missing, NeverRead
from graphlin.worktree.git import run_git
from graphlin.worktree.listing import Listing
from graphlin.worktree.revision import FilesAt, sparse_paths

Packs = Mapping[str, str]


@frozen
class Comparison:
    """Two graphs and their difference. They hold only parsed claims, since a commit has no recorded facts."""

    commit: str | None
    before: Graph
    after: Graph
    changes: Diff


def compare_with(view: WorkspaceView, ref: str, packs: Packs | None = None) -> Comparison:
    """Compare the worktree with a git ref. Both are linked with the same packs, which are today's unless given."""
    files = FilesAt(view.project.root, ref)
    with collector_paused():
        before, after = committed(view, files, packs)
        differs = EditDetector(before).judge(present(view, after))
        return Comparison(files.commit, before.graph, after, diff(before.graph.snapshot(), after.snapshot(), differs))


def committed(view: WorkspaceView, files: FilesAt, packs: Packs | None = None) -> tuple[DiffSide, Graph]:
    """Build the graph of a commit, and beside it the graph of the worktree's files."""
    now, observations = view.store.facts(), _observations_at(view, files)
    then = {seen.path: seen.facts or now[seen.path] for seen in observations}
    changed = [path for path in sorted(then.keys() | now.keys()) if then.get(path) != now.get(path)]
    outcomes = {path: view.artifacts[path].outcome if path in now else None for path in changed}
    before, after = _graphs(view, then, now, outcomes, packs)
    versions = {seen.path: seen.version for seen in observations}
    return DiffSide(before, versions.get, lambda path: redacted_text(files.read(path, MAX_FILE_BYTES))), after


def present(view: WorkspaceView, graph: Graph) -> DiffSide:
    artifacts = view.artifacts
    return DiffSide(graph, lambda path: artifacts[path].version if path in artifacts else None, view.text)


def compare_if(view: WorkspaceView, contents: Mapping[str, bytes | None], packs: Packs) -> Comparison:
    """Compare the worktree's graph with what a proposed edit would make it. `contents` has None for a deleted file."""
    root, listing = view.project.root, Listing(view.project)
    files, policy = _Proposed(root, contents), evolve(view.policy, persist_evidence=False)

    def would_belong(path: str) -> bool:
        is_wanted = interest(path) is not Interest.NONE and not listing.is_excluded(path)
        return is_wanted and run_git(root, "check-ignore", "-q", "--", f"./{path}") is None

    paths = [path for path in sorted(contents) if path in view.artifacts or would_belong(path)]
    seen = [glance(files, path, None, policy) or study(files, path, None, policy) for path in paths]
    with collector_paused():
        facts, outcomes = {each.path: each.facts for each in seen}, {each.path: each.outcome for each in seen}
        before, after = _graphs(view, view.store.facts(), facts, outcomes, packs)
        return Comparison(None, before, after, diff(before.snapshot(), after.snapshot()))


def graph_with(view: WorkspaceView, packs: Packs) -> Graph:
    """The worktree's graph as it would be with these rule packs."""
    return view.graph if list(packs.items()) == list(view.packs().items()) else compare_if(view, {}, packs).after


class _Proposed(FileReader):
    """Stands in for the files on disk, and serves the contents of a proposed edit."""

    def __init__(self, root: Path, contents: Mapping[str, bytes | None]) -> None:
        super().__init__(root)
        self._contents = contents

    def stamp(self, path: str) -> None:
        if self._contents[path] is None:
            raise Missing

    def read(self, path: str, limit: int) -> bytes:
        if len(content := self._contents[path] or b"") > limit:
            raise NeverRead("too large")
        return content


def _graphs(
    view: WorkspaceView,
    then: Mapping[str, bytes],
    now: Mapping[str, bytes | None],
    outcomes: Mapping[str, ReadOutcome | None],
    packs: Packs | None,
) -> tuple[Graph, Graph]:
    """Build the graphs before and after a change, from all files' old facts (`then`) and the changed ones (`now`)."""
    graph = Graph()
    rules = load_rules(view.packs() if packs is None else packs)
    linker, reconciler = Linker(view.project.name, rules, parallel_map), Reconciler(graph)

    def advance(facts: Mapping[str, bytes | None], outcomes: Mapping[str, ReadOutcome | None]) -> None:
        with decoding_facts():
            linked = linker.update(facts)
        old_damage = [path for path in outcomes if is_damaged_alike(then.get(path), facts[path])]
        graph.apply(Patch(graph.revision, reconciler.update(linked.claims, outcomes, old_damage)))

    advance(then, {})
    before = Graph.load(graph.snapshot_json())
    # Going on from the first, as the live map would, keeps a syntax error from looking like a deletion.
    advance({path: now.get(path) for path in outcomes}, outcomes)
    return before, graph


def _observations_at(view: WorkspaceView, files: FilesAt) -> list[FileObservation]:
    listing, sparse = Listing(view.project), sparse_paths(view.project.root)

    def was_deleted(path: str) -> bool:
        return path not in sparse and not listing.is_excluded(path) and not os.path.lexists(view.project.root / path)

    known, policy = view.artifacts, evolve(view.policy, persist_evidence=False)
    paths = sorted(
        path for path in files.paths if path in known or (interest(path) is not Interest.NONE and was_deleted(path))
    )
    if policy.read_source:
        files.preload((path for path in paths if interest(path) is Interest.CONTENT), MAX_FILE_BYTES)
    return [glance(files, path, known.get(path), policy) or study(files, path, None, policy) for path in paths]
