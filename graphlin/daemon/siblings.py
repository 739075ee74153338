"""Finds, lists and starts a daemon's siblings: the daemons of the other worktrees of its repository."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import trio
from attrs import frozen

from graphlin.core.answers.worktrees import ListedWorktree, PresentAgent
from graphlin.core.privacy import redact
from graphlin.daemon.client import SOCKET_FILE, Client, recorded_daemon
from graphlin.daemon.feed import Feed
from graphlin.daemon.launch import ensure_daemon
from graphlin.model.errors import UserError
from graphlin.model.wire import from_json
from graphlin.worktree.project import Project, printable
from graphlin.worktree.worktrees import WorktreeList, current_branch

ANSWER_S = 5
_IDLE_EXIT_S = 600
_LIST_EVERY_S = 1


@frozen
class SiblingReport:
    """What a daemon tells its siblings about itself."""

    pid: int
    is_open: bool
    """Whether its map is open: a browser shows it, or the daemon was started to run until it is stopped."""
    agents: tuple[PresentAgent, ...]
    relaying_to: tuple[str, ...]
    """The keys of the worktrees for which it holds events."""


class Siblings:
    """Reaches the daemons of the repository's other worktrees, and tells browsers what goes on in each worktree."""

    def __init__(
        self, project: Project, feed: Feed, own_report: Callable[[], SiblingReport], idle_exit_s: float | None
    ) -> None:
        """A daemon started from here exits after `idle_exit_s` without use or, given none, after ten minutes."""
        self._idle_exit_s = idle_exit_s or _IDLE_EXIT_S
        self._project = project
        self._feed = feed
        self._own_report = own_report
        self._list = WorktreeList(project.root)
        self._problems: dict[Path, str] = {}
        self.published: list[ListedWorktree] = []

    def others(self) -> list[Project]:
        return [project for project in self._worktrees() if project != self._project]

    async def reach(self, project: Project) -> tuple[Client, SiblingReport] | None:
        """Find a worktree's daemon, if one runs. This does not count as a use of it."""
        client = recorded_daemon(project) if os.path.exists(project.state_dir / SOCKET_FILE) else None
        if client:
            with suppress(UserError, ValueError, KeyError, TypeError):
                ask = partial(client.request, "/api/sibling/report", timeout=ANSWER_S)
                report = from_json(await trio.to_thread.run_sync(ask, abandon_on_cancel=True), SiblingReport)
                if report.pid == client.pid:
                    self._problems.pop(project.root, None)
                    return client, report
        return None

    async def reports(self) -> dict[Path, SiblingReport]:
        """Collect the report of each daemon of the repository that answers, this one included."""
        found: dict[Path, SiblingReport] = {}

        async def ask(project: Project) -> None:
            if reached := await self.reach(project):
                found[project.root] = reached[1]

        async with trio.open_nursery() as nursery:
            for project in self.others():
                nursery.start_soon(ask, project)
        return found | {self._project.root: self._own_report()}

    async def is_map_open(self) -> bool:
        return self._own_report().is_open or any(report.is_open for report in (await self.reports()).values())

    async def start(self, project: Project) -> Client:
        """Give a worktree's daemon, starting one that exits when idle if none runs."""
        if project.root not in self._list.roots(afresh=True):
            raise UserError(f"{project.name} is no longer a worktree of this repository; choose another")
        start = partial(ensure_daemon, project, idle_exit_s=self._idle_exit_s)
        try:
            return await trio.to_thread.run_sync(start, abandon_on_cancel=True)
        except UserError as error:
            self._problems[project.root] = str(error)
            raise

    async def listing(self) -> list[ListedWorktree]:
        reports = await self.reports()
        return [self._describe(project, reports.get(project.root)) for project in self._worktrees()]

    async def keep_publishing(self) -> None:
        """Send browsers the list of worktrees whenever it changes. It is empty if there is no other worktree."""
        while True:
            listing = await self.listing() if self._feed.listeners and self.others() else []
            if listing != self.published:
                self.published = listing
                self._feed.publish("worktrees", listing)
            await trio.sleep(_LIST_EVERY_S)

    def _worktrees(self) -> list[Project]:
        return [self._project._replace(root=root) for root in self._list.roots()]

    def _describe(self, project: Project, report: SiblingReport | None) -> ListedWorktree:
        branch = current_branch(project.root)
        return ListedWorktree(
            key=project.key,
            name=project.name,
            root=printable(str(project.root)),
            branch=branch and redact(printable(branch)),
            current=project == self._project,
            running=report is not None,
            agents=report.agents if report else (),
            problem=self._problems.get(project.root),
        )
