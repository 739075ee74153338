"""Lists a repository's worktrees and their branches, from git's own files."""

import os
import time
from contextlib import suppress
from pathlib import Path

from graphlin.worktree.git import git_hint
from graphlin.worktree.identity import common_git_dir, git_dir_of, worktrees_of

_BRANCH_PREFIX = "ref: refs/heads/"


class WorktreeList:
    """The worktrees of the repository at a root, kept current cheaply enough to consult for each event of an agent."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._common_dir: Path | None = None
        self._stamp: object = None
        self._roots: list[Path] = []

    def roots(self, *, afresh: bool = False) -> list[Path]:
        """List them. One that was just added is there at once, and one that has gone may stay for a second."""
        stamp = int(time.monotonic()), self._record_times()
        if afresh or stamp != self._stamp:
            own = self._root
            # It is remembered so that the others can be found once this one has gone. A subfolder has no others.
            self._common_dir = self._common_dir or (git_dir_of(own) and common_git_dir(own))
            found = [*worktree_roots(self._common_dir), *([own] if os.path.isdir(own) else [])]
            self._stamp, self._roots = stamp, list(dict.fromkeys(found))
        return self._roots

    def _record_times(self) -> list[int]:
        with suppress(OSError):
            if self._common_dir:
                with os.scandir(self._common_dir / "worktrees") as records:
                    return [record.stat().st_mtime_ns for record in records]
        return []


def worktree_roots(common_dir: Path | None) -> list[Path]:
    """List the worktrees that share a git directory and still exist, the main checkout first."""
    if common_dir is None:
        return []
    main = common_dir.parent
    # A bare repository has no index, and the folder around it is no checkout.
    tops = [top for top in worktrees_of(common_dir).values() if top != main or os.path.exists(common_dir / "index")]
    # Git's record outlives a deleted worktree, and something else may be at its path by now.
    present = (top for top in tops if git_dir_of(top) and common_git_dir(top) == common_dir)
    return sorted(present, key=lambda top: (top != main, top))


def current_branch(root: Path) -> str | None:
    """Name the branch that a worktree has checked out, or give None if it has none."""
    with suppress(OSError):
        if (git_dir := git_dir_of(root)) and (git_dir / "HEAD").is_file():
            head = os.fsdecode((git_dir / "HEAD").read_bytes()).rstrip()
            if head == f"{_BRANCH_PREFIX}.invalid":  # The repository keeps its references in a reftable.
                return os.fsdecode(git_hint(root, "branch", "--show-current")).rstrip() or None
            return head.removeprefix(_BRANCH_PREFIX) if head.startswith(_BRANCH_PREFIX) else None
    return None
