"""What a change to this would affect: callers, routes, tests, and other services through tables and queues."""

from graphlin.core.render.phrases import Json
from graphlin.core.render.queries import impact_text
from graphlin.mcp.line import Line
from graphlin.mcp.schema import PAGE, SELECTOR, WHOLE, fields

READ_ONLY = True
SCHEMA = fields("selector", selector=SELECTOR, depth=WHOLE, **PAGE)


def call(line: Line, arguments: Json) -> list[str]:
    return impact_text(line.ask("impact", arguments), 0).split("\n")
