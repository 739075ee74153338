"""Governed work, for when the user asks for it. open (title, paths) starts a task. read (id, paths) gives a token for
`patch`: call it, then read those files. verify (id) has Graphlin run the project's checks; any later edit voids a pass.
submit (id) hands the task to the user for review. list shows tasks and checks.
"""

from collections.abc import Iterator

from graphlin.core.render.phrases import Json
from graphlin.core.render.tasks import board_lines, outcome_lines
from graphlin.mcp.line import Line
from graphlin.mcp.schema import TEXT, fields, many, one_of
from graphlin.model.errors import UserError

SCHEMA = fields(
    "action",
    action=one_of(("open", "read", "verify", "submit", "list")),
    id=TEXT,
    title=TEXT,
    paths=many(TEXT),
    roadmap_item=TEXT,
    check={**TEXT, "description": "Default: all"},
    note=TEXT,
)


def call(line: Line, arguments: Json) -> Iterator[str]:
    if arguments["action"] == "list":
        return board_lines(line.ask("tasks", {"id": arguments.get("id", ""), "closed": 5}))
    if arguments["action"] != "open" and not arguments.get("id"):
        raise UserError(f"{arguments['action']} needs the task's `id`; give it, or open a task")
    return outcome_lines(line.govern(arguments))
