"""Finds a project's root and the folder that holds its state. The native hook computes the same folder."""

import os
from pathlib import Path
from typing import NamedTuple

from graphlin.model.errors import UserError


class Project(NamedTuple):
    """A worktree's root, and the user's data folder that holds its state."""

    root: Path
    data_dir: Path

    @property
    def name(self) -> str:
        return printable(self.root.name) or "project"

    @property
    def key(self) -> str:
        """The name of the project's state folder, which is the 64-bit FNV-1a hash of its canonical root."""
        digest = 0xCBF29CE484222325
        for byte in os.fsencode(self.root):
            digest = (digest ^ byte) * 0x100000001B3 % 2**64
        return f"{digest:016x}"

    @property
    def state_dir(self) -> Path:
        return self.data_dir / "projects" / self.key

    @property
    def repository_dir(self) -> Path:
        """The folder of the state that all worktrees of the repository share."""
        return self.state_dir

    @property
    def daemon_file(self) -> Path:
        """The file in which a running daemon says how to reach it."""
        return self.state_dir / "daemon.json"


def locate(folder: str | None = None) -> Project:
    """Find the project rooted at `folder` or, without one, the worktree that holds the current directory."""
    try:
        start = Path(os.path.realpath(folder or "."))
    except OSError:
        raise UserError("The current directory no longer exists; change to the project's folder") from None
    project = Project(start if folder else repository_root(start) or start, _data_dir())
    # A daemon outlives its deleted project for a while, and can still be asked to stop.
    if not os.path.isdir(start) and not os.path.exists(project.daemon_file):
        raise UserError(f"{folder} is not a folder; give --project the project's root")
    return project


def repository_root(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def printable(name: str) -> str:
    """Turn a file name into text that JSON and SQLite accept, by escaping bytes that are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _data_dir() -> Path:
    if chosen := os.environ.get("GRAPHLIN_DATA_DIR"):
        return Path(os.path.realpath(os.path.expanduser(chosen)))
    from platformdirs import user_state_dir  # Takes 15 ms to import, and is not needed if the folder is given.

    return Path(os.path.realpath(user_state_dir("graphlin")))
