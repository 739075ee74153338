"""The `gate` command, which keeps an agent from stopping with rules broken. It runs often, so imports little."""

import json
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from graphlin.cli.commands import command, option
from graphlin.cli.output import emit_json
from graphlin.core.hosts import HOSTS
from graphlin.core.hosts.launch import GATE_ANSWERS_WITHIN_S
from graphlin.daemon.client import running_daemon
from graphlin.model.errors import UserError
from graphlin.worktree.project import Project, repository_root


@command(option("host", choices=[name for name, host in HOSTS.items() if host.gate]))
def gate(project: Project, args: Namespace) -> None:
    """The hook that sends an agent back while it has broken a rule or left a task unverified

    `graphlin install HOST --gate` has the host run this when its agent stops, with the event on standard input.
    It prints the host's refusal as JSON, or nothing. With no daemon, or on any failure, it lets the agent go.
    """
    host = HOSTS[args.host]
    with suppress(UserError, OSError, ValueError, RecursionError):
        stop = host.read_stop(sys.stdin.buffer.read())
        daemons = (running_daemon(project._replace(root=root)) for root in _roots(project, "project" in args))
        daemon = next(filter(None, daemons), None) if stop else None
        reason = daemon and json.loads(daemon.request("/api/gate", stop, GATE_ANSWERS_WITHIN_S))["reason"]
        if reason and host.gate:
            emit_json(host.gate.refusal(reason))


def _roots(project: Project, is_named: bool) -> list[Path]:
    """List the folders that may be the agent's project, from the current one up to the top of the repository."""
    if is_named:
        return [project.root]
    here = Path.cwd().resolve()
    top = repository_root(here)
    return [folder for folder in (here, *here.parents) if top is None or folder.is_relative_to(top)]
