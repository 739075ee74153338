"""The `gate` command, which keeps an agent from stopping with rules broken. It runs often, so imports little."""

import json
import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterable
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
from graphlin.worktree.project import Project, printable, repository_root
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
        if not (host.gate and (stop := host.read_stop(payload.fields))):
            return
        named, request = Path(os.path.realpath(payload.cwd)), _GateRequest(project, stop)
        own = request.send([project.root] if "project" in args else _roots(named, Path.cwd()))
        if "project" not in args:
            for place in (Path(os.path.realpath(named / str(each.value))) for each in host.gate.places(payload.fields)):
                request.send(_up_to(place, repository_root(place)))
            for other in worktree_roots(common_git_dir(named)):
                request.send([other], only_if_edited=True)
        reasons = {root: reason for root, reason in request.answers.items() if reason}
        if lines := [text if root == own else f"In {printable(str(root))}: {text}" for root, text in reasons.items()]:
            emit_json(host.gate.refusal("\n".join(lines)))


class _GateRequest:
    """Asks the daemon of each project that an agent has worked in whether it may stop, all within one time limit."""

    def __init__(self, project: Project, stop: dict[str, object]) -> None:
        self._project, self._stop = project, stop
        self._deadline = time.monotonic() + GATE_ANSWERS_WITHIN_S
        self.answers: dict[Path, str | None] = {}
        """Why each project that was asked sends the agent back, if it does."""

    def send(self, roots: Iterable[Path], **options: bool) -> Path | None:
        """Ask the first of these folders that a daemon watches, unless it has been asked, and give that folder."""
        with suppress(UserError, OSError, ValueError):
            for root in roots:
                if root in self.answers or (seconds := self._deadline - time.monotonic()) <= 0:
                    return root
                if daemon := running_daemon(self._project._replace(root=root)):
                    self.answers[root] = json.loads(daemon.request("/api/gate", self._stop | options, seconds))[
                        "reason"
                    ]
                    return root
        return None


def _roots(named: Path, here: Path) -> list[Path]:
    """List the folders that may be the agent's project: those around the one that its event names, then around ours."""
    top, own_top = repository_root(named), repository_root(here)
    # One worktree's map says nothing about the work done in another.
    is_other_worktree = top != own_top and top in worktree_roots(common_git_dir(here))
    return list(dict.fromkeys([*_up_to(named, top), *([] if is_other_worktree else _up_to(here, own_top))]))


def _up_to(folder: Path, top: Path | None) -> list[Path]:
    return [above for above in (folder, *folder.parents) if top is None or above.is_relative_to(top)]
