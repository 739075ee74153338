"""The MCP tool by which an agent follows a request or a job through the system."""

from graphlin.core.render.traces import trace_text
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import PAGE, TEXT, Arguments, fields
from graphlin.mcp.tools import tool
from graphlin.workspace.usecases.trace import TRACE, TraceParams

_FLAG = {"type": "boolean"}


@tool(fields("selector", selector=TEXT, to=TEXT, source=_FLAG, all=_FLAG, **PAGE), is_read_only=True)
def trace(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """The way from a route or function to tables, queues and services, or to `to`."""
    is_whole = arguments.get("all", False)
    params = TraceParams(arguments["selector"], arguments.get("to"), arguments.get("source", False), not is_whole)
    traced = connection.ask(TRACE, params)
    return trace_text(traced, is_whole).replace("`trace A B`", "`to`").replace("`--all`", "`all`").split("\n")
