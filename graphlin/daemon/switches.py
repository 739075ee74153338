"""Reads a repository's privacy switches, and has all of its worktrees obey a change to them."""

from contextlib import suppress

from graphlin.daemon.access import act
from graphlin.daemon.client import DaemonGone
from graphlin.daemon.launch import settle
from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.folder import STORE_FILE
from graphlin.store.policy import load_policy
from graphlin.workspace.projects.records import related_repositories, stored_worktrees
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.policy import OBEY
from graphlin.worktree.project import Project


def current_policy(project: Project) -> Policy:
    settle(project)
    return load_policy(project.repository_dir)


def spread_switches(project: Project) -> None:
    """Have the repository's other worktrees obey the stored switches now, whether or not they have a daemon."""
    related, failures = {folder.name for folder in related_repositories(project)}, []
    for record in stored_worktrees(project.data_dir):
        is_other = record.repository in related and record.state_dir != project.state_dir
        if is_other and (record.state_dir / STORE_FILE).exists():
            try:
                _obey(record.project)
            except UserError as error:
                failures.append(f"The switch is set, but {record.root} has yet to obey it: {error}")
    if failures:
        raise UserError(failures[0])


def _obey(project: Project) -> Policy:
    # Its daemon may be stopping, and then the work is done here.
    with suppress(DaemonGone):
        return act(project, OBEY, NoParams())
    return act(project, OBEY, NoParams())
