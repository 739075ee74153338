"""Receives file system notifications for the project's folders. Like hooks, they only hint at where to look."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from threading import Event

from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from graphlin.worktree.identity import git_dir_of
from graphlin.worktree.project import printable, repository_root

_QUIET_MS = 50
"""The pause that ends a burst. An idle watch wakes this often too, which is most of an idle daemon's cost."""
_MAX_BATCH_MS = 300
GIT_INDEX = ".git/index"
"""The path under which a change to git's index is reported, wherever the index lies."""


class WatchFailed(Exception):
    """Raised when the system gives no notifications, or no more of them. The message says why."""


class FolderWatch:
    """Watches a fixed set of folders, and git's index. Those left out, such as `node_modules`, cost no watch."""

    def __init__(self, root: Path, folders: Collection[str]) -> None:
        self._prefix = os.path.join(root, "")
        # inotify spends a watch on each folder. Elsewhere one recursive watch covers the tree at no cost.
        recursive = sys.platform != "linux"
        paths = [self._prefix + folder for folder in ([""] if recursive else folders) if printable(folder) == folder]
        git_dir = (top := repository_root(root)) and git_dir_of(top)
        self._index = os.path.join(git_dir, "index") if git_dir else None
        paths += [str(git_dir)] if git_dir and os.access(git_dir, os.R_OK) else []
        try:
            # The last argument would ignore every failure, the watch limit included, not just denied permission.
            self._notify = RustNotify(paths, False, False, 0, recursive, False)
        except FileNotFoundError:
            raise
        except (OSError, UnicodeError, WatchfilesRustInternalError) as error:
            raise WatchFailed(str(error).partition(" about [")[0]) from None

    def changes(self, stop: Event) -> set[str]:
        """Wait for a burst of changes to end, and give the changed paths, with "" for the root. It may be empty."""
        try:
            events = self._notify.watch(_MAX_BATCH_MS, _QUIET_MS, 0, stop)
        except (OSError, WatchfilesRustInternalError):
            # One event could not be reported, such as a name that is not UTF-8.
            return {""}
        paths = set() if isinstance(events, str) else {path for _, path in events}
        inside = {path[len(self._prefix) :].rstrip("/") for path in paths if f"{path}/".startswith(self._prefix)}
        own = {path for path in inside if not path.startswith(".git/")}
        return own | {GIT_INDEX} if self._index in paths else own

    def close(self) -> None:
        self._notify.close()
