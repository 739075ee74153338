"""Setting a privacy switch, and asking what `send_source` would send, and where."""

from typing import TYPE_CHECKING

from attrs import asdict, evolve, fields_dict, frozen

from graphlin.core.answers.judgements import DryRun
from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.policy import update_policy
from graphlin.workspace.projects.records import related_repositories
from graphlin.workspace.usecases import Action, NoParams, PathParams, Question, View

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace


@frozen
class PolicyParams:
    switch: str
    on: bool
    confirmed: bool = False


@frozen
class Destination:
    """The address and model of the classifier to which source code would be sent, if the user allowed it."""

    url: str
    model: str
    is_local: bool


def _set_switch(workspace: "Workspace", params: PolicyParams) -> Policy:
    if params.switch not in fields_dict(Policy):
        raise UserError(f"There is no such switch; choose from {', '.join(fields_dict(Policy))}")
    workspace.follow_policy()
    policy = workspace.state.policy
    if params.on and not getattr(policy, params.switch) and not params.confirmed:
        raise UserError(f"Turning {params.switch} on needs confirmation; confirm it, or pass --yes")
    workspace.set_policy(evolve(policy, **{params.switch: params.on}))
    for repository_dir in () if params.on else related_repositories(workspace.project):
        update_policy(repository_dir, lambda stored: evolve(stored, **{params.switch: False}))
    return workspace.state.policy


def _obey(workspace: "Workspace", params: NoParams) -> Policy:
    if not workspace.follow_policy():
        workspace.obey_policy()
    return workspace.state.policy


def _destination(view: View, params: NoParams) -> Destination:
    from graphlin.jev.endpoint import configured_endpoint  # None of the classifier loads until it is asked for.

    return Destination(**asdict(configured_endpoint()))


def _requests(view: View, params: PathParams) -> DryRun:
    from graphlin.workspace.classifying.planning import dry_run  # Takes 200 ms to import, with `WorkspaceView`.

    return dry_run(view, params.path)


POLICY = Action("policy", PolicyParams, Policy, _set_switch, may_scan=False)
OBEY = Action("obey", NoParams, Policy, _obey, may_scan=False)
"""Has a worktree act at once on a switch that was set in another."""
DESTINATION = Question("destination", NoParams, Destination, _destination)
REQUESTS = Question("requests", PathParams, DryRun, _requests)
