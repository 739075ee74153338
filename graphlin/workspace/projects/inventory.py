"""Lists what the data folder holds: each repository and worktree, with its path, its size and what was kept."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from attrs import frozen

from graphlin.model.errors import UserError
from graphlin.store.kept import FACTS
from graphlin.workspace.projects.fingerprint import file_names
from graphlin.workspace.projects.pruning import Repositories, kept_counts, whereabouts
from graphlin.workspace.projects.records import RepositoryRecord, WorktreeRecord, stored_repositories
from graphlin.workspace.projects.upgrading import all_worktrees
from graphlin.worktree.project import printable


@frozen
class StoredFolder:
    """One folder of state: a worktree's, or the one that a repository's worktrees share."""

    id: str
    kind: Literal["repository", "worktree"]
    path: str | None
    status: Literal["present", "missing", "unknown"]
    state_dir: str
    bytes: int
    facts: int | None
    """None, like `tasks`, if `kept.db` cannot be read."""
    tasks: int | None
    repository: str | None = None
    files: Sequence[str] = ()
    """Some of the project's files, to know it by where its path was not recorded."""


def inventory(data_dir: Path) -> list[StoredFolder]:
    """List each repository followed by its worktrees, and then the worktrees of no known repository."""
    repositories = stored_repositories(data_dir)
    worktrees = sorted((_worktree(each, repositories) for each in all_worktrees(data_dir)), key=lambda w: w.path or "")
    listed: list[StoredFolder] = []
    for record in sorted(repositories.values(), key=lambda each: each.path):
        its_own = [each for each in worktrees if each.repository == record.id]
        listed += [_repository(record, its_own), *its_own]
    return [*listed, *(each for each in worktrees if each.repository not in repositories)]


def prunable(stored: Sequence[StoredFolder], ids: Sequence[str]) -> list[StoredFolder]:
    """Choose the folders with these ids or, with none, the missing ones. A repository takes its worktrees with it."""
    if unknown := set(ids) - {each.id for each in stored}:
        raise UserError(f"Nothing stored has the id {min(unknown)[:40]!r}; see `graphlin projects`")
    chosen = set(ids) or {each.id for each in stored if each.status == "missing"}
    return [each for each in stored if each.id in chosen or each.repository in chosen]


def _worktree(record: WorktreeRecord, repositories: Repositories) -> StoredFolder:
    root = whereabouts(record, repositories)
    return StoredFolder(
        record.id,
        "worktree",
        printable(root or record.root) or None,
        "present" if root else "missing" if record.root else "unknown",
        *_contents(record.state_dir),
        repository=record.repository or None,
        files=() if record.root else [printable(name) for name in file_names(record.fingerprint)],
    )


def _repository(record: RepositoryRecord, worktrees: Sequence[StoredFolder]) -> StoredFolder:
    path = printable(str(Path(record.path.removesuffix("/.git"), record.identity.subfolder)))
    is_present = record.is_present or any(each.status == "present" for each in worktrees)
    return StoredFolder(
        record.id, "repository", path, "present" if is_present else "missing", *_contents(record.state_dir)
    )


def _contents(state_dir: Path) -> tuple[str, int, int | None, int | None]:
    size = 0
    for file in state_dir.glob("*"):
        with suppress(OSError):
            size += file.lstat().st_size
    with suppress(UserError):
        counts = kept_counts(state_dir)
        return printable(str(state_dir)), size, counts.get(FACTS, 0), counts.get("tasks", 0)
    return printable(str(state_dir)), size, None, None
