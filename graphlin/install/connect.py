"""Plans the changes that `graphlin install` and `graphlin uninstall` make for one host."""

from pathlib import Path

from attrs import evolve

from graphlin.core.hosts.descriptor import Host, InstallScope
from graphlin.core.hosts.launch import Launch
from graphlin.core.hosts.targets import InstallTarget, ServerEntry, SettingsFile
from graphlin.install.machine import LocalMachine, this_installation
from graphlin.install.plan import InstallPlan
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project


def plan_install(
    project: Project, host: Host, scope: InstallScope | None, *, with_server: bool, with_gate: bool = False
) -> InstallPlan:
    if with_gate and not host.gate:
        raise UserError(f"{host.title} lets no hook refuse a stop; leave out --gate")
    targets = _targets(project, host, scope or host.scopes[0], evolve(this_installation(project), gate=with_gate))
    plan = InstallPlan(project)
    plan.install(targets if with_server else without_server(targets))
    if plan.tracked:
        others = [f"use --scope {other}, or " for other in host.scopes if other != (scope or host.scopes[0])]
        raise UserError(f"git tracks {plan.tracked[0]}, so it is left alone; {''.join(others)}see `graphlin package`")
    return plan


def plan_uninstall(project: Project, host: Host, scope: InstallScope | None) -> InstallPlan:
    plan = InstallPlan(project)
    for each in [scope] if scope else host.scopes:
        plan.uninstall(_targets(project, host, each, Launch()))
    return plan


def without_server(targets: list[InstallTarget]) -> list[InstallTarget]:
    kept: list[InstallTarget] = []
    for target in targets:
        if not isinstance(target, SettingsFile):
            kept.append(target)
        elif entries := tuple(entry for entry in target.entries if not isinstance(entry, ServerEntry)):
            kept.append(evolve(target, entries=entries))
    return kept


def _targets(project: Project, host: Host, scope: InstallScope, launch: Launch) -> list[InstallTarget]:
    if scope not in host.scopes:
        raise UserError(f"{host.title} has no {scope} scope for hooks; leave out --scope")
    targets = host.targets(scope, launch, LocalMachine(project))
    for path in (Path(target.path) for target in targets if scope is InstallScope.PROJECT):
        # A repository is untrusted, and must not choose which file is written.
        if path.is_relative_to(project.root) and not path.resolve().is_relative_to(project.root):
            raise UserError(f"{path} leads out of the project through a link; remove the link, or give --scope user")
    return targets
