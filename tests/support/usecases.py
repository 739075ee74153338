"""Use cases by name, with their parameters as plain data, the way that a route takes them."""

from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.table import ACTIONS, QUESTIONS


def ask(workspace, name, params):
    return QUESTIONS[name].run(workspace, parse_params(params, QUESTIONS[name].params))


def act(workspace, name, params):
    return ACTIONS[name].run(workspace, parse_params(params, ACTIONS[name].params))
