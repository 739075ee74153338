"""Asks questions and runs actions: through the project's daemon if one answers, and otherwise in this process."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import urlencode

from graphlin.daemon.client import Client, DaemonGone, StartedRefresh, read_reply
from graphlin.daemon.launch import reach, settle
from graphlin.model.wire import converter, from_json, parse_params
from graphlin.store.folder import STORE_FILE
from graphlin.workspace.usecases import A, Action, P, Question
from graphlin.worktree.project import Project

if TYPE_CHECKING:
    from graphlin.workspace.survey import Reporter
    from graphlin.workspace.workspace import Workspace


def ask(
    project: Project,
    question: Question[P, A],
    params: P,
    report: "Reporter" = lambda progress: None,
    refresh: StartedRefresh | None = None,
) -> A:
    """Bring the graph up to date and answer a question. `refresh` is an update that the daemon has already begun."""
    with suppress(DaemonGone):
        if refresh:
            # The daemon may be that of an earlier project at this path, which this stops.
            settle(project)
            read_reply(refresh.connection)
            return peek_daemon(refresh.client, question, params)
    while isinstance(way := reach(project), Client):
        with suppress(DaemonGone):
            return ask_daemon(way, question, params)
    with _opened(project, way) as workspace:
        workspace.refresh(None, report)
        return question.run(workspace, parse_params(converter.unstructure(params), question.params))


def act(project: Project, action: Action[P, A], params: P) -> A:
    """Run an action, in the daemon or here. It is never retried, since a daemon that died may have done it."""
    if isinstance(way := reach(project, to_scan=action.may_scan), Client):
        return act_in_daemon(way, action, params)
    with _opened(project, way) as workspace:
        return action.run(workspace, parse_params(converter.unstructure(params), action.params))


def ask_daemon(client: Client, question: Question[P, A], params: P) -> A:
    """Ask a daemon a question, having it first check every file for changes."""
    return from_json(client.request(f"/api/ask/{question.name}", converter.unstructure(params)), question.answer)


def peek_daemon(client: Client, question: Question[P, A], params: P) -> A:
    """Ask a daemon a question, without having it check the files for changes first."""
    query = urlencode({name: value for name, value in converter.unstructure(params).items() if value is not None})
    return from_json(client.request(f"/api/ask/{question.name}?{query}"), question.answer)


def act_in_daemon(client: Client, action: Action[P, A], params: P) -> A:
    return from_json(client.request(f"/api/act/{action.name}", converter.unstructure(params)), action.answer)


@contextmanager
def _opened(project: Project, lock: BinaryIO) -> Iterator["Workspace"]:
    with lock:
        if not (project.state_dir / STORE_FILE).exists():
            from graphlin.workspace.pool import prepare_first_scan  # Takes 20 ms to import.

            prepare_first_scan(project.root)
        from graphlin.workspace.workspace import Workspace  # Takes 200 ms to import, which a daemon saves.

        with closing(Workspace(project)) as workspace:
            yield workspace
