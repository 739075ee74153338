"""Set one privacy switch."""

from typing import TYPE_CHECKING

from attrs import evolve, fields_dict, frozen

from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.workspace.params import Params, parse_params

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace


@frozen
class _Request:
    switch: str
    on: bool
    confirmed: bool = False


def act(workspace: "Workspace", params: Params) -> Policy:
    request = parse_params(params, _Request)
    if request.switch not in fields_dict(Policy):
        raise UserError(f"There is no such switch; choose from {', '.join(fields_dict(Policy))}")
    policy = workspace.state.policy
    if request.on and not getattr(policy, request.switch) and not request.confirmed:
        raise UserError(f"Turning {request.switch} on needs confirmation; confirm it, or pass --yes")
    workspace.set_policy(evolve(policy, **{request.switch: request.on}))
    return workspace.state.policy
