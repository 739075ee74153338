"""The `task` and `patch` tools, by which an agent edits files under the project's rules and has its work checked."""

from collections.abc import Iterator

from graphlin.core.render.tasks import outcome_lines, task_list_lines
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.schema import TEXT, Arguments, fields, many, one_of
from graphlin.mcp.tools import tool
from graphlin.model.errors import UserError
from graphlin.model.wire import parse_params
from graphlin.workspace.usecases.tasks import TASKS, AgentTaskParams, TasksParams

_TASK = fields(
    "action",
    action=one_of(("open", "read", "verify", "cancel", "submit", "list")),
    id=TEXT,
    title=TEXT,
    paths=many(TEXT),
    roadmap_item=TEXT,
    check={**TEXT, "description": "Default: all"},
    note=TEXT,
)


@tool(_TASK)
def task(connection: AgentConnection, arguments: Arguments) -> Iterator[str]:
    """Governed work, for when the user asks for it. open (title, paths) starts a task. read (id, paths) gives a token
    for `patch`: call it, then read those files. verify (id) has Graphlin run the project's checks; any later edit voids
    a pass. cancel (id) stops them. submit (id) hands the task to the user for review. list shows tasks and checks.
    """
    if arguments["action"] == "list":
        return task_list_lines(connection.ask(TASKS, TasksParams(arguments.get("id", ""), closed=5)))
    if arguments["action"] != "open" and not arguments.get("id"):
        raise UserError(f"{arguments['action']} needs the task's `id`; give it, or open a task")
    return outcome_lines(connection.act_on_task(parse_params(arguments, AgentTaskParams)))


_PATCH = fields(
    "token", "edits", token=TEXT, edits=many(fields("path", path=TEXT, old=TEXT, new=TEXT, delete={"type": "boolean"}))
)


@tool(_PATCH)
def patch(connection: AgentConnection, arguments: Arguments) -> Iterator[str]:
    """Edit files under a token from `task`, all or none. Refused if a file changed since the token, or a rule would
    break. `old` must occur exactly once; leave it out to create a file. Returns a receipt and the next token.
    """
    return outcome_lines(connection.act_on_task(parse_params({**arguments, "action": "patch"}, AgentTaskParams)))
