"""The small files that say whose each state folder is. Every command reads two of them, so this imports little."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from graphlin.model.errors import UserError
from graphlin.store.folder import locked, make_folder, replace_file, try_lock
from graphlin.worktree.identity import Identity, git_dir_id, identify
from graphlin.worktree.project import REPOSITORIES, WORKTREE_FILE, WORKTREES, Project, printable

_REPOSITORY_FILE = "repository.json"


class WorktreeRecord(NamedTuple):
    """Says which worktree a folder in `projects` belongs to."""

    state_dir: Path
    id: str
    root: str = ""
    """Where the worktree was last seen. Store format 1 did not record that."""
    identity: Identity = Identity()
    repository: str = ""
    """The name of its folder in `repositories`. Until it has one, its facts and switches are in its own folder."""
    fingerprint: Sequence[str] = ()
    """Values that a copy of it would share."""
    missing_since: float = 0
    last_used_ns: int = 0
    """When a folder of store format 1 was last used."""

    @property
    def project(self) -> Project:
        """The project whose state this folder holds, even if another has since taken its path."""
        return Project(Path(self.root), self.state_dir.parents[1], self.state_dir.name)

    def is_at(self, root: str | Path) -> bool:
        return bool(root) and self.identity.is_same(identify(Path(root)))


class RepositoryRecord(NamedTuple):
    """Says which repository a folder in `repositories` belongs to. A folder outside git counts as one."""

    state_dir: Path
    path: str
    """Its common git directory, or the folder itself."""
    identity: Identity

    @property
    def id(self) -> str:
        return self.state_dir.name

    @property
    def is_present(self) -> bool:
        if self.identity.git:
            return git_dir_id(Path(self.path)) == self.identity.git
        return self.identity.is_same(identify(Path(self.path)))


class FolderInUse(UserError):
    """Raised when a state folder has to be changed, and another process holds its lock."""

    def __init__(self, project: Project) -> None:
        super().__init__(f"Another graphlin process is using {project.state_dir}; stop it, and try again")
        self.project = project


class FolderGone(UserError):
    """Raised instead of committing a scan that would take every file of a moved project for deleted."""

    def __init__(self, project: Project) -> None:
        super().__init__(f"{printable(str(project.root))} has been moved or deleted; run `graphlin` where it is now")


def read_worktree(state_dir: Path) -> WorktreeRecord | None:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return WorktreeRecord(state_dir, **_fields(state_dir / WORKTREE_FILE, WorktreeRecord._fields))
    return None


def read_repository(state_dir: Path) -> RepositoryRecord | None:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return RepositoryRecord(state_dir, **_fields(state_dir / _REPOSITORY_FILE, RepositoryRecord._fields))
    return None


def stored_worktrees(data_dir: Path) -> list[WorktreeRecord]:
    return list(filter(None, map(read_worktree, sorted(data_dir.glob(f"{WORKTREES}/*")))))


def stored_repositories(data_dir: Path) -> dict[str, RepositoryRecord]:
    records = map(read_repository, sorted(data_dir.glob(f"{REPOSITORIES}/*")))
    return {record.id: record for record in records if record}


def related_repositories(project: Project) -> list[Path]:
    """List the shared folders of a project's whole git repository, of which each mapped subfolder has its own."""
    stored = stored_repositories(project.data_dir)
    own = stored.get(project.repository_dir.name)
    git = own.identity.git if own else ""
    return [each.state_dir for each in stored.values() if each is own or (git and each.identity.git == git)]


def save(record: WorktreeRecord | RepositoryRecord) -> None:
    fields = record._asdict() | {"identity": record.identity._asdict()}
    del fields["state_dir"]
    file = record.state_dir / (WORKTREE_FILE if isinstance(record, WorktreeRecord) else _REPOSITORY_FILE)
    replace_file(file, json.dumps(fields, indent=2).encode())


def has_gone(project: Project) -> bool:
    """Say whether the project whose state folder this is has left its path, where another may lie by now."""
    record, now = read_worktree(project.state_dir), identify(project.root)
    return not now.folder or bool(record and not record.identity.is_same(now))


def new_id() -> str:
    return os.urandom(4).hex()


def take_lock(project: Project) -> BinaryIO | None:
    """Take a worktree's lock if it is free, which shows that any daemon that its folder names has ended."""
    if lock := try_lock(project.state_dir):
        with suppress(OSError):
            project.daemon_file.unlink()
    return lock


def require_lock(project: Project) -> BinaryIO:
    if lock := take_lock(project):
        return lock
    raise FolderInUse(project)


@contextmanager
def changing_records(data_dir: Path) -> Iterator[None]:
    """Keep other processes from changing any record. Its holder never waits for a worktree's lock."""
    make_folder(data_dir / WORKTREES)
    with locked(data_dir / WORKTREES):
        yield


def _fields(file: Path, known: Sequence[str]) -> dict[str, Any]:
    stored = json.loads(file.read_bytes())
    return {name: stored[name] for name in known if name in stored} | {"identity": Identity(**stored["identity"])}
