"""Say why nothing is showing, and what to do about it

Checks the daemon, each agent's hook, whether the agent trusts it, and whether its events arrive. Exits 1 on a problem.
"""

from argparse import ArgumentParser, Namespace

from graphlin.cli.output import emit, emit_json
from graphlin.install.doctor import diagnose
from graphlin.worktree.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(project: Project, args: Namespace) -> int:
    findings = diagnose(project)
    is_well = all(finding.level != "problem" for finding in findings)
    if args.json:
        emit_json({"ok": is_well, "findings": findings})
    else:
        for finding in findings:
            emit(f"{finding.level:<8} {finding.message}" + (f"\n{'':<8} → {finding.remedy}" if finding.remedy else ""))
    return 0 if is_well else 1
