"""Hashes every file that git does not ignore, to tell whether the worktree has changed since a check ran."""

import os
import stat
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256

from graphlin.core.config import Config
from graphlin.core.privacy import is_credential_file
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.listing import Listing
from graphlin.worktree.project import Project

_MAX_HASHED_BYTES = 32 << 20


def file_hashes(project: Project) -> dict[str, str]:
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
    """Give the list in which the caller caches the hash of this version of a file. It starts empty."""
    return []
