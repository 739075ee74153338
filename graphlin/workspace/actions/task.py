"""Everything that changes a task, patches included. `action` says what."""

from typing import TYPE_CHECKING

from graphlin.model.errors import UserError
from graphlin.workspace.params import Params, parse_params

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace

LOCKS_ITSELF = True
"""A check may run for minutes, and the map must go on meanwhile."""


def act(workspace: "Workspace", params: Params) -> object:
    # Every scan imports every action.
    from graphlin.workspace.tasks import lifecycle, patching, tokens, verifying
    from graphlin.workspace.tasks.context import ONE_AT_A_TIME, TaskContext
    from graphlin.workspace.tasks.request import Request

    request = parse_params(params, Request)
    if request.action == "verify":
        return verifying.verify(workspace.read(TaskContext), request)
    actions = {
        "open": lifecycle.open_task,
        "read": tokens.read_files,
        "patch": patching.patch,
        **dict.fromkeys(("submit", "approve", "reject"), lifecycle.move_task),
        **dict.fromkeys(("allow", "revoke"), verifying.allow),
    }
    if request.action not in actions:
        raise UserError(f"There is no such action; choose from verify, {', '.join(actions)}")
    with ONE_AT_A_TIME:
        if request.action == "patch":
            workspace.refresh()
        return actions[request.action](workspace.read(TaskContext), request)
