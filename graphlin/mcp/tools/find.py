"""Search services, routes, tables, files, classes, functions and recorded facts by any part of a name or path."""

from graphlin.core.render.phrases import mentioned
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import PAGE, TEXT, Arguments, fields
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind
from graphlin.workspace.usecases.queries import FIND, FindParams

SCHEMA = fields("text", text=TEXT, kind={**TEXT, "description": "Such as route, table or function"}, **PAGE)

_MOST = 500


def call(connection: AgentConnection, arguments: Arguments) -> list[str]:
    if arguments.get("kind", Kind.MODULE) not in list(Kind):
        raise UserError(f"There is no such kind; choose from {', '.join(Kind)}")
    found = connection.ask(FIND, FindParams(arguments["text"], arguments.get("kind"), _MOST))
    if not found.nodes:
        return ["Nothing on the map matches. It holds names and paths, not the text of files; try a shorter word."]
    more = ["", f"More than {_MOST} match; give a longer text, or a kind."] if found.more else []
    return [*map(mentioned, found.nodes), *more]
