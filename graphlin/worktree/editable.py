"""Decides which files an agent may edit through a task, reads them, and hashes them to notice other edits."""

import os
import stat
import sys
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from graphlin.core.config import Config
from graphlin.core.privacy import is_credential_file
from graphlin.model.errors import UserError
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.listing import Listing
from graphlin.worktree.project import Project

MAX_EDITED_BYTES = 16 << 20

_PACKAGE = Path(__file__).resolve().parents[1]
_LONGEST_PATH = 1024
_MAX_HASHED_BYTES = 32 << 20


def resolve(project: Project, path: str) -> str:
    """Resolve a path that an agent wants to edit, refusing `.git`, credential files and all outside the project."""
    if not path.isprintable() or not 0 < len(path) <= _LONGEST_PATH:
        raise UserError(f"{path[:80]!r} is not a usable path; give one relative to the project's root")
    real = Path(os.path.realpath(project.root / path))
    if project.root not in real.parents:
        raise UserError(f"{path} is outside the worktree; name a file in it")
    inner = real.relative_to(project.root).as_posix()
    # A link's own name counts as well as its target's.
    for name in (inner, os.path.relpath(project.root / path, project.root)):
        if ".git" in name.casefold().split("/"):
            raise UserError(f"{path} is in .git; use git to change that")
        if is_credential_file(name):
            raise UserError(f"{path} is a credential file, which Graphlin never opens; leave it to the user")
    if any(map(real.is_relative_to, _own_folders(project))):
        raise UserError(f"{path} is part of Graphlin's own install or data; leave it to the user")
    return inner


def content_of(root: Path, path: str) -> bytes | None:
    try:
        return FileReader(root).read(path, MAX_EDITED_BYTES)
    except Missing:
        if os.path.lexists(root / path):
            raise UserError(f"{path} is not a file; name a file") from None
        return None
    except (Unavailable, NeverRead) as error:
        raise UserError(f"{path} cannot be read ({error}); name a plain file of 16 MB at most") from None


def digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()


def digest_of(root: Path, path: str) -> str | None:
    try:
        return digest(content_of(root, path))
    except UserError:
        return "unreadable"


def require_replaceable(root: Path, path: str) -> None:
    """Refuse a file that is read-only or has other hard links, since replacing it by a rename would ignore both."""
    if not os.access(root / path, os.W_OK):
        raise UserError(f"{path} is read-only; ask the user to make it writable")
    if os.stat(root / path).st_nlink > 1:
        raise UserError(f"{path} has other hard links, which a patch would break; edit it another way")


def _own_folders(project: Project) -> list[Path]:
    homes = (Path(sys.prefix).resolve(), project.data_dir)
    # A project may itself lie below one of these, as /usr/src/app does.
    return [_PACKAGE, *project.state_areas, *(home for home in homes if not project.root.is_relative_to(home))]


def file_hashes(project: Project) -> dict[str, str]:
    """Hash every file that git does not ignore, to tell whether any has changed since a task's tests were run."""
    hashes: dict[str, str] = {}
    files = FileReader(project.root)
    for path in Listing(project, Config()).files():
        if path.endswith("/"):
            inner = file_hashes(project._replace(root=project.root / path))
            hashes |= {path + name: value for name, value in inner.items()}
        elif found := _hash(files, os.path.join(project.root, path), path):
            hashes[path] = found
    return hashes


def fingerprint(hashes: Mapping[str, str]) -> str:
    return sha256(ascii(sorted(hashes.items())).encode()).hexdigest()


def _hash(files: FileReader, whole: str, path: str) -> str | None:
    """Hash one file with its executable bit. One that may not or cannot be read goes by its size and times."""
    try:
        status = os.lstat(whole)
        if stat.S_ISLNK(status.st_mode):
            return f"link {os.readlink(whole)}"
        if not is_credential_file(path):
            stamp = files.stamp(path)
            known = _cached_hash(whole, stamp) if stamp else []
            if not known:
                known.append(sha256(files.read(path, _MAX_HASHED_BYTES)).hexdigest())
            return f"{status.st_mode & stat.S_IXUSR} {known[0]}"
    except (Missing, OSError):
        return None
    except (Unavailable, NeverRead):
        pass
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@lru_cache(200_000)
def _cached_hash(whole: str, stamp: str) -> list[str]:
    """Give the cache slot for the hash of one version of a file: a list that is empty until the caller fills it."""
    return []
