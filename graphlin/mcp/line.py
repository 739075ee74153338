"""A tool's line to the project's daemon, which any number of agents share."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from graphlin.daemon.client import Client, DaemonGone
from graphlin.daemon.launch import ensure_daemon
from graphlin.model.errors import UserError
from graphlin.worktree.git import run_git
from graphlin.worktree.project import Project, repository_root


class Line(NamedTuple):
    project: Project
    idle_exit_s: float
    agent: str = ""
    """What the client calls itself."""
    has_project: bool = True
    """False where the host starts the server outside the project, so that each call has to name it."""

    def daemon(self) -> Client:
        return ensure_daemon(self.project, idle_exit_s=self.idle_exit_s)

    def ask(self, question: str, params: Mapping[str, object]) -> Any:
        """Brings the graph up to date first."""
        return self._fetch(f"/api/ask/{question}", params)

    def peek(self, question: str) -> Any:
        """From the graph as it stands."""
        return self._fetch(f"/api/ask/{question}", None)

    def act(self, action: str, params: Mapping[str, object]) -> Any:
        """Never tried twice: an action may have been done before its daemon went."""
        return json.loads(self.daemon().request(f"/api/act/{action}", params))

    def govern(self, request: Mapping[str, object]) -> Any:
        """An action on a task, by the route that admits only what an agent may do."""
        return json.loads(self.daemon().request("/api/agent/task", {**request, "client": self.agent}))

    def within(self, folder: str) -> "Line":
        """The line to another worktree of this repository. A subagent there shares its parent's server."""
        if not self.has_project:
            if os.path.isabs(folder) and os.path.isdir(folder) and (root := repository_root(Path(folder).resolve())):
                return self._replace(project=self.project._replace(root=root), has_project=True)
            raise UserError("Give `worktree`: the absolute path of the git worktree that you work in")
        if folder.isprintable():
            place = Path(os.path.realpath(self.project.root / folder))
            root = repository_root(place)
            if root == repository_root(self.project.root) and place.is_relative_to(root or self.project.root):
                return self
            if root and root in self._worktrees():
                return self._replace(project=self.project._replace(root=root))
        raise UserError(f"{folder[:200]!r} is not a git worktree of {self.project.root}; leave `worktree` out")

    def _worktrees(self) -> list[Path]:
        listing = run_git(self.project.root, "worktree", "list", "--porcelain", "-z") or b""
        entries = (entry.partition(b" ") for entry in listing.split(b"\0"))
        return [Path(os.path.realpath(os.fsdecode(path))) for key, _, path in entries if key == b"worktree"]

    def _fetch(self, route: str, body: Mapping[str, object] | None) -> Any:
        # The daemon may have gone idle, or been stopped by another agent, since it was reached.
        with suppress(DaemonGone):
            return json.loads(self.daemon().request(route, body))
        return json.loads(self.daemon().request(route, body))
