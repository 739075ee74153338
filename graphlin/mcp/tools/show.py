"""One node: where it is, what it contains, and every edge in and out, each with its path:line."""

from graphlin.core.render.phrases import Json
from graphlin.core.render.queries import shown_text
from graphlin.mcp.line import Line
from graphlin.mcp.schema import PAGE, SELECTOR, fields

READ_ONLY = True
SCHEMA = fields("selector", selector=SELECTOR, **PAGE)


def call(line: Line, arguments: Json) -> list[str]:
    return shown_text(line.ask("show", arguments), 0).split("\n")
