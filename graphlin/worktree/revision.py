"""Reads the project's files at a git commit from git's objects. Nothing is checked out and no filter runs."""

import os
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from graphlin.model.errors import UserError
from graphlin.worktree.files import HEAD_BYTES, FileReader, NeverRead
from graphlin.worktree.git import GitFailed, has_repository, run_git
from graphlin.worktree.project import printable

_MAX_SCRIPT_BYTES = 2_000_000
_LINK_MODE = b"120000"
_FETCH_FIRST = "in a partial clone, fetch them first, and otherwise run `git fsck`"
_MERGE_BASE_SUFFIX = "..."
"""The suffix, as in `git diff main...`, that asks for the commit at which HEAD parted from a branch."""


class _Blob(NamedTuple):
    id: bytes
    is_link: bool


class FilesAt(FileReader):
    """Reads files as they were at a git ref. On a branch with no commit yet, `commit` is None and there are none."""

    def __init__(self, root: Path, ref: str) -> None:
        super().__init__(root)
        self._folder = root
        self._sizes: dict[bytes, int] = {}
        self._contents: dict[bytes, bytes] = {}
        self.commit = _resolve(root, ref)
        self._blobs = _list_blobs(self._git("ls-tree", "-rz", self.commit)) if self.commit else {}
        self.paths = self._blobs.keys()

    def preload(self, paths: Iterable[str], limit: int) -> None:
        """Fetch these files from git in one batch, which is far quicker than reading each."""
        sizes = {}
        for line in self._cat("--batch-check", {self._blobs[path].id for path in paths}).splitlines():
            id, *_, size = line.split()
            if not size.isdigit():
                raise GitFailed("it cannot give all the files of that commit", _FETCH_FIRST)
            sizes[id] = int(size)
        output = BytesIO(self._cat("--batch", (id for id, size in sizes.items() if size <= limit)))
        while header := output.readline().split():
            self._contents[header[0]] = output.read(int(header[2]))
            output.readline()
        self._sizes |= sizes

    def stamp(self, path: str) -> None:
        if self._blobs[path].is_link:
            raise NeverRead("symbolic link")

    def version(self, path: str) -> str | None:
        """Give git's hash of a file's content, or None for a link."""
        return None if self._blobs[path].is_link else self._blobs[path].id.decode()

    def read_stamped(self, path: str, limit: int) -> tuple[None, bytes]:
        self.stamp(path)
        if self._blobs[path].id not in self._sizes:
            self.preload([path], limit)
        if self._sizes[self._blobs[path].id] > limit:
            raise NeverRead("too large")
        return None, self._contents[self._blobs[path].id]

    def head(self, path: str) -> bytes:
        with suppress(NeverRead):
            return self.read(path, _MAX_SCRIPT_BYTES)[:HEAD_BYTES]
        return b""

    def _cat(self, option: str, ids: Iterable[bytes]) -> bytes:
        return self._git("cat-file", option, input=b"".join(id + b"\n" for id in ids))

    def _git(self, *arguments: str, input: bytes = b"") -> bytes:
        try:
            return run_git(self._folder, *arguments, input=input) or b""
        except GitFailed as failure:
            raise GitFailed(failure.said, _FETCH_FIRST) from None


def sparse_paths(root: Path) -> set[str]:
    """List the tracked files that a sparse checkout leaves off the disk, and that so do not count as deleted."""
    entries = (run_git(root, "ls-files", "-zt") or b"").split(b"\0")
    return {printable(os.fsdecode(entry[2:])) for entry in entries if entry.startswith(b"S ")}


def committed_file(root: Path, commit: str, path: str) -> bytes:
    """Read one file as it was at a commit. It is empty if there is no such repository, commit or file."""
    blob = run_git(root, "rev-parse", "--verify", "--quiet", f"{commit}:./{path}")
    return (blob and run_git(root, "cat-file", "blob", blob.decode().strip())) or b""


def _resolve(root: Path, ref: str) -> str | None:
    if not has_repository(root):
        raise UserError(f"Git finds no repository at {root} to compare with; run `git init` and commit")
    if ref.endswith(_MERGE_BASE_SUFFIX):
        return _merge_base(root, ref.removesuffix(_MERGE_BASE_SUFFIX))
    is_name = ref.isprintable() and not ref.startswith("-")
    commit = run_git(root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}") if is_name else None
    if commit is not None and commit.strip().isalnum():
        return commit.decode().strip()
    if ref != "HEAD":
        raise UserError(f"Git knows no commit {ref[:200]!r}; name a branch, tag or commit, and fetch it if need be")
    # A damaged branch looks like one with no commit yet, until these fail on it.
    run_git(root, "symbolic-ref", "--quiet", "HEAD")
    run_git(root, "show-ref", "--head", "HEAD")
    return None


def _merge_base(root: Path, ref: str) -> str:
    commit = _resolve(root, ref.rstrip("."))
    if base := commit and run_git(root, "merge-base", commit, "HEAD"):
        return base.decode().strip()
    raise UserError(f"{ref[:200]!r} and HEAD share no commit; in a shallow clone, fetch more history")


def _list_blobs(listing: bytes) -> dict[str, _Blob]:
    blobs = {}
    for entry in filter(None, listing.split(b"\0")):
        facts, _, path = entry.partition(b"\t")
        mode, kind, id = facts.split()
        if kind == b"blob":
            blobs[printable(os.fsdecode(path))] = _Blob(id, mode == _LINK_MODE)
    return blobs
