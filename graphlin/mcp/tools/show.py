"""One node: where it is, what it contains, and every edge in and out, each with its path:line."""

from graphlin.core.render.queries import shown_text
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import PAGE, SELECTOR, Arguments, fields
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.queries import SHOW

SCHEMA = fields("selector", selector=SELECTOR, **PAGE)


def call(connection: AgentConnection, arguments: Arguments) -> list[str]:
    return shown_text(connection.ask(SHOW, parse_params(arguments, SHOW.params)), 0).split("\n")
