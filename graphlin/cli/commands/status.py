"""The `status` command, which says whether the daemon runs and how far it has got. It is polled, so imports little."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from graphlin.cli.commands import command, flag
from graphlin.cli.output import emit, emit_json
from graphlin.daemon.client import Client, DaemonGone, recorded_daemon
from graphlin.worktree.project import Project


@command(flag("--json", "print JSON, with the address and token file for scripts"))
def status(project: Project, args: Namespace) -> None:
    """Say whether the daemon is running, and how far it has got"""
    status: dict[str, Any] = {"running": False, "root": str(project.root), "state_dir": str(project.state_dir)}
    if project.repository_dir != project.state_dir:
        status["repository_dir"] = str(project.repository_dir)
    if client := recorded_daemon(project):
        with suppress(DaemonGone):
            status |= client.status() | {"running": True, "address": client.address}
            status["token_file"] = str(client.token_file)
    if args.json:
        emit_json(status)
    else:
        emit("\n".join(_lines(status, client)))


def _lines(status: dict[str, Any], client: Client | None) -> Iterator[str]:
    if client and status["running"]:
        # These take 80 ms to import, which scripts that poll with --json do not pay.
        from graphlin.core.answers.status import DaemonStatus
        from graphlin.core.render.status import summary_lines, trouble_lines
        from graphlin.model.wire import converter

        daemon = converter.structure(status, DaemonStatus)
        yield f"Watching {daemon.root} at {status['address']} (pid {daemon.pid})"
        yield from (*summary_lines(daemon), *trouble_lines(daemon, client.rule_notes()))
    else:
        yield f"Not watching {status['root']}; start with `graphlin`"
    yield f"State: {status['state_dir']}"
    if "repository_dir" in status:
        yield f"Shared by the repository's worktrees: {status['repository_dir']}"
