"""The commands that connect coding agents, and say why one is not connected."""

from argparse import Namespace
from pathlib import Path

from graphlin.cli.commands import Option, command, flag, option
from graphlin.cli.output import emit, emit_json, say
from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.descriptor import InstallScope
from graphlin.install.doctor import diagnose
from graphlin.install.packages import write_packages
from graphlin.install.plan import InstallPlan, plan_install, plan_uninstall
from graphlin.worktree.project import Project

_BY_PROJECT = " and ".join(name for name, host in HOSTS.items() if host.scopes[0] is InstallScope.PROJECT)


def _host_options(default_scope: str) -> list[Option]:
    return [
        option("host", choices=list(HOSTS)),
        option("--scope", choices=("project", "user"), help=f"this project or all of yours ({default_scope})"),
        flag("--dry-run", "show the changes without making them"),
    ]


@command(
    *_host_options(f"default: project for {_BY_PROJECT}, user for the others"),
    flag("--no-mcp", "add the hook alone, so the model sees nothing new"),
    flag("--gate", "send the agent back if it stops with a rule broken or a task unverified"),
)
def install(project: Project, args: Namespace) -> None:
    """Connect a coding agent: add the passive hook and the MCP server to its settings

    Only Graphlin's own entries are written, and never into a file that git tracks. Running it again changes nothing.
    """
    host = HOSTS[args.host]
    scope = args.scope and InstallScope(args.scope)
    plan = plan_install(project, host, scope, with_server=not args.no_mcp, with_gate=args.gate)
    _carry_out(plan, "+", args.dry_run)
    if not plan.changes:
        emit(f"{host.title} is connected already; nothing changed.")
    elif not args.dry_run:
        emit(f"{host.title} is connected. {host.next_step} `graphlin` opens the map.")
        if args.gate:
            emit("The gate acts while the daemon runs. Installing again without --gate takes it out.")


@command(*_host_options("default: both"))
def uninstall(project: Project, args: Namespace) -> None:
    """Remove Graphlin's entries from a coding agent's settings, and nothing else"""
    host = HOSTS[args.host]
    plan = plan_uninstall(project, host, args.scope and InstallScope(args.scope))
    _carry_out(plan, "-", args.dry_run)
    for path in plan.tracked:
        say(f"git tracks {path}, so it is left alone; remove Graphlin's entries from it by hand")
    if not plan.changes and not plan.tracked:
        emit(f"{host.title} has no entry of Graphlin's; nothing changed.")


@command(
    option("folder", type=Path, help="a new or empty folder, or one that this command wrote"),
    flag("--shareable", "find Graphlin on PATH, to suit other machines"),
)
def package(project: Project, args: Namespace) -> None:
    """Write Graphlin's plugin packages for each coding agent into a folder

    A package adds skills and commands to the hook and the MCP server. It is the alternative to `graphlin install`.
    """
    usage = write_packages(project, args.folder.absolute(), shareable=args.shareable)
    emit(f"Wrote the packages. Install one with its host:\n{usage}")


@command(flag("--json", "print the findings as JSON"))
def doctor(project: Project, args: Namespace) -> int:
    """Say why nothing is showing, and what to do about it

    Checks the daemon, each agent's hook, whether the agent trusts it, and whether its events arrive.
    Exits 1 on a problem.
    """
    findings = diagnose(project)
    is_well = all(finding.level != "problem" for finding in findings)
    if args.json:
        emit_json({"ok": is_well, "findings": findings})
    else:
        for finding in findings:
            emit(f"{finding.level:<8} {finding.message}" + (f"\n{'':<8} → {finding.remedy}" if finding.remedy else ""))
    return 0 if is_well else 1


def _carry_out(plan: InstallPlan, sign: str, dry_run: bool) -> None:
    """Apply an install or uninstall, and print Graphlin's entries alone, since other lines may hold secrets."""
    if not dry_run:
        plan.apply()
    for change in plan.changes:
        verb = "create" if change.before is None else "delete" if change.after is None else "change"
        emit(f"Would {verb} {change.path}" if dry_run else f"{verb.capitalize()}d {change.path}")
        for what in change.what:
            emit(f"  {sign} {what}")
