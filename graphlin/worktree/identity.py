"""Recognises a project wherever it lies, from what the file system knows of it. Nothing is written into it."""

import ctypes
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graphlin.worktree.git import run_git
from graphlin.worktree.project import repository_root

_STATX_BYTES, _STATX_BIRTH_OFFSET, _STATX_BTIME = 256, 80, 0x800
_MAX_POINTER_BYTES = 8192


class Identity(NamedTuple):
    """What tells one project from all others. A rename keeps these ids; a copy, or a new folder, has other ones."""

    folder: str = ""
    """The id of the project's root."""
    git: str = ""
    """The id of the git directory of its worktree, if it has one."""
    subfolder: str = ""
    """The way from the top of that worktree to the root."""

    def is_same(self, other: "Identity") -> bool:
        """Whether both are one project, which may have moved or had `git init` run in it."""
        if self.git and other.git and self.git != other.git:
            return False
        # A checkout may delete a subfolder and make it again.
        is_same_in_git = self.git and (self.git, self.subfolder) == (other.git, other.subfolder)
        return bool(is_same_in_git or (self.folder and self.folder == other.folder))


def identify(root: Path) -> Identity:
    """Give the identity of the project at a path, or an empty one if no folder is there."""
    try:
        # With no birth time, a reused inode elsewhere would pass for a move.
        folder = f"{os.stat(root).st_ino}-{birth_time(root) or root}"
    except OSError:
        return Identity()
    if (top := repository_root(root)) and (git_dir := git_dir_of(top)):
        return Identity(folder, git_dir_id(git_dir), "" if root == top else str(root.relative_to(top)))
    return Identity(folder)


def unless_untracked(identity: Identity, root: Path) -> Identity:
    """Leave git out of the identity of a subfolder in which it tracks nothing, as below a repository of dotfiles."""
    return Identity(identity.folder) if identity.subfolder and not run_git(root, "ls-files", "--", ".") else identity


def git_dir_id(git_dir: Path) -> str:
    """Give the id of a git directory, or "" if there is none."""
    # In a container a folder is born again at its first change, so a file that git writes once gives the time.
    for dated in (git_dir / "commondir", git_dir / "description"):
        with suppress(OSError):
            return f"{os.stat(git_dir).st_ino}-{birth_time(dated) or os.stat(dated).st_mtime_ns}"
    with suppress(OSError):
        return f"{os.stat(git_dir).st_ino}-{birth_time(git_dir) or git_dir}"
    return ""


def common_git_dir(root: Path) -> Path | None:
    """Find the git directory that all worktrees of a project's repository share."""
    top = repository_root(root)
    git_dir = top and git_dir_of(top)
    return git_dir and (_pointer(git_dir / "commondir") or git_dir)


def worktrees_of(common_dir: Path) -> dict[str, Path]:
    """Give the top of each worktree of a repository, as git last knew it, by the id of its git directory."""
    linked = {git_dir_id(file.parent): _pointer(file) for file in common_dir.glob("worktrees/*/gitdir")}
    return {id: dot_git.parent for id, dot_git in {git_dir_id(common_dir): common_dir, **linked}.items() if dot_git}


def birth_time(path: Path) -> int:
    """Give the time at which a file was made, in nanoseconds, or 0 if its file system does not record that."""
    if sys.platform != "linux":
        return max(0, int(getattr(os.stat(path), "st_birthtime", 0) * 1e9))
    statx, status = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_BYTES)
    if statx is None or statx(-1, os.fsencode(path.absolute()), 0, _STATX_BTIME, status) != 0:
        return 0
    seconds, nanoseconds = struct.unpack_from("qI", status, _STATX_BIRTH_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("I", status)[0] & _STATX_BTIME else 0


def git_dir_of(top: Path) -> Path | None:
    """Find the git directory of the worktree whose top folder this is."""
    dot_git = top / ".git"
    git_dir = Path(os.path.realpath(dot_git)) if os.path.isdir(dot_git) else _pointer(dot_git, "gitdir: ")
    if git_dir is None or not os.path.lexists(git_dir / "HEAD"):
        return None
    # A copy of a linked worktree still names the original's git directory, which does not name the copy.
    return git_dir if _pointer(git_dir / "gitdir") in (None, dot_git) else None


def is_linked_to(root: Path, main: Path) -> bool:
    """Whether a folder was made as a worktree of the repository at `main`, even if that has moved since."""
    target, common_dir = _pointer(root / ".git", "gitdir: "), common_git_dir(main)
    is_named_there = common_dir is not None and root in worktrees_of(common_dir).values()
    return target is not None and (target.is_relative_to(main / ".git") or is_named_there)


def _pointer(file: Path, prefix: str = "") -> Path | None:
    """Follow one of git's files that hold a path."""
    with suppress(OSError, ValueError):
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                target = os.fsdecode(opened.read(_MAX_POINTER_BYTES)).removeprefix(prefix).rstrip("\r\n")
            return Path(os.path.realpath(file.parent / target))
    return None
