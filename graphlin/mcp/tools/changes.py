"""What the worktree has done to the architecture since a git ref (default HEAD), and which rules that breaks."""

from graphlin.core.render.reviews import diff_text
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import PAGE, TEXT, Arguments, fields, one_of
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.reviews import DIFF

SCHEMA = fields(base=TEXT, view=one_of(("all", "system")), **PAGE)


def call(connection: AgentConnection, arguments: Arguments) -> list[str]:
    return diff_text(connection.ask(DIFF, parse_params(arguments, DIFF.params)), 0).split("\n")
