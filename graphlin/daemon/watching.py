"""Tells the daemon which files have changed on disk."""

import os
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from functools import partial
from threading import Event

import trio

from graphlin.daemon.refresher import Refresher
from graphlin.model.errors import UserError
from graphlin.workspace.sources.recorded import has_news
from graphlin.workspace.workspace import Workspace
from graphlin.worktree.listing import Listing, ancestors, shapes_listing
from graphlin.worktree.watcher import GIT_INDEX, FolderWatch, WatchFailed

_RETRY_WATCH_S = 30
_LOOK_EVERY_S = 60
_LOOK_FOR_FACTS_S = 2
_SHARE_FOR_LOOKS = 0.0005
"""The share of the time that routine looks at every file may take. Where a look is slow, they are rarer."""


class ChangeWatcher:
    """Keeps the project's folders watched, or polls them, and passes what changes to the refresher."""

    def __init__(self, workspace: Workspace, refresher: Refresher, on_status: Callable[[], None]) -> None:
        self._workspace = workspace
        self._root = workspace.project.root
        self._refresher = refresher
        self._on_status = on_status
        self._limiter = trio.CapacityLimiter(1)
        self._stop = Event()
        self._tracked_though_ignored: set[str] = set()
        self.is_settled = False
        self.trouble: str | None = None
        """Why there are no notifications. The files are polled instead."""

    async def run(self) -> None:
        with suppress(UserError):
            await self._refresher.settle()  # Listing the folders first would delay the first picture.
        try:
            while True:
                await self._watch_or_poll()
        finally:
            self._stop.set()

    async def look_now_and_then(self) -> None:
        """Check every file for changes once a minute or so, since some file systems send no notifications."""
        while True:
            await trio.sleep(_LOOK_EVERY_S)
            await trio.sleep(max(0, self._refresher.look_seconds / _SHARE_FOR_LOOKS - _LOOK_EVERY_S))
            self._refresher.hint_everything()

    async def look_for_facts(self) -> None:
        """Refresh soon after a fact is recorded or forgotten in another worktree, which changes no file here."""
        while True:
            await trio.sleep(_LOOK_FOR_FACTS_S)
            with suppress(UserError):
                if await trio.to_thread.run_sync(self._workspace.read, has_news, abandon_on_cancel=True):
                    self._refresher.hint(())

    async def _watch_or_poll(self) -> None:
        try:
            folders = await trio.to_thread.run_sync(self._folders, limiter=self._limiter, abandon_on_cancel=True)
            watch = await trio.to_thread.run_sync(self._watch, folders, limiter=self._limiter)
        except FileNotFoundError:
            # A folder went before it could be watched.
            await self._poll(0.1 if os.path.isdir(self._root) else 1, None)
        except UserError:
            await self._poll(1, None)
        except WatchFailed as failure:
            await self._poll(_RETRY_WATCH_S, str(failure))
        else:
            self._settle(None)
            with closing(watch):
                while not await self._pass_on_changes(watch, folders):
                    pass
            self.is_settled = False

    async def _pass_on_changes(self, watch: FolderWatch, folders: Collection[str]) -> bool:
        """Wait for files to change and tell the refresher. Give whether the folders to watch may have changed too."""
        changes = partial(watch.changes, self._stop)
        paths = await trio.to_thread.run_sync(changes, limiter=self._limiter, abandon_on_cancel=True)
        listing = self._workspace.listing()
        if files := paths - {GIT_INDEX}:
            self._refresher.hint(files)
        if GIT_INDEX in paths:
            try:
                now = await trio.to_thread.run_sync(listing.tracked_though_ignored, abandon_on_cancel=True)
            except UserError:
                return True
            if now != self._tracked_though_ignored:
                return True
        return any(path in folders or shapes_listing(path) or listing.may_enter(path) for path in paths)

    async def _poll(self, seconds: float, trouble: str | None) -> None:
        self._settle(trouble)
        with trio.move_on_after(seconds):
            while True:
                await trio.sleep(max(1, 20 * self._refresher.look_seconds))
                self._refresher.hint_everything()

    def _settle(self, trouble: str | None) -> None:
        # Whatever changed while nothing watched is found by this look.
        self._refresher.hint_everything()
        self.is_settled, self.trouble = True, trouble
        self._on_status()

    def _folders(self) -> set[str]:
        """List the folders in which the project's files may change. That of a tracked file may not exist just now."""
        listing = Listing(self._workspace.project)
        self._tracked_though_ignored = listing.tracked_though_ignored()
        files = self._tracked_though_ignored | self._workspace.state.artifacts.keys()
        return {"", *listing.folders(), *(folder for path in files for folder in ancestors(path))}

    def _watch(self, folders: Collection[str]) -> FolderWatch:
        return FolderWatch(self._root, [name for name in folders if not name or os.access(self._root / name, os.R_OK)])
