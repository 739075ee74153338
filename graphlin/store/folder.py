"""Locks a project's state folder and writes small files into it, atomically and private to the user."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from graphlin.model.errors import UserError

STORE_FILE = "graph.db"
CLASSIFIED_FILE = "classified.db"
"""The classifier's database. It exists while `send_source` is on, or if a process died turning that off."""
PATCH_FILE = "patch.json"
"""The plan of a task's patch. It exists while the patch is being written, or if a process died doing that."""


def try_lock(state_dir: Path) -> BinaryIO | None:
    """Take the project's lock, which lasts until the returned file is closed. None means that another holds it."""
    make_folder(state_dir)
    try:
        file = open(state_dir / "lock", "ab", opener=open_private)  # noqa: SIM115
    except OSError as error:
        raise unwritable(state_dir, error.strerror) from None
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Its last holder may have renamed the folder meanwhile.
        if holds_lock(state_dir, file):
            return file
    file.close()
    return None


def make_folder(folder: Path) -> None:
    """Make a folder and any missing ones above it, private to the user."""
    try:
        for each in (*reversed(folder.parents), folder):
            if not each.is_dir():
                each.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error.strerror) from None


def holds_lock(state_dir: Path, lock: BinaryIO) -> bool:
    """Say whether this process still has the project's lock, which is lost if the state folder is deleted."""
    try:
        return os.path.samestat(os.fstat(lock.fileno()), os.stat(state_dir / "lock"))
    except OSError:
        return False


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a lock on a folder for a short step, waiting for any other process or thread that has it."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def open_private(path: str | Path, flags: int) -> int:
    return os.open(path, flags, 0o600)


def replace_file(path: Path, content: bytes) -> None:
    """Replace a file atomically, so that a reader, or a restart after a crash, finds the old content or the new."""
    draft = path.with_name(path.name + ".new")
    try:
        with open(draft, "wb", opener=open_private) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise unwritable(path.parent, error.strerror) from None


def unwritable(folder: Path, cause: object) -> UserError:
    return UserError(f"Cannot write to {folder} ({cause}); make room or allow it there, or set GRAPHLIN_DATA_DIR")
