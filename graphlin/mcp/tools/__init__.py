"""The MCP tools. Each is a function that runs in a thread, and gives lines of text or raises `UserError`."""

from collections.abc import Callable, Iterable

from attrs import frozen

from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import Arguments, Schema

PAGE_CHARACTERS = 5_000

_Call = Callable[[AgentConnection, Arguments], Iterable[str]]


@frozen
class Tool:
    """One tool that agents can call. If its schema has `page`, the server cuts a long reply into pages."""

    call: _Call
    schema: Schema
    is_read_only: bool
    """Tells hosts that they need not ask the user first."""


def tool(schema: Schema, *, is_read_only: bool = False) -> Callable[[_Call], Tool]:
    """Declare a function to be a tool. Its docstring is the description that agents read."""
    return lambda call: Tool(call, schema, is_read_only)
