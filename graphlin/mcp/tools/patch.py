"""Edit files under a token from `task`, all or none. Refused if a file changed since the token, or a rule would break.
`old` must occur exactly once; leave it out to create a file. Returns a receipt and the next token.
"""

from collections.abc import Iterator

from graphlin.core.render.phrases import Json
from graphlin.core.render.tasks import outcome_lines
from graphlin.mcp.line import Line
from graphlin.mcp.schema import TEXT, fields, many

SCHEMA = fields(
    "token", "edits", token=TEXT, edits=many(fields("path", path=TEXT, old=TEXT, new=TEXT, delete={"type": "boolean"}))
)


def call(line: Line, arguments: Json) -> Iterator[str]:
    return outcome_lines(line.govern({**arguments, "action": "patch"}))
