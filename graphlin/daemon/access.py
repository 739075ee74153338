"""Reaching a project's map: through its daemon if one answers, and otherwise directly, under the lock."""

import json
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, BinaryIO

from graphlin.daemon.client import Client, DaemonGone, recorded_daemon, running_daemon
from graphlin.model.errors import UserError
from graphlin.store.folder import try_lock
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from graphlin.workspace.survey import Reporter
    from graphlin.workspace.workspace import Workspace

POLL_S = 0.02
_SAY_WAITING_S = 3
_GIVE_UP_ON_DAEMON_S = 20
_NO_PARAMS: Mapping[str, object] = {}


def reach(project: Project) -> Client | BinaryIO:
    """The daemon, or else the lock. Waits while another command holds that."""
    began = last_free_of_daemon = time.monotonic()
    said = False
    while True:
        if lock := try_lock(project.state_dir):
            with suppress(OSError):
                project.daemon_file.unlink()
            return lock
        if client := running_daemon(project):
            return client
        now = time.monotonic()
        if not (silent := recorded_daemon(project)):
            last_free_of_daemon = now
        elif now - last_free_of_daemon > _GIVE_UP_ON_DAEMON_S:
            raise UserError(f"The daemon (pid {silent.pid}) does not answer; end it with `graphlin stop`")
        if not said and now - began > _SAY_WAITING_S and sys.stderr.isatty():
            said = True
            print("Waiting for another graphlin process that is using this project…", file=sys.stderr)
        time.sleep(POLL_S)


def ask(
    project: Project, name: str, params: Mapping[str, object] = _NO_PARAMS, report: "Reporter | None" = None
) -> Any:
    """Answer a named question, after bringing the graph up to date."""
    return json.loads(ask_json(project, name, params, report))


def ask_json(
    project: Project, name: str, params: Mapping[str, object] = _NO_PARAMS, report: "Reporter | None" = None
) -> bytes:
    def answer(workspace: "Workspace") -> object:
        workspace.refresh(None, report or (lambda progress: None))
        return workspace.ask(name, params)

    while True:
        with suppress(DaemonGone):
            return _call(project, f"/api/ask/{name}", params, answer)


def act(project: Project, name: str, params: Mapping[str, object] = _NO_PARAMS) -> Any:
    """Run a named action in the one writer."""
    return json.loads(_call(project, f"/api/act/{name}", params, lambda workspace: workspace.act(name, params)))


def _call(project: Project, route: str, params: Mapping[str, object], work: Callable[["Workspace"], object]) -> bytes:
    way = reach(project)
    if isinstance(way, Client):
        return way.request(route, params)
    with way:
        from msgspec.json import encode

        from graphlin.workspace.workspace import Workspace

        with closing(Workspace(project)) as workspace:
            return encode(work(workspace))
