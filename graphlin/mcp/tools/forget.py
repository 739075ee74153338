"""Remove recorded facts by id or name, all or none. An entity's relationships go with it."""

from collections.abc import Iterator

from graphlin.core.render.facts import tally
from graphlin.core.render.phrases import Json, listed
from graphlin.mcp.line import Line
from graphlin.mcp.schema import TEXT, fields, many

SCHEMA = fields("ids", ids=many(TEXT))


def call(line: Line, arguments: Json) -> Iterator[str]:
    line.peek("summary")
    forgotten = line.act("forget", arguments)
    yield f"Forgot {tally(forgotten)}"
    yield from listed(forgotten, 0, lambda fact: [f"{fact['kind']} {fact['title']}"])
