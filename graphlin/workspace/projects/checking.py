"""Checks that a state folder is the project's own before it is used. If nothing has changed, that costs a few stats."""

import os
import time
from contextlib import suppress
from pathlib import Path

from graphlin.model.errors import UserError
from graphlin.store.folder import open_private
from graphlin.workspace.projects.records import read_repository, read_worktree
from graphlin.worktree.identity import identify, unless_untracked
from graphlin.worktree.project import REPOSITORIES, Project

_SWEEP_EVERY_S = 3600


def ensure_registered(project: Project, *, holds_lock: bool = False) -> None:
    """Give the project its own state folders if need be, and now and then tidy the others. See `register`."""
    swept = project.data_dir / REPOSITORIES / "swept"
    is_registered = _is_registered(project)
    if is_registered and _is_recent(swept):
        return
    # These take 100 ms to import, with SQLite and the model.
    from graphlin.workspace.projects.pruning import sweep
    from graphlin.workspace.projects.registering import register

    if not is_registered:
        register(project, holds_lock=holds_lock)
    with suppress(OSError, UserError):
        os.close(open_private(swept, os.O_CREAT | os.O_WRONLY | os.O_TRUNC))
        sweep(project.data_dir)


def _is_registered(project: Project) -> bool:
    record, now = read_worktree(project.state_dir), identify(project.root)
    if not (record and record.repository and read_repository(project.repository_dir)):
        return False
    if not now.folder:
        # A daemon outlives its project's folder for a while, and still answers.
        return True
    if not record.identity.git:
        now = unless_untracked(now, project.root)
    is_unchanged = record.identity == now if now.git else record.identity.folder == now.folder
    return is_unchanged and record.root == str(project.root)


def _is_recent(file: Path) -> bool:
    with suppress(OSError):
        return abs(time.time() - os.stat(file).st_mtime) < _SWEEP_EVERY_S
    return False
