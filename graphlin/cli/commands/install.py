"""Connect a coding agent: add the passive hook and the MCP server to its settings

Only Graphlin's own entries are written, and never into a file that git tracks. Running it again changes nothing.
"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._hosts import add_host_arguments, carry_out
from graphlin.cli.output import emit
from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.descriptor import InstallScope
from graphlin.install.connect import plan_install
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    by_project = " and ".join(name for name, host in HOSTS.items() if host.scopes[0] is InstallScope.PROJECT)
    add_host_arguments(parser, f"default: project for {by_project}, user for the others")
    parser.add_argument("--no-mcp", action="store_true", help="add the hook alone, so the model sees nothing new")
    parser.add_argument(
        "--gate", action="store_true", help="send the agent back if it stops with a rule broken or a task unverified"
    )


def run(project: Project, args: Namespace) -> None:
    host = HOSTS[args.host]
    plan = plan_install(
        project, host, args.scope and InstallScope(args.scope), with_server=not args.no_mcp, with_gate=args.gate
    )
    carry_out(plan, "+", args.dry_run)
    if not plan.changes:
        emit(f"{host.title} is connected already; nothing changed.")
    elif not args.dry_run:
        emit(f"{host.title} is connected. {host.next_step} `graphlin` opens the map.")
        if args.gate:
            emit("The gate acts while the daemon runs. Installing again without --gate takes it out.")
