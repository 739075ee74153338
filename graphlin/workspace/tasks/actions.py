"""Sends each action on a task to the function that performs it."""

from collections.abc import Callable

from graphlin.core.answers.tasks import TaskOutcome
from graphlin.model.errors import UserError
from graphlin.workspace.tasks import lifecycle, patching, tokens, verifying
from graphlin.workspace.tasks.context import ONE_AT_A_TIME, TaskContext
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.workspace import Workspace

_ACTIONS: dict[str, Callable[[TaskContext, TaskParams], TaskOutcome]] = {
    "open": lifecycle.open_task,
    "read": tokens.read_files,
    "patch": patching.patch,
    **dict.fromkeys(("submit", "approve", "reject"), lifecycle.move_task),
    **dict.fromkeys(("allow", "revoke"), verifying.allow),
}


def act_on_task(workspace: Workspace, request: TaskParams) -> TaskOutcome:
    if request.action == "verify":
        return verifying.verify(workspace.read(TaskContext), request)
    if request.action not in _ACTIONS:
        raise UserError(f"There is no such action; choose from verify, {', '.join(_ACTIONS)}")
    with ONE_AT_A_TIME:
        if request.action == "patch":
            workspace.refresh()
        return _ACTIONS[request.action](workspace.read(TaskContext), request)
