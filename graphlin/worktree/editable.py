"""Decides which files a task's patch may write, and reads and hashes them."""

import os
import sys
from hashlib import sha256
from pathlib import Path

from graphlin.core.privacy import is_credential_file
from graphlin.model.errors import UserError
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.project import Project

MAX_EDITED_BYTES = 16 << 20

_PACKAGE = Path(__file__).resolve().parents[1]
_LONGEST_PATH = 1024


def resolve(project: Project, path: str) -> str:
    """Follow any links in a path and make it relative to the project, refusing a file that no patch may write."""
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
    return [_PACKAGE, project.data_dir / "projects", *(home for home in homes if not project.root.is_relative_to(home))]
