"""Finds out for `graphlin doctor` why the map shows nothing, and gives a remedy for each problem."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from attrs import frozen

from graphlin.core.govern.faults import config_faults
from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.descriptor import Host, InstallScope, Machine
from graphlin.core.hosts.launch import HOOK_NAME, NAME, Launch, is_own_server, own_hooks
from graphlin.core.hosts.targets import HookEntries, InstallTarget, OwnFile, ServerEntry, SettingsFile
from graphlin.daemon.client import DaemonGone, recorded_daemon
from graphlin.daemon.switches import current_policy
from graphlin.install.editor import value_at
from graphlin.install.machine import LocalMachine, read_text
from graphlin.install.plan import InstallPlan
from graphlin.model.errors import UserError
from graphlin.store.policy import load_policy
from graphlin.worktree.git import GIT_FAILED, GitFailed, has_repository, run_git
from graphlin.worktree.listing import Listing
from graphlin.worktree.packs import read_packs
from graphlin.worktree.project import Project

_TIMEOUT_S = 5


@frozen
class DoctorFinding:
    check: str
    level: Literal["ok", "note", "problem"]
    message: str
    remedy: str | None = None
    host: str | None = None


def diagnose(project: Project) -> list[DoctorFinding]:
    status, activity = _ask_daemon(project)
    findings = [*_git_findings(project), *_daemon_findings(project, status), *_config_findings(project, status)]
    heard = {agent["host"] for agent in activity["agents"]} if activity else None
    for host in HOSTS.values():
        findings += _host_findings(project, host, heard)
    if not any(finding.check == "hook" and finding.level != "note" for finding in findings):
        remedy = f"run `graphlin install HOST`, where HOST is one of {', '.join(HOSTS)}"
        findings.append(DoctorFinding("hook", "problem", "No agent has the hook, so the map shows no activity", remedy))
    if activity and (missed := activity["unknown_events"] + activity["dropped_events"]):
        message = f"{missed:,} of the hook's events were too large or not understood"
        findings.append(DoctorFinding("events", "note", message, "upgrade Graphlin if a host is newer than it"))
    return findings


def _ask_daemon(project: Project) -> tuple[Any, Any]:
    with suppress(DaemonGone):
        if client := recorded_daemon(project):
            return client.status(), json.loads(client.request("/api/activity", timeout=_TIMEOUT_S))
    return None, None


def _git_findings(project: Project) -> Iterator[DoctorFinding]:
    try:
        if has_repository(project.root):
            run_git(project.root, "ls-files")
    except GitFailed as failure:
        yield DoctorFinding("git", "problem", f"{GIT_FAILED} ({failure.said})", failure.remedy)


def _daemon_findings(project: Project, status: Any) -> Iterator[DoctorFinding]:
    if status is None:
        yield DoctorFinding("daemon", "problem", f"No daemon is watching {project.root}", "run `graphlin` there")
    elif status["problem"]:
        remedy = "mend that, and the daemon catches up by itself"
        yield DoctorFinding("daemon", "problem", f"The map is not live: {status['problem']}", remedy)
    else:
        yield DoctorFinding("daemon", "ok", f"The daemon is watching {project.root}")
    with suppress(GitFailed):
        if not current_policy(project).read_source:
            remedy = "run `graphlin policy read_source on`"
            yield DoctorFinding("policy", "note", "read_source is off, so the map shows files only", remedy)


def _config_findings(project: Project, status: Any) -> Iterator[DoctorFinding]:
    """Read `graphlin.toml` and its packs here, since a mistake in them may be why no daemon starts."""
    faults: list[str] = []
    try:
        faults += config_faults(config := Listing(project).config)
        if packs := read_packs(project.root, config, load_policy(project.repository_dir)):
            from graphlin.packs import load_rules  # Takes 130 ms to import, and few projects have packs.

            load_rules(packs)
    except UserError as error:
        faults.append(str(error))
    for fault in faults:
        if not status or fault != status["problem"]:
            yield DoctorFinding("config", "problem", *fault.rsplit("; ", 1))
    for note in client.rule_notes() if status and (client := recorded_daemon(project)) else ():
        yield DoctorFinding("rules", "note", note, "see `graphlin check`")


def _host_findings(project: Project, host: Host, heard: set[str] | None) -> Iterator[DoctorFinding]:
    def finding(check: str, level: Literal["ok", "note", "problem"], message: str, remedy: str | None) -> DoctorFinding:
        return DoctorFinding(check, level, f"{host.title}: {message}", remedy, host.name)

    machine = LocalMachine(project)
    commands: dict[InstallScope, list[list[str]]] = {}

    def install_again(scope: InstallScope) -> str:
        has_gate = any("gate" in words for words in commands[scope])
        return f"run `graphlin install {host.name} --scope {scope}{' --gate' * has_gate}`"

    for scope in host.scopes:
        targets = host.targets(scope, Launch(), machine)
        try:
            with suppress(GitFailed):  # It has a finding of its own.
                InstallPlan(project).uninstall(targets)
            commands[scope] = [command for target in targets for command in _hook_commands(target, machine)]
        except UserError as error:
            cause, _, remedy = str(error).rpartition("; ")
            yield finding("settings", "problem", cause, remedy)
        else:
            for lack in _lacks(targets, machine):
                yield finding("version", "note", lack, install_again(scope))
    if not any(commands.values()) and not host.has_hook_elsewhere(machine):
        if shutil.which(host.name) or shutil.which(f"{host.name}-cli"):
            yield finding("hook", "note", "is on this machine, with no hook", f"run `graphlin install {host.name}`")
        return
    faults = {(scope, fault) for scope in commands for words in commands[scope] if (fault := _fault(project, words))}
    for scope, fault in sorted(faults):
        yield finding("hook", "problem", fault, install_again(scope))
    if not faults:
        yield finding("hook", "ok", "the hook is installed", None)
    obstacles = host.obstacles(machine)
    for obstacle in obstacles:
        yield finding("trust", "problem", obstacle.cause, obstacle.remedy)
    if heard is not None and host.name in heard:
        yield finding("events", "ok", "events have arrived", None)
    elif heard is not None and not faults and not obstacles:
        remedy = f"start a new {host.title} session in {project.root}, trust what it asks about, and give it a task"
        yield finding("events", "note" if heard else "problem", "no event has been seen yet", remedy)


def _lacks(targets: list[InstallTarget], machine: Machine) -> Iterator[str]:
    """Say what an earlier release's install lacks, of what an install writes now."""
    own_files = [target for target in targets if isinstance(target, OwnFile)]
    if any(isinstance(file.content, str) and machine.text(file.path) not in ("", file.content) for file in own_files):
        yield "its plugin is that of another release"
    is_file_missing = any(file.is_for_server and not machine.exists(file.path) for file in own_files)
    for settings in (target for target in targets if isinstance(target, SettingsFile)):
        for server in (entry for entry in settings.entries if isinstance(entry, ServerEntry)):
            present = value_at(machine.setting(settings.path, settings.format), (*server.table, NAME))
            if is_own_server(present) and (is_file_missing or _variables(server.definition) - _variables(present)):
                yield "the MCP server is not given all its variables, so it may have no classifier or browser"


def _variables(server: Any) -> set[str]:
    tables = (server.get("env"), server.get("env_vars"))
    return {str(name) for table in tables if isinstance(table, dict | list) for name in table}


def _hook_commands(target: InstallTarget, machine: Machine) -> list[list[str]]:
    """List the hook commands that are in a host's settings file now, each split into words."""
    if isinstance(target, OwnFile):
        with suppress(ValueError):
            return list(_commands_in(json.loads(read_text(Path(target.path)) or "{}")))
    elif isinstance(target, SettingsFile) and any(isinstance(entry, HookEntries) for entry in target.entries):
        hooks = machine.setting(target.path, target.format, "hooks")
        return list(_commands_in([value_at(hooks, path) for path in own_hooks(hooks)]))
    return []


def _commands_in(value: Any) -> Iterator[list[str]]:
    if isinstance(value, dict) and NAME in str(value.get("command")):
        for command in filter(None, (value["command"], value.get("gate"))):
            yield list(map(str, command)) if isinstance(command, list) else shlex.split(str(command))
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _commands_in(inner)


def _fault(project: Project, words: list[str]) -> str | None:
    """Say what is wrong with an installed hook command, if anything is."""
    executable = next((word for word in reversed(words) if word.endswith((HOOK_NAME, NAME))), HOOK_NAME)
    if not shutil.which(executable):
        return f"the hook runs {executable}, which is missing"
    given = [word.partition("=")[2] for word in words if word.startswith("GRAPHLIN_DATA_DIR=")]
    if given and os.path.realpath(given[0]) != str(project.data_dir):
        return f"the hook reports to {given[0]}, but the data folder is {project.data_dir}"
    return None
