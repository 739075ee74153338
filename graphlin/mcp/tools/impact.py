"""What a change to this would affect: callers, routes, tests, and other services through tables and queues."""

from graphlin.core.render.queries import impact_text
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import PAGE, SELECTOR, WHOLE, Arguments, fields
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.queries import IMPACT

SCHEMA = fields("selector", selector=SELECTOR, depth=WHOLE, **PAGE)


def call(connection: AgentConnection, arguments: Arguments) -> list[str]:
    return impact_text(connection.ask(IMPACT, parse_params(arguments, IMPACT.params)), 0).split("\n")
