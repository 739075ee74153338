"""What the worktree has done to the architecture since a git ref (default HEAD), and which rules that breaks."""

from graphlin.core.render.phrases import Json
from graphlin.core.render.reviews import diff_text
from graphlin.mcp.line import Line
from graphlin.mcp.schema import PAGE, TEXT, fields, one_of

READ_ONLY = True
SCHEMA = fields(base=TEXT, view=one_of(("all", "system")), **PAGE)


def call(line: Line, arguments: Json) -> list[str]:
    return diff_text(line.ask("diff", arguments), 0).split("\n")
