"""Use cases by name, with their parameters as plain data, the way that a route takes them."""

from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.table import ACTIONS, QUESTIONS


def ask(workspace, name, params):
    return workspace.ask(QUESTIONS[name], parse_params(params, QUESTIONS[name].params))


def act(workspace, name, params):
    return workspace.act(ACTIONS[name], parse_params(params, ACTIONS[name].params))
