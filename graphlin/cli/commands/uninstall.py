"""Remove Graphlin's entries from a coding agent's settings, and nothing else"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.commands._hosts import add_host_arguments, carry_out
from graphlin.cli.output import emit, say
from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.descriptor import InstallScope
from graphlin.install.connect import plan_uninstall
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    add_host_arguments(parser, "default: both")


def run(project: Project, args: Namespace) -> None:
    host = HOSTS[args.host]
    plan = plan_uninstall(project, host, args.scope and InstallScope(args.scope))
    carry_out(plan, "-", args.dry_run)
    for path in plan.tracked:
        say(f"git tracks {path}, so it is left alone; remove Graphlin's entries from it by hand")
    if not plan.changes and not plan.tracked:
        emit(f"{host.title} has no entry of Graphlin's; nothing changed.")
