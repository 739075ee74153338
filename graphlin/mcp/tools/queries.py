"""The MCP tools by which an agent searches the map, inspects a node, sees what depends on it, and reviews changes."""

from graphlin.core.render.queries import impact_text, mentioned, shown_text
from graphlin.core.render.reviews import diff_text
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import PAGE, SELECTOR, TEXT, WHOLE, Arguments, fields, one_of
from graphlin.mcp.tools import tool
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.queries import FIND, IMPACT, SHOW, FindParams
from graphlin.workspace.usecases.reviews import DIFF

_MOST = 500


@tool(
    fields("text", text=TEXT, kind={**TEXT, "description": "Such as route, table or function"}, **PAGE),
    is_read_only=True,
)
def find(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """Search services, routes, tables, files, classes, functions and recorded facts by any part of a name or path."""
    if arguments.get("kind", Kind.MODULE) not in list(Kind):
        raise UserError(f"There is no such kind; choose from {', '.join(Kind)}")
    found = connection.ask(FIND, FindParams(arguments["text"], arguments.get("kind"), _MOST))
    if not found.nodes:
        return ["Nothing on the map matches. It holds names and paths, not the text of files; try a shorter word."]
    more = ["", f"More than {_MOST} match; give a longer text, or a kind."] if found.more else []
    return [*map(mentioned, found.nodes), *more]


@tool(fields("selector", selector=SELECTOR, **PAGE), is_read_only=True)
def show(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """One node: where it is, what it contains, and every edge in and out, each with its path:line."""
    return shown_text(connection.ask(SHOW, parse_params(arguments, SHOW.params)), 0).split("\n")


@tool(fields("selector", selector=SELECTOR, depth=WHOLE, **PAGE), is_read_only=True)
def impact(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """What a change to this would affect: callers, routes, tests, and other services through tables and queues."""
    return impact_text(connection.ask(IMPACT, parse_params(arguments, IMPACT.params)), 0).split("\n")


@tool(fields(base=TEXT, view=one_of(("all", "system")), **PAGE), is_read_only=True)
def changes(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """What the worktree has done to the architecture since a git ref (default HEAD), and which rules that breaks."""
    return diff_text(connection.ask(DIFF, parse_params(arguments, DIFF.params)), 0).split("\n")
