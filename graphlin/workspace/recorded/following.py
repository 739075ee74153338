"""Notices when code that a fact or a pin names has moved, and stores the move for all the repository's worktrees."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from attrs import astuple

from graphlin.core.link.nodes import definition_nodes, folder_node, is_module, module_node
from graphlin.core.pipeline.extraction import MAX_FILE_BYTES
from graphlin.core.recorded.moves import (
    MovedIds,
    NewIds,
    NodeMove,
    Outline,
    RecentChanges,
    ids_along,
    moves_between,
    outline,
    path_of,
    renamed_by_upgrade,
)
from graphlin.model.errors import UserError
from graphlin.model.graph import DEFINITION_KINDS, Node
from graphlin.model.ids import NodeId
from graphlin.model.policy import Policy
from graphlin.model.recorded import Fact, anchors_of, references_of
from graphlin.workspace.extractor import EXTRACTOR
from graphlin.workspace.observation import study
from graphlin.workspace.positions import pinned_nodes
from graphlin.workspace.recorded import AWAITED, MOVES
from graphlin.workspace.recorded.pins import carry_positions
from graphlin.workspace.recorded.tracker import is_unscanned
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.git import git_hint
from graphlin.worktree.listing import ancestors
from graphlin.worktree.revision import FilesAt

_MAX_FILES_IN_A_SAVE = 64
"""A larger change, such as a first scan, is not taken for half of a move."""
_MAX_HISTORY_SEARCHES = 20
_SAMPLED_FILES = 50
"""How many files of a vanished folder are parsed to find out where it went."""
_MAX_NAMESAKES = 20


def moved_ids(view: WorkspaceView) -> MovedIds:
    return MovedIds((NodeMove(*document) for document in view.kept.all(MOVES).values()), view.graph)


class MoveFollower:
    """Compares changed files' nodes before and after each commit. For a move that it did not see, it asks git."""

    def __init__(self) -> None:
        self.changed: set[str] = set()
        self._before: Outline = {}
        self._recent = RecentChanges()
        self._outdated_at: float | None = None
        """When the graph was last changed by another release, until the first look after an upgrade."""

    def before_commit(self, view: WorkspaceView, paths: Collection[str]) -> None:
        if view.state.summary.extractor != EXTRACTOR:
            self._outdated_at = max((entry.at for entry in view.store.journal.entries()), default=time.time())
        if view.graph.node_count:
            self._before = outline(view.graph, set(paths) - self.changed) | self._before
            self.changed.update(paths)

    def follow(self, view: WorkspaceView, facts: Collection[Fact], searched: Collection[str]) -> list[NodeId]:
        """Store the moves that concern these facts, or pins. Give the nodes that are lost, to pass as `searched`."""
        graph, before, paths = view.graph, self._before, self.changed
        after = outline(graph, paths)
        self._before, self.changed = {}, set()
        if before.keys() != after.keys() and len(paths) <= _MAX_FILES_IN_A_SAVE:
            self._recent.add(before, after)
        pinned = pinned_nodes(view.kept)
        named = pinned.union(NodeId(id) for fact in facts for id in references_of(fact))
        renamed = self._follow_upgrade(view, named, before, paths)
        before = {id: node for id, node in before.items() if id not in renamed}
        ids = moved_ids(view)
        absent = {id for id in named if path_of(id) and not graph.node(ids.now(id))}

        def lost_despite(moves: NewIds) -> set[NodeId]:
            return {each for known in map(ids.known, absent) if moves.keys().isdisjoint(known) for each in known}

        moves, late = moves_between(before, after), NewIds()
        if lost_despite(moves) and before.keys() != after.keys():
            late = self._recent.moves()
        lost = lost_despite(moves | late)
        if lost and (lost.difference(searched) or after.keys() - before.keys()):
            late |= _moves_in_git(view, lost, lost.difference(searched))
        # These look further back, so some were followed long ago, or have been undone.
        moves = {old: new for old, new in late.items() if not graph.node(ids.now(old)) and graph.node(new)} | moves

        cited = {place.path for fact in facts for anchor in anchors_of(fact) for place in anchor.places}
        holders = (id for path in cited.union(map(path_of, absent)) for id in ids_along(path))
        wanted = {each for id in named.union(holders) for each in ids.known(id)} if moves else set()
        news = [NodeMove(old, new, time.time()) for old, new in moves.items() if old in wanted and ids.now(old) != new]
        if news:
            view.kept.write((MOVES, f"{move.old}\n{move.new}", astuple(move)) for move in news)
        carry_positions(
            view, moves | renamed, {id: now for id in pinned if (now := ids.now(id)) != id and graph.node(now)}
        )
        return sorted(lost_despite(moves))

    def _follow_upgrade(self, view: WorkspaceView, named: set[NodeId], before: Outline, changed: set[str]) -> NewIds:
        """Store the new ids of named definitions that an earlier release knew by others, and give them."""
        outdated_at, self._outdated_at = self._outdated_at, None
        awaited = view.kept.get(*AWAITED)
        if outdated_at is None and awaited is not None:
            sought = {id for id in awaited if path_of(id) in changed}
        else:
            sought = {id for id in named if "#" in id and path_of(id)}
        before = before if outdated_at else {}
        absent, moves = [id for id in sought if not view.graph.node(id)], NewIds()
        for path, parsed in view.parsed({path_of(id) for id in sought} & view.artifacts.keys())[0].items():
            own = {id: node for id, node in before.items() if node.path == path and node.kind in DEFINITION_KINDS}
            if parsed:
                moves |= renamed_by_upgrade(parsed.facts(), own, (id for id in absent if path_of(id) == path))
        # An old id may be another function's now, so the time decides which of the two a fact means.
        news = [NodeMove(old, new, outdated_at or 0) for old, new in moves.items() if old in sought]
        documents = [(MOVES, f"{move.old}\n{move.new}", astuple(move)) for move in news]
        still = sorted({*(awaited or ()), *(id for id in absent if "<lambda" in id and id not in before)} - {*moves})
        if documents or still != awaited:
            view.kept.write([*documents, (*AWAITED, still)])
        return moves


def _moves_in_git(view: WorkspaceView, lost: set[NodeId], unsearched: set[NodeId]) -> NewIds:
    """Compare the worktree with commits that had the lost nodes: HEAD, then the last to touch an `unsearched` one."""
    pending, moves = set(lost), NewIds()

    def commits() -> Iterator[str]:
        yield "HEAD"
        paths = (path_of(id) for id in sorted(unsearched) if id in pending)
        for path in islice(_once_each(paths), _MAX_HISTORY_SEARCHES):
            if last := git_hint(view.project.root, "--literal-pathspecs", "rev-list", "-1", "--all", "--", path):
                yield from (f"{last.decode().strip()}{suffix}" for suffix in ("", "^"))

    for commit in _once_each(commits()):
        # There may be no repository, or a shallow one.
        with suppress(UserError):
            before, after = _outlines_since(view, FilesAt(view.project.root, commit), pending)
            moves = moves_between(before, after) | moves
            pending -= before.keys()
        if not pending:
            break
    return moves


def _outlines_since(view: WorkspaceView, files: FilesAt, lost: Collection[NodeId]) -> tuple[Outline, Outline]:
    """Outline, at a commit and now, just the files that lost nodes may have left or entered. `diff` would link all."""
    paths = {path_of(id) for id in lost}
    folders = {folder for path in paths for folder in (path, *ancestors(path))}
    vanished = sorted(path for path in files.paths - view.artifacts.keys() if not is_unscanned(view, path))
    left = {path for path in paths if path in files.paths}
    for folder in folders:
        left.update(islice((path for path in vanished if path.startswith(f"{folder}/")), _SAMPLED_FILES))
    before = _outline_at(view, files, left)
    if before.keys().isdisjoint(lost):
        return {}, {}
    names = {before[id].name for id in lost if id in before and before[id].kind in DEFINITION_KINDS}
    found = (node for name in names for node in view.graph.search(name, _MAX_NAMESAKES) if node.name == name)
    entered = {node.path for node in found if node.path and node.path in files.paths} - left
    before |= _outline_at(view, files, entered)
    existed = {folder for path in files.paths for folder in ancestors(path)}
    after = outline(view.graph, left | entered | (view.artifacts.keys() - files.paths))
    return before | {id: node for id, node in after.items() if node.path in existed}, after


def _outline_at(view: WorkspaceView, files: FilesAt, paths: Collection[str]) -> Outline:
    files.preload(paths, MAX_FILE_BYTES)
    nodes: list[Node] = []
    for seen in study(files, dict.fromkeys(sorted(paths)), Policy(), view.cache, view.declared):
        if seen.facts and is_module(file := seen.facts.facts()):
            nodes += (
                *map(folder_node, ancestors(seen.path)),
                module_node(file, (), file.kind),
                *definition_nodes(file),
            )
    return {node.id: node for node in nodes}


def _once_each(items: Iterable[str]) -> Iterator[str]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item
