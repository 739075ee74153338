"""Forget some recorded facts, all or none."""

from typing import TYPE_CHECKING

from graphlin.workspace.params import Params

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace


def act(workspace: "Workspace", params: Params) -> object:
    from graphlin.workspace.recorded.recording import forget

    return forget(workspace, params)
