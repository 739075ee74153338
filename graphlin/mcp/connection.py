"""Connects the MCP tools to the project's daemon, which any number of agents share."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from typing import NamedTuple

import trio
from attrs import evolve

from graphlin.core.answers.tasks import TaskOutcome
from graphlin.daemon.access import act_in_daemon, ask_daemon, peek_daemon
from graphlin.daemon.client import Client, DaemonGone, read_reply
from graphlin.daemon.launch import ensure_daemon
from graphlin.model.errors import UserError
from graphlin.model.wire import converter, from_json
from graphlin.workspace.usecases import A, Action, NoParams, P, Question
from graphlin.workspace.usecases.tasks import AgentTaskParams
from graphlin.worktree.identity import common_git_dir
from graphlin.worktree.project import Project, repository_root
from graphlin.worktree.worktrees import worktree_roots

_WAIT_FOR_CHECKS_S = 25
"""Hosts give up on a tool call after as little as 60 seconds."""


class AgentConnection(NamedTuple):
    """Carries one agent's requests to a project's daemon, starting the daemon when it is first needed."""

    project: Project
    idle_exit_s: float
    agent: str = ""
    """The name that the MCP client gives for itself."""
    has_project: bool = True
    """Whether the project is known. If the host started the server elsewhere, each call names it."""

    def daemon(self) -> Client:
        return ensure_daemon(self.project, idle_exit_s=self.idle_exit_s)

    def ask(self, question: Question[P, A], params: P) -> A:
        """Bring the graph up to date, and answer a question."""
        return self._retried(lambda client: ask_daemon(client, question, params))

    def peek(self, question: Question[NoParams, A]) -> A:
        """Answer a question from the graph as it stands."""
        return self._retried(lambda client: peek_daemon(client, question, NoParams()))

    def act(self, action: Action[P, A], params: P) -> A:
        """Run an action in the daemon. It is never retried, since a daemon that died may have done it."""
        return act_in_daemon(self.daemon(), action, params)

    def act_on_task(self, params: AgentTaskParams) -> TaskOutcome:
        """Act on a task through the daemon's route for agents, which does not let them approve their own work."""
        body = converter.unstructure(evolve(params, client=self.agent, wait_s=_WAIT_FOR_CHECKS_S))
        with closing(self.daemon().send("/api/agent/task", body)) as connection, DefaultSelector() as reply:
            reply.register(connection.sock, EVENT_READ)
            while not reply.select(0.1):
                # A cancelled call hangs up, and the daemon then stops the checks.
                trio.from_thread.check_cancelled()
            return from_json(read_reply(connection), TaskOutcome)

    def within(self, folder: str) -> "AgentConnection":
        """Give a connection for the git worktree that holds a folder, since a subagent may work in one of its own."""
        if not self.has_project:
            if os.path.isabs(folder) and os.path.isdir(folder) and (root := repository_root(Path(folder).resolve())):
                return self._replace(project=self.project._replace(root=root), has_project=True)
            raise UserError("Give `worktree`: the absolute path of the git worktree that you work in")
        if folder.isprintable():
            place = Path(os.path.realpath(self.project.root / folder))
            root = repository_root(place)
            if root == repository_root(self.project.root) and place.is_relative_to(root or self.project.root):
                return self
            if root and root in worktree_roots(common_git_dir(self.project.root)):
                return self._replace(project=self.project._replace(root=root))
        raise UserError(f"{folder[:200]!r} is not a git worktree of {self.project.root}; leave `worktree` out")

    def _retried(self, request: Callable[[Client], A]) -> A:
        # The daemon may have gone idle, or been stopped by another agent, since it was reached.
        with suppress(DaemonGone):
            return request(self.daemon())
        return request(self.daemon())
