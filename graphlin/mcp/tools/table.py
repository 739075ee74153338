"""The table of MCP tools."""

from collections.abc import Callable, Iterable

from attrs import frozen

from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import Arguments, Schema
from graphlin.mcp.tools import changes, control, find, forget, impact, overview, patch, record, show, task


@frozen
class Tool:
    """One tool that agents can call. If its schema has `page`, the server cuts a long reply into pages."""

    description: str | None
    schema: Schema
    call: Callable[[AgentConnection, Arguments], Iterable[str]]
    """Runs in a thread, and gives lines of text or raises `UserError`."""
    is_read_only: bool = False
    """Tells hosts that they need not ask the user first."""


TOOLS = {
    "changes": Tool(changes.__doc__, changes.SCHEMA, changes.call, is_read_only=True),
    "control": Tool(control.__doc__, control.SCHEMA, control.call),
    "find": Tool(find.__doc__, find.SCHEMA, find.call, is_read_only=True),
    "forget": Tool(forget.__doc__, forget.SCHEMA, forget.call),
    "impact": Tool(impact.__doc__, impact.SCHEMA, impact.call, is_read_only=True),
    "overview": Tool(overview.__doc__, overview.SCHEMA, overview.call, is_read_only=True),
    "patch": Tool(patch.__doc__, patch.SCHEMA, patch.call),
    "record": Tool(record.__doc__, record.SCHEMA, record.call),
    "show": Tool(show.__doc__, show.SCHEMA, show.call, is_read_only=True),
    "task": Tool(task.__doc__, task.SCHEMA, task.call),
}
