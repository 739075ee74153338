"""The `gate` command, which keeps an agent from stopping with rules broken. It runs often, so imports little."""

import json
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from graphlin.cli.commands import command, option
from graphlin.cli.output import emit_json
from graphlin.core.activity.payload import HookPayload
from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.launch import GATE_ANSWERS_WITHIN_S
from graphlin.daemon.client import running_daemon
from graphlin.model.errors import UserError
from graphlin.worktree.identity import common_git_dir
from graphlin.worktree.project import Project, repository_root
from graphlin.worktree.worktrees import worktree_roots


@command(option("host", choices=[name for name, host in HOSTS.items() if host.gate]))
def gate(project: Project, args: Namespace) -> None:
    """The hook that sends an agent back while it has broken a rule or left a task unverified

    `graphlin install HOST --gate` has the host run this when its agent stops, with the event on standard input.
    It prints the host's refusal as JSON, or nothing. With no daemon, or on any failure, it lets the agent go.
    """
    host = HOSTS[args.host]
    with suppress(UserError, OSError, ValueError, RecursionError):
        payload = HookPayload.parse(host.name, os.getcwd(), sys.stdin.buffer.read())
        stop = host.read_stop(payload.fields)
        roots = [project.root] if "project" in args else _roots(Path(os.path.realpath(payload.cwd)), Path.cwd())
        daemons = (running_daemon(project._replace(root=root)) for root in roots)
        daemon = next(filter(None, daemons), None) if stop else None
        reason = daemon and json.loads(daemon.request("/api/gate", stop, GATE_ANSWERS_WITHIN_S))["reason"]
        if reason and host.gate:
            emit_json(host.gate.refusal(reason))


def _roots(named: Path, here: Path) -> list[Path]:
    """List the folders that may be the agent's project: those around the one that its event names, then around ours."""
    top, own_top = repository_root(named), repository_root(here)
    # One worktree's map says nothing about the work done in another.
    is_other_worktree = top != own_top and top in worktree_roots(common_git_dir(here))
    return list(dict.fromkeys([*_up_to(named, top), *([] if is_other_worktree else _up_to(here, own_top))]))


def _up_to(folder: Path, top: Path | None) -> list[Path]:
    return [above for above in (folder, *folder.parents) if top is None or above.is_relative_to(top)]
