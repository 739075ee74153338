"""Finds the stored projects that have gone, and removes their state: what was kept only if the user asks."""

import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.cache import CACHE_FILE
from graphlin.store.kept import KEPT_FILE, DocumentStore
from graphlin.store.policy import POLICY_FILE, load_policy
from graphlin.workspace.projects.records import (
    RepositoryRecord,
    WorktreeRecord,
    changing_records,
    require_lock,
    save,
    stored_repositories,
    stored_worktrees,
)
from graphlin.workspace.projects.upgrading import all_worktrees, upgrade_idle_folders
from graphlin.workspace.recorded import AWAITED, PROJECTED
from graphlin.worktree.identity import worktrees_of
from graphlin.worktree.project import WORKTREE_FILE, WORKTREES

GRACE_DAYS = 30
"""How long the history of a missing worktree is stored, since it may have moved or be on an unmounted disk."""

_REBUILDABLE = ("graph.db*", "activity.db*", "classified.db*", "daemon.log*")

Repositories = Mapping[str, RepositoryRecord]


def whereabouts(record: WorktreeRecord, repositories: Repositories) -> str | None:
    """Give the path of a stored worktree: where it was last seen or where git has moved it. None if it is missing."""
    if record.is_at(record.root):
        return record.root
    top = _known_to_git(record, repositories).get(record.identity.git)
    return str(top / record.identity.subfolder) if top and record.is_at(top / record.identity.subfolder) else None


def sweep(data_dir: Path) -> None:
    """Upgrade idle folders, and delete what is of no more use to projects that have gone. Nothing kept is touched."""
    with changing_records(data_dir):
        upgrade_idle_folders(data_dir)
        repositories = stored_repositories(data_dir)
        for record in stored_worktrees(data_dir):
            with suppress(UserError, OSError):
                _sweep_worktree(record, repositories)
        for folder in data_dir.glob(f"{WORKTREES}/*"):
            with suppress(UserError, OSError):
                if os.listdir(folder) == ["lock"]:
                    with require_lock(WorktreeRecord(folder, "").project):
                        shutil.rmtree(folder)
        worktrees = stored_worktrees(data_dir)
        for repository in repositories.values():
            with suppress(UserError, OSError):
                _sweep_repository(repository, [each for each in worktrees if each.repository == repository.id])


def remove(data_dir: Path, ids: Collection[str]) -> None:
    """Delete all the state of these worktrees, and of these repositories unless another worktree has come to one."""
    with changing_records(data_dir):
        for record in all_worktrees(data_dir):
            if record.id in ids:
                with require_lock(record.project):
                    _remove_folder(record.state_dir)
        in_use = {record.repository for record in stored_worktrees(data_dir)}
        for repository in stored_repositories(data_dir).values():
            if repository.id in ids and repository.id not in in_use:
                shutil.rmtree(repository.state_dir)


def drop_merged_repository(repository: RepositoryRecord) -> None:
    """Delete a repository's folder, whose content another now has, unless something may still use it."""
    has_worktree = any(each.repository == repository.id for each in stored_worktrees(repository.state_dir.parents[1]))
    if not has_worktree and not (repository.identity.git and repository.is_present):
        shutil.rmtree(repository.state_dir)


def kept_counts(state_dir: Path) -> dict[str, int]:
    """Count what a folder holds that no scan can rebuild, by collection."""
    with closing(DocumentStore(state_dir)) as kept:
        return {name: count for name, count in kept.counts().items() if name not in (PROJECTED[0], AWAITED[0])}


def _sweep_worktree(record: WorktreeRecord, repositories: Repositories) -> None:
    if not record.root:
        return
    missing_since = 0 if whereabouts(record, repositories) else record.missing_since or time.time()
    if missing_since != record.missing_since:
        save(record._replace(missing_since=missing_since))
    in_git = _known_to_git(record, repositories)
    is_removed = in_git and record.identity.git and record.identity.git not in in_git
    if missing_since and (is_removed or time.time() - missing_since > GRACE_DAYS * 86_400):
        with require_lock(record.project):
            _delete(record.state_dir, _REBUILDABLE)
            if record.repository and not kept_counts(record.state_dir):
                _remove_folder(record.state_dir)


def _sweep_repository(repository: RepositoryRecord, worktrees: Collection[WorktreeRecord]) -> None:
    if repository.is_present or any(not each.missing_since for each in worktrees):
        return
    # If the folder above has gone too, a disk may be unmounted for a moment.
    if all(os.path.isdir(Path(each.root).parent) or not _has_graph(each) for each in worktrees):
        with suppress(UserError):
            for each in worktrees:
                require_lock(each.project).close()
            _delete(repository.state_dir, [f"{CACHE_FILE}*"])
    if not worktrees and not kept_counts(repository.state_dir) and load_policy(repository.state_dir) == Policy():
        shutil.rmtree(repository.state_dir)


def _has_graph(record: WorktreeRecord) -> bool:
    return any(record.state_dir.glob(_REBUILDABLE[0]))


def _known_to_git(record: WorktreeRecord, repositories: Repositories) -> dict[str, Path]:
    """Give the worktrees of a stored worktree's repository, or none if that has gone too."""
    repository = repositories.get(record.repository)
    return (
        worktrees_of(Path(repository.path)) if repository and repository.identity.git and repository.is_present else {}
    )


def _delete(folder: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        # A database's log goes before it, so that a new database never meets an old log.
        for file in sorted(folder.glob(pattern), reverse=True):
            file.unlink()


def _remove_folder(state_dir: Path) -> None:
    # Without its record, a folder that still held data would pass for one of format 1.
    _delete(state_dir, [*_REBUILDABLE, f"{KEPT_FILE}*", POLICY_FILE, WORKTREE_FILE])
    shutil.rmtree(state_dir)
