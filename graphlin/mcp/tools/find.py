"""Search services, routes, tables, files, classes, functions and recorded facts by any part of a name or path."""

from graphlin.core.render.phrases import Json, mentioned
from graphlin.mcp.line import Line
from graphlin.mcp.schema import PAGE, TEXT, fields
from graphlin.model.errors import UserError
from graphlin.model.graph import Kind

READ_ONLY = True
SCHEMA = fields("text", text=TEXT, kind={**TEXT, "description": "Such as route, table or function"}, **PAGE)

_MOST = 500


def call(line: Line, arguments: Json) -> list[str]:
    if arguments.get("kind", Kind.MODULE) not in list(Kind):
        raise UserError(f"There is no such kind; choose from {', '.join(Kind)}")
    found = line.ask("find", {**arguments, "limit": _MOST})
    if not found["nodes"]:
        return ["Nothing on the map matches. It holds names and paths, not the text of files; try a shorter word."]
    more = ["", f"More than {_MOST} match; give a longer text, or a kind."] if found["more"] else []
    return [*map(mentioned, found["nodes"]), *more]
