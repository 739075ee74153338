"""Use cases by name, with their parameters as plain data, the way that a route takes them."""

from contextlib import closing

from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.table import ACTIONS, QUESTIONS
from graphlin.workspace.workspace import Workspace


def ask(workspace, name, params):
    return QUESTIONS[name].run(workspace, parse_params(params, QUESTIONS[name].params))


def act(workspace, name, params):
    return ACTIONS[name].run(workspace, parse_params(params, ACTIONS[name].params))


def answer(project, name, **params):
    """Asks as a command with no daemon does, but in this process, which spares its start."""
    project.state_dir.mkdir(parents=True, exist_ok=True)
    with closing(Workspace(project.located)) as workspace:
        workspace.refresh()
        return ask(workspace, name, params)
