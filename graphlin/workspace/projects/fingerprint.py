"""Finds values that a project shares with its copies and clones. A match is a hint, and never proves identity."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from graphlin.worktree.git import git_hint, run_git
from graphlin.worktree.identity import Identity

_MAX_FILES = 12
_COMMIT = "commit "


def fingerprint_of(root: Path, identity: Identity) -> list[str]:
    """Give a project's first commit, which any clone has, and its oldest files' times, which any move keeps."""
    is_in_git = identity.git or os.path.lexists(root / ".git")
    # A clone that git refuses must not pass for an unrelated project, which starts with the default switches.
    has_commits = is_in_git and run_git(root, "rev-parse", "--verify", "--quiet", "HEAD")
    first = git_hint(root, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") if has_commits else b""
    times: dict[str, int] = {}
    for prefix in ("", ".git/"):
        with suppress(OSError), os.scandir(root / prefix) as entries:
            times |= {prefix + entry.name: entry.stat(follow_symlinks=False).st_mtime_ns for entry in entries}
    return [*(_COMMIT + commit for commit in first.decode().split()), *file_times(times.items())]


def file_times(times: Iterable[tuple[str, int]]) -> list[str]:
    """Turn paths and their modification times into values of a fingerprint."""
    # Archives give many unrelated files the same whole second.
    exact = sorted((time, path) for path, time in times if time % 10**9)
    return [f"{time} {path}" for time, path in exact[:_MAX_FILES]]


def file_names(fingerprint: Iterable[str]) -> list[str]:
    return sorted(value.partition(" ")[2] for value in fingerprint if not value.startswith(_COMMIT))


def has_commit(fingerprint: Collection[str]) -> bool:
    return any(value.startswith(_COMMIT) for value in fingerprint)
