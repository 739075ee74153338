"""Finds a project's root and the folder that holds its state. The native hook computes the same folder."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graphlin.model.errors import UserError

WORKTREES, REPOSITORIES = "projects", "repositories"
"""The two folders in the data folder that hold projects' state."""
WORKTREE_FILE = "worktree.json"


class Project(NamedTuple):
    """A worktree's root, and the user's data folder that holds its state."""

    root: Path
    data_dir: Path
    stored_as: str = ""
    """The name of its state folder, if not `key`: another project may have taken its path."""

    @property
    def name(self) -> str:
        return printable(self.root.name) or "project"

    @property
    def prefix(self) -> str:
        """The way from the top of its repository to its root, such as `services/api/`. Empty if they are the same."""
        top = repository_root(self.root) or self.root
        return "".join(f"{name}/" for name in self.root.relative_to(top).parts)

    @property
    def key(self) -> str:
        """The name of the project's state folder, which is the 64-bit FNV-1a hash of its canonical root."""
        digest = 0xCBF29CE484222325
        for byte in os.fsencode(self.root):
            digest = (digest ^ byte) * 0x100000001B3 % 2**64
        return f"{digest:016x}"

    @property
    def state_dir(self) -> Path:
        """The folder of the worktree's own state. It is renamed when the project is first used at a new path."""
        return self.data_dir / WORKTREES / (self.stored_as or self.key)

    @property
    def repository_dir(self) -> Path:
        """The folder of the state that all worktrees of the repository share. Until first use, `state_dir`."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            if name := json.loads((self.state_dir / WORKTREE_FILE).read_bytes())["repository"]:
                return self.data_dir / REPOSITORIES / str(name)
        return self.state_dir

    @property
    def state_areas(self) -> tuple[Path, ...]:
        """The folders that hold every project's state. They may lie inside this one."""
        return self.data_dir / WORKTREES, self.data_dir / REPOSITORIES

    @property
    def daemon_file(self) -> Path:
        """The file in which a running daemon says how to reach it."""
        return self.state_dir / "daemon.json"

    @property
    def notes_file(self) -> Path:
        """The file of what the user has yet to be told about the project's state, since an agent may open it first."""
        return self.state_dir / "notes.txt"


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
