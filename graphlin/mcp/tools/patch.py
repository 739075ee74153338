"""Edit files under a token from `task`, all or none. Refused if a file changed since the token, or a rule would break.
`old` must occur exactly once; leave it out to create a file. Returns a receipt and the next token.
"""

from collections.abc import Iterator

from graphlin.core.render.tasks import outcome_lines
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import TEXT, Arguments, fields, many
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.tasks import AgentTaskParams

SCHEMA = fields(
    "token", "edits", token=TEXT, edits=many(fields("path", path=TEXT, old=TEXT, new=TEXT, delete={"type": "boolean"}))
)


def call(connection: AgentConnection, arguments: Arguments) -> Iterator[str]:
    return outcome_lines(connection.act_on_task(parse_params({**arguments, "action": "patch"}, AgentTaskParams)))
