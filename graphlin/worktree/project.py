"""A project's root and the folder that holds its state. The native hook computes the same folder."""

import os
from pathlib import Path
from typing import NamedTuple

from graphlin.model.errors import UserError


class Project(NamedTuple):
    root: Path
    data_dir: Path

    @property
    def name(self) -> str:
        return printable(self.root.name) or "project"

    @property
    def key(self) -> str:
        """FNV-1a 64 of the canonical root."""
        digest = 0xCBF29CE484222325
        for byte in os.fsencode(self.root):
            digest = (digest ^ byte) * 0x100000001B3 % 2**64
        return f"{digest:016x}"

    @property
    def state_dir(self) -> Path:
        return self.data_dir / "projects" / self.key

    @property
    def daemon_file(self) -> Path:
        """Where a running daemon says how to reach it."""
        return self.state_dir / "daemon.json"


def locate(folder: str | None = None) -> Project:
    """The project rooted at `folder` or, without one, the worktree that holds the current directory."""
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
    """A file name as text that JSON and SQLite accept: bytes that are not UTF-8 become escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _data_dir() -> Path:
    if chosen := os.environ.get("GRAPHLIN_DATA_DIR"):
        return Path(os.path.realpath(os.path.expanduser(chosen)))
    from platformdirs import user_state_dir

    return Path(os.path.realpath(user_state_dir("graphlin")))
