"""The `mcp` command, which serves the map to a coding agent as MCP tools, over standard input and output."""

import os
from argparse import Namespace

from graphlin.cli.commands import command, flag, option
from graphlin.core.hosts.variables import unset_variables
from graphlin.mcp.connection import AgentConnection
from graphlin.mcp.server import serve
from graphlin.worktree.project import Project, locate

_IDLE_EXIT_S = 1_800


@command(
    option(
        "--idle-exit",
        type=float,
        default=_IDLE_EXIT_S,
        metavar="SECONDS",
        help=f"how long a daemon started here outlives its last use; 0 for ever (default: {_IDLE_EXIT_S})",
    ),
    flag("--no-project", "have each tool call name its git worktree"),
)
def mcp(project: Project, args: Namespace) -> None:
    """Serve the map to a coding agent over MCP, on standard input and output

    The first tool call starts the project's daemon if it is not running. A daemon started so exits when it is unused.
    """
    for name in unset_variables(os.environ):
        del os.environ[name]
    project = locate(str(project.root))  # One of those may have named the data folder.
    serve(AgentConnection(project, args.idle_exit, has_project=not args.no_project))
