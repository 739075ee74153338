"""The MCP tool by which an agent follows a request or a job through the system."""

from graphlin.core.render.sequences import to_sequence
from graphlin.core.render.traces import trace_text
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import FLAG, PAGE, SELECTOR, TEXT, Arguments, fields, one_of
from graphlin.mcp.tools import tool
from graphlin.workspace.usecases.trace import TRACE, TraceParams


@tool(
    fields("selector", selector=SELECTOR, to=TEXT, source=FLAG, all=FLAG, format=one_of(("text", "mermaid")), **PAGE),
    is_read_only=True,
)
def trace(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """The way from a route or function to tables, queues and services, or to `to`."""
    is_whole = arguments.get("all", False)
    params = TraceParams(arguments["selector"], arguments.get("to"), arguments.get("source", False), not is_whole)
    traced = connection.ask(TRACE, params)
    if arguments.get("format") == "mermaid":
        return to_sequence(traced).split("\n")
    return trace_text(traced, is_whole).replace("`trace A B`", "`to`").replace("`--all`", "`all`").split("\n")
