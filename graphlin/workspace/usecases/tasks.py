"""Listing agents' tasks and acting on them. The handlers import their code late, since it takes 300 ms."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import frozen

from graphlin.core.answers.tasks import TaskList, TaskOutcome
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.usecases import Action, NoParams, Question, View

if TYPE_CHECKING:
    from graphlin.workspace.workspace import Workspace


@frozen
class TasksParams:
    id: str = ""
    """The one task to give. Empty means every open task, and the latest closed ones."""
    closed: int = 20
    """How many of the converged and rejected tasks to give."""


@frozen
class AgentTaskParams(TaskParams):
    """An action on a task that an agent asks for over MCP. The daemon works out which agent it is."""

    client: str = ""


@frozen
class CurrentWork:
    """The unfinished items under "Now" in `ROADMAP.md`."""

    now: Sequence[str]


def _tasks(view: View, params: TasksParams) -> TaskList:
    from graphlin.workspace.tasks.context import list_tasks

    return list_tasks(view, params.id, params.closed)


def _roadmap(view: View, params: NoParams) -> CurrentWork:
    from graphlin.workspace.roadmap import read_roadmap

    items = roadmap.items if (roadmap := read_roadmap(view)) else ()
    return CurrentWork([item.text for item in items if item.horizon == "Now" and not item.done])


def _task(workspace: "Workspace", params: TaskParams) -> TaskOutcome:
    from graphlin.workspace.tasks.actions import act_on_task

    return act_on_task(workspace, params)


TASKS = Question("tasks", TasksParams, TaskList, _tasks)
ROADMAP = Question("roadmap", NoParams, CurrentWork, _roadmap)
# Hashing every file takes a while, and the map must go on meanwhile.
TASK = Action("task", TaskParams, TaskOutcome, _task, takes_own_locks=True)
