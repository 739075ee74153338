"""Takes in state folders of store format 1, which were named by a hash of a path and recorded nothing about it."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from graphlin.model.errors import UserError
from graphlin.store.database import StoreDamaged, delete_set_aside, set_aside
from graphlin.store.folder import STORE_FILE
from graphlin.store.policy import POLICY_FILE
from graphlin.store.store import GraphStore
from graphlin.workspace.projects.fingerprint import file_times
from graphlin.workspace.projects.records import WorktreeRecord, read_worktree, require_lock, save
from graphlin.worktree.project import WORKTREES


def record_of(state_dir: Path) -> WorktreeRecord | None:
    """Give a folder's record or, if it has state and no record, one that says the little that is known."""
    if record := read_worktree(state_dir):
        return record
    if not any(state_dir.glob("*.db")) and not os.path.exists(state_dir / POLICY_FILE):
        return None
    # Each run makes and removes SQLite's side files, which changes the folder.
    return WorktreeRecord(state_dir, state_dir.name, last_used_ns=os.stat(state_dir).st_ctime_ns)


def all_worktrees(data_dir: Path) -> list[WorktreeRecord]:
    return list(filter(None, map(record_of, sorted(data_dir.glob(f"{WORKTREES}/*")))))


def upgrade_idle_folders(data_dir: Path) -> None:
    """Upgrade every folder that no process is using, so that the literals that it cached do not linger."""
    for record in all_worktrees(data_dir):
        if not read_worktree(record.state_dir):
            with suppress(UserError, OSError), require_lock(record.project):
                upgrade(record)


def upgrade(record: WorktreeRecord) -> WorktreeRecord:
    """Bring a locked folder's graph to the present format, which the earlier release refuses, and give it a record."""
    if saved := read_worktree(record.state_dir):
        return saved
    file = record.state_dir / STORE_FILE
    record = record._replace(fingerprint=_scanned_files(file))
    try:
        GraphStore(record.state_dir).close()
    except StoreDamaged:
        set_aside(file)
        GraphStore(record.state_dir).close()
    # Damaged copies hold literals too.
    delete_set_aside(file)
    save(record)
    return record


def _scanned_files(file: Path) -> list[str]:
    """Make a fingerprint from the stamps, `size:mtime:ctime:inode`, of the files at the project's root."""
    query = "SELECT path, stamp FROM artifacts WHERE stamp NOT NULL AND instr(path, '/') = 0"
    address = f"{file.as_uri()}?mode=rw"
    with suppress(sqlite3.Error, ValueError, IndexError), closing(sqlite3.connect(address, uri=True)) as connection:
        return file_times((path, int(stamp.split(":")[1])) for path, stamp in connection.execute(query))
    return []
