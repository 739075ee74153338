"""The options and the output that `install` and `uninstall` share."""

from argparse import ArgumentParser

from graphlin.cli.output import emit
from graphlin.core.hosts import HOSTS
from graphlin.install.plan import InstallPlan


def add_host_arguments(parser: ArgumentParser, default_scope: str) -> None:
    parser.add_argument("host", choices=list(HOSTS))
    parser.add_argument("--scope", choices=("project", "user"), help=f"this project or all of yours ({default_scope})")
    parser.add_argument("--dry-run", action="store_true", help="show the changes without making them")


def carry_out(plan: InstallPlan, sign: str, dry_run: bool) -> None:
    """Apply a plan and print it. Only Graphlin's entries are shown, since the lines around them may hold keys."""
    if not dry_run:
        plan.apply()
    for change in plan.changes:
        verb = "create" if change.before is None else "delete" if change.after is None else "change"
        emit(f"Would {verb} {change.path}" if dry_run else f"{verb.capitalize()}d {change.path}")
        for what in change.what:
            emit(f"  {sign} {what}")
