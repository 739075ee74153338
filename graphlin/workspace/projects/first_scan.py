"""Holds back the first scan of a folder that is probably no project, such as a home folder, until the user agrees."""

import os
from contextlib import closing
from pathlib import Path

from graphlin.model.errors import ScanUnconfirmed
from graphlin.store.folder import STORE_FILE, replace_file
from graphlin.worktree.project import Project, printable, repository_root

MAX_UNASKED_ENTRIES = 50_000
_ALLOWED_FILE = "scan-allowed"


def require_scan_allowed(project: Project) -> None:
    """Raise `ScanUnconfirmed` unless the project may be scanned. The caller holds its lock."""
    top = repository_root(project.root)
    # A repository of dotfiles does not make a project of the home folder, or of all that lies in it.
    if (top and not _holds_home(top)) or os.path.exists(project.state_dir / _ALLOWED_FILE):
        return
    if not _has_map(project) and (doubt := _doubt(project)):
        raise ScanUnconfirmed(f"{printable(str(project.root))} {doubt}")
    allow_scan(project)


def allow_scan(project: Project) -> None:
    replace_file(project.state_dir / _ALLOWED_FILE, b"")


def _doubt(project: Project) -> str | None:
    """Say what makes a folder an unlikely project, if anything does."""
    if _holds_home(project.root):
        return "is your home folder" if project.root == _home() else "holds your home folder"
    from graphlin.worktree.listing import Listing  # Takes 40 ms to import, and this runs once for a project.

    is_huge = Listing(project).has_more_than(MAX_UNASKED_ENTRIES)
    return f"has over {MAX_UNASKED_ENTRIES:,} files and folders, and no git repository" if is_huge else None


def _has_map(project: Project) -> bool:
    """Whether a map is stored. Setting a privacy switch makes a store too, but an empty one."""
    if not os.path.exists(project.state_dir / STORE_FILE):
        return False
    # These take 100 ms to import, with SQLite and the model.
    from graphlin.store.database import StoreDamaged
    from graphlin.store.store import GraphStore

    try:
        with closing(GraphStore(project.state_dir)) as store:
            return store.journal.latest() > 0
    except StoreDamaged:
        return True


def _holds_home(folder: Path) -> bool:
    return _home().is_relative_to(folder)


def _home() -> Path:
    return Path(os.path.realpath(os.path.expanduser("~")))
