"""The routes that ask questions and run actions: the use cases, and those for the viewer, agents and the gate."""

import time
from collections.abc import Mapping
from http import HTTPStatus

from attrs import evolve, frozen
from quart import Blueprint, Response, abort, request

from graphlin.core.activity.events import opaque_id
from graphlin.core.config import CONFIG_FILE
from graphlin.core.govern.gate import caller, refusal_text
from graphlin.core.render.phrases import report
from graphlin.daemon.routes import T, daemon, parameters, reply
from graphlin.model.errors import UserError
from graphlin.model.wire import to_json
from graphlin.workspace.positions import Rearrangement, keep_positions, kept_positions
from graphlin.workspace.tasks.context import storable
from graphlin.workspace.tasks.gate import faults
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.usecases.export import GRAPH
from graphlin.workspace.usecases.table import ACTIONS, QUESTIONS, VIEWER_QUESTIONS
from graphlin.workspace.usecases.tasks import AgentTaskParams
from graphlin.worktree.git import GIT_FAILED

routes = Blueprint("questions", __name__, url_prefix="/api")

_AGENT_ACTIONS = ("open", "read", "patch", "verify", "cancel", "submit")


@frozen
class _GateParams:
    host: str
    session: str
    is_repeat: bool = False
    only_if_edited: bool = False
    """Whether to let the agent go unless it has edited a file here, since it stops in another worktree."""


@routes.get("/graph")
async def graph() -> Response:
    return reply(await daemon().ask(GRAPH, await parameters(GRAPH.params)))


@routes.get("/activity")
async def activity() -> Response:
    return reply(daemon().hooks.log.snapshot())


@routes.route("/ask/<name>", methods=["GET", "POST"])
async def ask(name: str) -> Response:
    """Answer a question. A GET uses the graph as it stands, and a POST first checks every file for changes."""
    question = _named(QUESTIONS, name)
    params = await parameters(question.params)
    if request.method == "POST":
        await daemon().refresher.settle()
    return reply(await daemon().ask(question, params))


@routes.post("/act/task")
async def act_on_task() -> Response:
    return reply(await daemon().act_on_task(await parameters(TaskParams)))


@routes.post("/act/<name>")
async def act(name: str) -> Response:
    action = _named(ACTIONS, name)
    return reply(await daemon().act(action, await parameters(action.params)))


@routes.post("/view/<name>")
async def view(name: str) -> Response:
    """Answer one of the viewer's questions, from the graph as it stands."""
    question = VIEWER_QUESTIONS.get(name) or abort(HTTPStatus.NOT_FOUND)
    return reply(await daemon().ask(question, await parameters(question.params)))


@routes.get("/positions")
async def positions() -> Response:
    return reply(await daemon().read(lambda view: to_json(kept_positions(view.kept))))


@routes.post("/positions")
async def rearrange() -> Response:
    sent = await parameters(Rearrangement)
    await daemon().read(lambda view: keep_positions(view.kept, sent.levels, view.policy, sent.moved))
    return reply(None)


@routes.post("/agent/task")
async def task() -> Response:
    params = await parameters(AgentTaskParams)
    if params.action not in _AGENT_ACTIONS:
        raise UserError(f"That is not for an agent to do; choose from {', '.join(_AGENT_ACTIONS)}")
    by = caller(daemon().hooks.log.snapshot(), storable(params.client))
    return reply(await daemon().act_on_task(evolve(params, by=by)))


@routes.post("/gate")
async def gate() -> Response:
    stop, running = await parameters(_GateParams), daemon()
    session = opaque_id(stop.host, stop.session)
    if stop.only_if_edited and not running.gate.has_edited(running.hooks, session):
        return reply({"reason": None})
    try:
        await running.refresher.settle()
    except UserError as error:
        # Breaking the file that holds the rules, or the repository, is no way past them.
        found = {cause: str(error) for cause in (CONFIG_FILE, GIT_FAILED) if str(error).startswith(cause)}
    else:
        starting_point = running.gate.starting_point(running.hooks, session)
        found = await running.read(lambda view: faults(view, session, starting_point))
    refuses = running.gate.watch(session).refuses(found, is_repeat=stop.is_repeat, now=time.time())
    return reply({"reason": refusal_text([report([fault]) for fault in found.values()]) if refuses else None})


def _named(table: Mapping[str, T], name: str) -> T:
    if name not in table:
        raise UserError(f"There is no {name[:80]!r}; choose from {', '.join(sorted(table))}")
    return table[name]
