"""Asks questions and runs actions: through the project's daemon if one answers, and otherwise in this process."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import urlencode

from graphlin.daemon.client import Client, DaemonGone, StartedRefresh, read_reply
from graphlin.daemon.launch import reach, settle
from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.model.wire import converter, from_json, parse_params
from graphlin.store.folder import STORE_FILE
from graphlin.store.policy import load_policy
from graphlin.workspace.projects.records import related_repositories, stored_worktrees
from graphlin.workspace.usecases import A, Action, NoParams, P, Question
from graphlin.workspace.usecases.policy import OBEY, POLICY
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
    if isinstance(way := reach(project), Client):
        return act_in_daemon(way, action, params)
    with _opened(project, way) as workspace:
        answer = action.run(workspace, parse_params(converter.unstructure(params), action.params))
    after_action(project, action)
    return answer


def after_action(project: Project, action: Action[P, A]) -> None:
    """Do what must follow an action, outside the lock that it held."""
    if action.name == POLICY.name:
        spread_switches(project)


def spread_switches(project: Project) -> None:
    """Have the repository's other worktrees obey the stored switches now, whether or not they have a daemon."""
    related, failures = {folder.name for folder in related_repositories(project)}, []
    for record in stored_worktrees(project.data_dir):
        is_in_use = record.repository in related and (record.state_dir / STORE_FILE).exists()
        if is_in_use and record.state_dir != project.state_dir:
            try:
                _obey(record.project)
            except UserError as error:
                failures.append(f"The switch is set, but {record.root} has yet to obey it: {error}")
    if failures:
        raise UserError(failures[0])


def current_policy(project: Project) -> Policy:
    settle(project)
    return load_policy(project.repository_dir)


def _obey(project: Project) -> None:
    with suppress(DaemonGone):
        act(project, OBEY, NoParams())
        return
    act(project, OBEY, NoParams())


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
