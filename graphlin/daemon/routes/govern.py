"""What agents may do with tasks, and the gate on their stop."""

import time

from attrs import asdict, frozen
from quart import Blueprint, Response

from graphlin.core.activity.events import opaque_id
from graphlin.core.config import CONFIG_FILE
from graphlin.core.govern.gate import caller, refusal_text
from graphlin.core.render.phrases import report
from graphlin.daemon.web import daemon, parameters, reply
from graphlin.model.errors import UserError
from graphlin.workspace.params import parse_params
from graphlin.workspace.tasks.context import storable
from graphlin.workspace.tasks.gate import faults

routes = Blueprint("govern", __name__, url_prefix="/api")

_AGENT_ACTIONS = ("open", "read", "patch", "verify", "submit")


@frozen
class _Stop:
    host: str
    session: str
    is_repeat: bool = False


@routes.post("/agent/task")
async def task() -> Response:
    params = await parameters()
    if params.get("action") not in _AGENT_ACTIONS:
        raise UserError(f"That is not for an agent to do; choose from {', '.join(_AGENT_ACTIONS)}")
    by = caller(daemon().hooks.log.snapshot(), storable(str(params.get("client", ""))))
    return reply(await daemon().act("task", {**params, "by": asdict(by)}))


@routes.post("/gate")
async def gate() -> Response:
    stop, running = parse_params(await parameters(), _Stop), daemon()
    session = opaque_id(stop.host, stop.session)
    try:
        await running.refresher.settle()
    except UserError as error:
        # Breaking the file that holds the rules is no way past them.
        found = {CONFIG_FILE: str(error)} if str(error).startswith(CONFIG_FILE) else {}
    else:
        outset = running.gate.outset(running.hooks.log.snapshot(), session)
        found = await running.read(lambda reading: faults(reading, session, outset))
    refuses = running.gate.watch(session).refuses(found, is_repeat=stop.is_repeat, now=time.time())
    return reply({"reason": refusal_text([report([fault]) for fault in found.values()]) if refuses else None})
