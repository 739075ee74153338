"""Replaces several files, all or none.

Each file's new content, and a copy of its old, is first written beside it. Renames then do the rest, so an interrupted
swap can be finished or undone by whoever knows its plan.
"""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

from graphlin.model.task import FileChange
from graphlin.worktree.editable import digest, digest_of
from graphlin.worktree.listing import ancestors

Contents = Mapping[str, tuple[bytes | None, bytes | None]]
"""Each file's content before and after, by path. None means that the file does not exist."""


class SwapOutcome(Enum):
    WRITTEN = auto()
    UNDONE = auto()
    TORN = auto()
    """It could be neither finished nor undone without overwriting a later edit."""


@frozen
class SwapPlan:
    """The paths and hashes of files being replaced together, enough to finish or undo that after a crash."""

    id: str
    files: tuple[FileChange, ...]
    new_folders: tuple[str, ...]
    """The folders that have to be created, outermost first."""


class _Rename(NamedTuple):
    """One rename in an all-or-none edit: moving `spare` over `path` changes its hash from `expected` to `wanted`."""

    path: str
    spare: str
    expected: str | None
    wanted: str | None


def plan_swap(root: Path, id: str, contents: Contents) -> SwapPlan:
    files = tuple(FileChange(path, digest(before), digest(after)) for path, (before, after) in contents.items())
    folders = {folder for path in contents for folder in ancestors(path) if not os.path.isdir(root / folder)}
    return SwapPlan(id, files, tuple(sorted(folders)))


class Swap:
    """Replaces several files, all or none. Call `stage`, then `finish` or `undo`, then `tidy`."""

    def __init__(self, root: Path, plan: SwapPlan) -> None:
        self._root = root
        self._plan = plan
        self._forward: list[_Rename] = []
        self._back: list[_Rename] = []
        for number, file in enumerate(plan.files):
            spare = os.path.join(os.path.dirname(file.path), f".graphlin-{plan.id}-{number}")
            self._forward.append(_Rename(file.path, f"{spare}.new", file.before, file.after))
            self._back.append(_Rename(file.path, f"{spare}.old", file.after, file.before))

    def stage(self, contents: Contents) -> None:
        """Write each file's new and old content to temporary files beside it, ready to be renamed into place."""
        for folder in (self._root / name for name in self._plan.new_folders):
            folder.mkdir()
            folder.chmod(folder.parent.stat().st_mode & 0o2775)
        for pair in zip(self._back, self._forward, strict=True):
            for rename, content in zip(pair, contents[pair[0].path], strict=True):
                if content is not None:
                    _write_like(self._root / rename.spare, content, self._root / rename.path)
        self._sync()

    def finish(self) -> bool:
        """Rename the new contents into place. If a file has changed meanwhile this gives False; then call `undo`."""
        return self._rename_all(self._forward)

    def undo(self) -> SwapOutcome:
        written = [back for back, forward in zip(self._back, self._forward, strict=True) if self._is_done(forward)]
        return SwapOutcome.UNDONE if self._rename_all(written) else SwapOutcome.TORN

    def resume(self) -> SwapOutcome:
        """Finish or undo a staged swap that a crash interrupted. A file edited since is never overwritten."""
        pending = [rename for rename in self._forward if not self._is_done(rename)]
        with suppress(OSError):
            if len(pending) < len(self._forward) and self._rename_all(pending):
                return SwapOutcome.WRITTEN
        return self.undo()

    def tidy(self) -> None:
        for rename in (*self._forward, *self._back):
            if os.path.lexists(spare := self._root / rename.spare):
                spare.unlink()
        for folder in reversed(self._plan.new_folders):
            with suppress(OSError):  # It is in use.
                (self._root / folder).rmdir()

    def _is_done(self, rename: _Rename) -> bool:
        found = digest_of(self._root, rename.path)
        if found in (rename.expected, rename.wanted):
            return found == rename.wanted
        return rename.wanted is not None and not os.path.lexists(self._root / rename.spare)

    def _is_possible(self, rename: _Rename) -> bool:
        has_spare = rename.wanted is None or digest_of(self._root, rename.spare) == rename.wanted
        return has_spare and digest_of(self._root, rename.path) == rename.expected

    def _rename_all(self, renames: list[_Rename]) -> bool:
        if not all(map(self._is_possible, renames)):
            return False
        for rename in renames:
            # An editor takes no lock of ours, so the last look comes as late as it can.
            if digest_of(self._root, rename.path) != rename.expected:
                return False
            if rename.wanted is None:
                os.unlink(self._root / rename.path)
            else:
                os.replace(self._root / rename.spare, self._root / rename.path)
        self._sync()
        return True

    def _sync(self) -> None:
        paths = (*self._plan.new_folders, *(file.path for file in self._plan.files))
        for folder in set(map(os.path.dirname, paths)):
            with suppress(OSError):  # Not every file system can.
                descriptor = os.open(self._root / folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


def _write_like(spare: Path, content: bytes, original: Path) -> None:
    """Write a new file with the owner and mode of the one that it will replace, or else of its folder."""
    with open(spare, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        exists = original.exists()
        model, own = (original if exists else spare.parent).stat(), spare.stat()
        if (exists or own.st_uid == 0) and (model.st_uid, model.st_gid) != (own.st_uid, own.st_gid):
            os.chown(spare, model.st_uid, model.st_gid)
        if exists:
            shutil.copystat(original, spare)
            os.utime(spare)
        else:
            spare.chmod(model.st_mode & 0o664)
        os.fsync(file.fileno())
