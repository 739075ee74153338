"""Receives file system notifications for the project's folders. Like hooks, they only hint at where to look."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from threading import Event

from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from graphlin.worktree.project import printable

_QUIET_MS = 50
"""The pause that ends a burst. An idle watch wakes this often too, which is most of an idle daemon's cost."""
_MAX_BATCH_MS = 300


class WatchFailed(Exception):
    """Raised when the system gives no notifications, or no more of them. The message says why."""


class FolderWatch:
    """Watches a fixed set of folders. Those left out, such as `node_modules`, cost no watch."""

    def __init__(self, root: Path, folders: Collection[str]) -> None:
        self._prefix = os.path.join(root, "")
        # inotify spends a watch on each folder. Elsewhere one recursive watch covers the tree at no cost.
        recursive = sys.platform != "linux"
        paths = [self._prefix + folder for folder in ([""] if recursive else folders) if printable(folder) == folder]
        try:
            # The last argument would ignore every failure, the watch limit included, not just denied permission.
            self._notify = RustNotify(paths, False, False, 0, recursive, False)
        except FileNotFoundError:
            raise
        except (OSError, UnicodeError, WatchfilesRustInternalError) as error:
            raise WatchFailed(str(error).partition(" about [")[0]) from None

    def changes(self, stop: Event) -> set[str]:
        """Wait for a burst of changes to end, and give the changed paths, with "" for the root. Empty once stopped."""
        try:
            events = self._notify.watch(_MAX_BATCH_MS, _QUIET_MS, 0, stop)
        except (OSError, WatchfilesRustInternalError):
            # One event could not be reported, such as a name that is not UTF-8.
            return {""}
        return set() if isinstance(events, str) else {path[len(self._prefix) :].rstrip("/") for _, path in events}

    def close(self) -> None:
        self._notify.close()
