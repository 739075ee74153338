"""The `Daemon` object, which joins a project's map to the background jobs that keep it live and to the HTTP routes."""

import os
import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import trio
from attrs import asdict

from graphlin import __version__
from graphlin.core.answers.status import DaemonStatus, DemoCaption
from graphlin.core.answers.worktrees import PresentAgent
from graphlin.core.govern.faults import config_faults
from graphlin.daemon.consent import Consent
from graphlin.daemon.feed import Feed
from graphlin.daemon.gate import Gate
from graphlin.daemon.guard import Guard
from graphlin.daemon.hooks import HookReceiver
from graphlin.daemon.refresher import Refresher, explain
from graphlin.daemon.siblings import SiblingReport, Siblings
from graphlin.daemon.switches import spread_switches
from graphlin.daemon.verifier import Verifier
from graphlin.daemon.watching import ChangeWatcher
from graphlin.model.errors import UserError
from graphlin.model.wire import to_json
from graphlin.workspace.memory import release_memory
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.usecases import Action, P, Question
from graphlin.workspace.usecases.policy import POLICY
from graphlin.workspace.usecases.tasks import TASK
from graphlin.workspace.view import WorkspaceView
from graphlin.workspace.workspace import Refreshed, Workspace
from graphlin.workspace.writer import Commit
from graphlin.worktree.project import Project, printable

T = TypeVar("T")

_MAX_QUESTIONS = 8
_WORK_PER_RELEASE_S = 2


class Daemon:
    """Holds the workspace and the tasks around it. Routes ask questions and run actions through it."""

    def __init__(self, project: Project, port: int, idle_exit_s: float | None) -> None:
        self.project = project
        self.idle_exit_s = idle_exit_s
        self.used_at = trio.current_time()
        self.stopping = trio.Event()
        self._instance = secrets.token_hex(8)
        self._questions = trio.CapacityLimiter(_MAX_QUESTIONS)
        self._rechecked = trio.Event()
        self._is_warming = True
        self._loop = trio.lowlevel.current_trio_token()
        self.workspace = Workspace(project, self._committed)
        self._config_faults = config_faults(self.workspace.listing().config)
        self.guard = Guard(project, port)
        self.gate = Gate(project)
        self.feed = Feed(self.workspace.state.revision)
        self.siblings = Siblings(project, self.feed, self.sibling_report, idle_exit_s)
        self.hooks = HookReceiver(project, self.feed, self.siblings, self._hinted)
        self.refresher = Refresher(self.workspace, self.publish_status, self._refreshed)
        self.watcher = ChangeWatcher(self.workspace, self.refresher, self.publish_status)
        self.consent = Consent(self.workspace, self.publish_status)
        self.verifier = Verifier(self.workspace, self.publish_status)
        self.hooks.on_events = self.consent.observed
        self.demo: DemoCaption | None = None
        self.is_gone = False
        """Whether the project's folder has gone. The stores are closed then, and no question is answered."""
        self._began_empty = self.feed.revision == 0

    @property
    def is_idle(self) -> bool:
        return self.refresher.is_idle and self.watcher.is_settled and self.consent.is_idle and not self._is_warming

    @property
    def unused_s(self) -> float:
        return trio.current_time() - self.used_at

    def status(self) -> DaemonStatus:
        return DaemonStatus(
            **asdict(self.workspace.state.map_summary(), recurse=False),
            project=self.project.name,
            root=printable(str(self.project.root)),
            version=__version__,
            pid=os.getpid(),
            instance=self._instance,
            idle=self.is_idle,
            first_scan=self._began_empty and not self._rechecked.is_set(),
            gone=self.is_gone,
            progress=self.refresher.progress,
            problem=self.refresher.problem or self.hooks.problem,
            watching=self.watcher.trouble is None,
            watch_problem=self.watcher.trouble,
            stream_overflows=self.feed.overflows,
            classifier=self.consent.status(),
            demo=self.demo,
            config_faults=() if self.refresher.problem else self._config_faults,
            verifying=self.verifier.tasks,
        )

    def sibling_report(self) -> SiblingReport:
        return SiblingReport(
            pid=os.getpid(),
            is_open=bool(self.feed.listeners) or not self.idle_exit_s,
            agents=tuple(PresentAgent(agent.label, working) for agent, working in self.hooks.log.present()),
            relaying_to=tuple(project.key for project in self.hooks.relay.waiting),
        )

    def publish_status(self) -> None:
        if self.feed.listeners:
            self.feed.publish_status(self.status())

    async def read(self, look: Callable[[WorkspaceView], T]) -> T:
        """Run `look`, a function that reads the map, in a thread and on one consistent revision."""
        await self._await_recheck()
        return await self._off_loop(partial(self.workspace.read, look))

    async def ask(self, question: Question[P, T], params: P) -> bytes:
        """Answer a question, and encode the answer, off the event loop."""
        await self._await_recheck()
        return await self._off_loop(lambda: to_json(question.run(self.workspace, params)))

    async def act(self, action: Action[P, T], params: P) -> bytes:
        try:
            return await trio.to_thread.run_sync(lambda: to_json(action.run(self.workspace, params)))
        finally:
            self.consent.review()
            self.refresher.hint_everything()
            self.publish_status()
            if action.name == POLICY.name:
                await trio.to_thread.run_sync(spread_switches, self.project)

    async def act_on_task(self, params: TaskParams) -> bytes:
        if handler := {"verify": self.verifier.verify, "cancel": self.verifier.cancel}.get(params.action):
            return to_json(await handler(params))
        return await self.act(TASK, params)

    async def warm(self) -> None:
        try:
            await self.refresher.settle()
            await trio.to_thread.run_sync(self.workspace.warm, abandon_on_cancel=True)
        except Exception as error:
            # The next change meets the same trouble, and shows it.
            explain(error)
        self._is_warming = False
        self.publish_status()

    async def keep_memory_down(self) -> None:
        """Release memory whenever the process has done a few seconds of work since the last time."""
        while True:
            worked = time.process_time()
            while time.process_time() - worked < _WORK_PER_RELEASE_S or not self.refresher.is_idle:
                await trio.sleep(1)
            await trio.to_thread.run_sync(release_memory, abandon_on_cancel=True)

    async def _await_recheck(self) -> None:
        """Wait for the daemon's first scan, since the stored graph may be out of date until then."""
        while not (self._rechecked.is_set() or self._began_empty):
            if self.refresher.problem:
                raise UserError(self.refresher.problem)
            with trio.move_on_after(0.2):
                await self._rechecked.wait()

    async def _off_loop(self, work: Callable[[], T]) -> T:
        return await trio.to_thread.run_sync(work, limiter=self._questions, abandon_on_cancel=True)

    def _committed(self, commit: Commit) -> None:
        """Send a new revision to the browsers' event stream. It is called in the thread that wrote the revision."""
        self._loop.run_sync_soon(self.feed.publish_commit, commit)

    def _refreshed(self, began_at: float, refreshed: Refreshed) -> None:
        state = self.workspace.state
        if not self._rechecked.is_set():
            self._rechecked.set()
            self.hooks.first_scan_ended(state.revision)
        self.hooks.refreshed(began_at, refreshed)
        self.consent.refreshed(refreshed)
        config = self.workspace.listing().config
        self.gate.refreshed(config, state.policy)
        self._config_faults = config_faults(config)

    def _hinted(self, paths: tuple[str, ...], everything: bool) -> None:
        self.used_at = trio.current_time()
        if paths:
            self.refresher.hint(paths)
        if everything:
            self.refresher.hint_everything()
