"""Reads the project's files without following a link, blocking on a pipe or reading without limit."""

import errno
import os
import stat
import time
from contextlib import suppress
from pathlib import Path

HEAD_BYTES = 16
_SETTLED_NS = 2_000_000_000
"""The coarsest step of file timestamps. A file changed more recently could change again under the same stamp."""


class Missing(Exception):
    """Raised when no file of the project is at a path."""


class Unavailable(Exception):
    """Raised when a file exists but cannot be read now."""


class NeverRead(Exception):
    """Raised for what is never read, such as a link or a file that is too large. The message says why."""

    def __init__(self, reason: str, start: bytes = b"") -> None:
        super().__init__(reason)
        self.start = start
        """The first bytes of a file that is too large, which may show what it is."""


class FileReader:
    """Reads files below a root. It remembers which folders it has checked, so make a new one for each pass."""

    def __init__(self, root: Path) -> None:
        self._root = os.path.join(root, "")
        self._real_folders = {"": True}

    def stamp(self, path: str) -> str | None:
        """Give a file's size, times and inode as one string, to notice changes by. None if it changed just now."""
        now = time.time_ns()
        try:
            if path.startswith("/") or not self._is_real_folder(path.rpartition("/")[0]):
                raise Missing
            status = os.lstat(self._root + path)
        except OSError as error:
            raise _read_error(error) from None
        _require_regular(status)
        if now - status.st_ctime_ns < _SETTLED_NS:
            return None
        return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"

    def read(self, path: str, limit: int) -> bytes:
        return self.read_stamped(path, limit)[1]

    def read_stamped(self, path: str, limit: int) -> tuple[str | None, bytes]:
        # The stamp comes first: a write that races the read then costs a second look, and is not missed.
        stamp = self.stamp(path)
        try:
            with open(self._root + path, "rb", opener=_open_in_place) as file:
                status = os.fstat(file.fileno())
                _require_regular(status)
                if status.st_size > limit:
                    raise NeverRead("too large", file.read(1024))
                return stamp, file.read(status.st_size)
        except OSError as error:
            raise _read_error(error) from None

    def head(self, path: str) -> bytes:
        """Read no more than the first few bytes of a file. They are empty for one that cannot be read."""
        with suppress(OSError, Missing, Unavailable, NeverRead):
            self.stamp(path)
            with open(self._root + path, "rb", buffering=0, opener=_open_in_place) as file:
                return file.read(HEAD_BYTES)
        return b""

    def _is_real_folder(self, folder: str) -> bool:
        known = self._real_folders.get(folder)
        if known is None:
            above, _, name = folder.rpartition("/")
            is_below = name not in ("", ".", "..") and self._is_real_folder(above)
            known = self._real_folders[folder] = is_below and stat.S_ISDIR(os.lstat(self._root + folder).st_mode)
        return known


def _open_in_place(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _require_regular(status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise Missing
    if not stat.S_ISREG(status.st_mode):
        raise NeverRead("symbolic link" if stat.S_ISLNK(status.st_mode) else "not a regular file")


def _read_error(error: OSError) -> Exception:
    gone = error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP)
    return Missing() if gone else Unavailable(error.strerror)
