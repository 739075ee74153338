"""The routes by which an agent acts on a task, and by which `graphlin gate` asks whether it may stop."""

import time

from attrs import evolve, frozen
from quart import Blueprint, Response

from graphlin.core.activity.events import opaque_id
from graphlin.core.config import CONFIG_FILE
from graphlin.core.govern.gate import caller, refusal_text
from graphlin.core.render.phrases import report
from graphlin.daemon.web import daemon, parameters, reply
from graphlin.model.errors import UserError
from graphlin.workspace.tasks.context import storable
from graphlin.workspace.tasks.gate import faults
from graphlin.workspace.usecases.tasks import TASK, AgentTaskParams

routes = Blueprint("govern", __name__, url_prefix="/api")

_AGENT_ACTIONS = ("open", "read", "patch", "verify", "submit")


@frozen
class _GateParams:
    host: str
    session: str
    is_repeat: bool = False


@routes.post("/agent/task")
async def task() -> Response:
    params = await parameters(AgentTaskParams)
    if params.action not in _AGENT_ACTIONS:
        raise UserError(f"That is not for an agent to do; choose from {', '.join(_AGENT_ACTIONS)}")
    by = caller(daemon().hooks.log.snapshot(), storable(params.client))
    return reply(await daemon().act(TASK, evolve(params, by=by)))


@routes.post("/gate")
async def gate() -> Response:
    stop, running = await parameters(_GateParams), daemon()
    session = opaque_id(stop.host, stop.session)
    try:
        await running.refresher.settle()
    except UserError as error:
        # Breaking the file that holds the rules is no way past them.
        found = {CONFIG_FILE: str(error)} if str(error).startswith(CONFIG_FILE) else {}
    else:
        starting_point = running.gate.starting_point(running.hooks.log.snapshot(), session)
        found = await running.read(lambda view: faults(view, session, starting_point))
    refuses = running.gate.watch(session).refuses(found, is_repeat=stop.is_repeat, now=time.time())
    return reply({"reason": refusal_text([report([fault]) for fault in found.values()]) if refuses else None})
