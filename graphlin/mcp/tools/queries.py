"""The MCP tools by which an agent searches the map, inspects a node, sees what depends on it, and reviews changes."""

from graphlin.core.render.lookups import impact_blocks, mentions_blocks, shown_blocks
from graphlin.core.render.queries import mentioned
from graphlin.core.render.reviews import diff_text
from graphlin.core.render.sections import PAGE_BREAK, first_page_and_rest
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import FLAG, PAGE, SELECTOR, TEXT, WHOLE, Arguments, fields, one_of
from graphlin.mcp.tools import PAGE_CHARACTERS, tool
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.queries import FIND, IMPACT, SHOW, FindParams, ImpactParams, ShowParams
from graphlin.workspace.usecases.reviews import DIFF

_MOST = 500
_FIRST_FOUND = 15


@tool(
    fields("text", text=TEXT, kind=TEXT, **PAGE),
    is_read_only=True,
)
def find(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """Search services, routes, tables, files, classes, functions and recorded facts by words of a name or path."""
    if arguments.get("kind", Kind.MODULE) not in list(Kind):
        raise UserError(f"There is no such kind; choose from {', '.join(Kind)}")
    found = connection.ask(FIND, FindParams(arguments["text"], arguments.get("kind"), _MOST))
    if not found.nodes:
        nothing = "Nothing on the map matches. It holds no fields, enum members, variables or strings."
        return first_page_and_rest([nothing, *mentions_blocks(found)], PAGE_CHARACTERS - 1)
    more = ["", f"More than {_MOST} match; give a longer text, or a kind."] if found.more else []
    lines = [*map(mentioned, found.nodes), *more]
    return [*lines[:_FIRST_FOUND], PAGE_BREAK, *lines[_FIRST_FOUND:]] if len(lines) > _FIRST_FOUND else lines


@tool(fields("selector", selector=SELECTOR, source=FLAG, tests=FLAG, **PAGE), is_read_only=True)
def show(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """Who calls, reads, writes or consumes a node, and what it uses, each with its path:line. `source` quotes lines."""
    shown = connection.ask(SHOW, ShowParams(arguments["selector"], arguments.get("source", False)))
    return first_page_and_rest(shown_blocks(shown, arguments.get("tests", False)), PAGE_CHARACTERS - 1)


@tool(fields("selector", selector=SELECTOR, depth=WHOLE, tests=FLAG, **PAGE), is_read_only=True)
def impact(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """What a change to this would affect: callers, entry points, services, data, and the test files to run."""
    affected = connection.ask(IMPACT, ImpactParams(arguments["selector"], arguments.get("depth")))
    blocks = impact_blocks(affected, arguments.get("tests", False), arguments.get("depth"))
    return first_page_and_rest(blocks, PAGE_CHARACTERS - 1)


@tool(fields(base=TEXT, view=one_of(("all", "system")), **PAGE), is_read_only=True)
def changes(connection: AgentConnection, arguments: Arguments) -> list[str]:
    """What the worktree has done to the architecture since a git ref (default HEAD), and which rules that breaks."""
    return diff_text(connection.ask(DIFF, parse_params(arguments, DIFF.params)), 0).split("\n")
