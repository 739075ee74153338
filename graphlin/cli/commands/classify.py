"""The `classify` command, which has the daemon ask the classifier about files, and shows its progress."""

import json
import os
import sys
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress

from graphlin.cli.commands import command, flag, number, option
from graphlin.cli.output import emit, emit_json, say
from graphlin.core.answers.status import DaemonStatus, RunningClassifierStatus, SweepReport
from graphlin.core.render.phrases import counted
from graphlin.daemon.access import ask
from graphlin.daemon.client import Client, DaemonGone, running_daemon
from graphlin.daemon.launch import ensure_daemon, stop_daemon
from graphlin.daemon.switches import current_policy
from graphlin.model.errors import UserError
from graphlin.model.wire import converter, from_json
from graphlin.workspace.usecases import PathParams
from graphlin.workspace.usecases.policy import REQUESTS
from graphlin.worktree.project import Project

DEFAULT_BUDGET = 1_000_000
_BUDGET_HELP = f"start no request that could pass this many input tokens in all (default: {DEFAULT_BUDGET:,})"
_TOKENS = number(int, 1, 10**12 - 1, "a positive whole number")
_IDLE_EXIT_S = 30
_POLL_S = 0.2
_LOG_EVERY_S = 5


@command(
    option("path", nargs="?", metavar="PATH", help="a file or folder (default: the whole project)"),
    option("--budget", type=_TOKENS, default=DEFAULT_BUDGET, metavar="TOKENS", help=_BUDGET_HELP),
    flag("--dry-run", "print each request's body on a line, and send nothing"),
    flag("--json", "print the summary as JSON"),
)
def classify(project: Project, args: Namespace) -> int:
    """Ask the classifier about the calls that parsing left open

    Sends redacted snippets of every such file, or of those at PATH, so it needs `graphlin policy send_source on`.
    Answers that are cached cost nothing. Exit status 1 means that some candidates are still unanswered.
    """
    path = _within(project, args.path)
    if args.dry_run:
        _preview(project, path, args.budget)
        return 0
    if not current_policy(project).may_send:
        raise UserError("Nothing is sent without consent; see `--dry-run`, then run `graphlin policy send_source on`")
    running = running_daemon(project)
    try:
        report = _sweep(running or ensure_daemon(project, idle_exit_s=_IDLE_EXIT_S), path, args.budget)
    finally:
        if not running:
            stop_daemon(project)
    if args.json:
        emit_json(report)
    else:
        emit("\n".join(_summary(report)))
    return int(bool(report.stopped or report.unanswered))


def _preview(project: Project, path: str, budget: int) -> None:
    preview = ask(project, REQUESTS, PathParams(path))
    for request in preview.requests:
        at_most = " (less whatever stage A removes)" if request.stage == "B" else ""
        say(f"{request.path}: stage {request.stage}{at_most}")
        # A character that could drive the terminal goes out as its JSON escape.
        emit("".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in request.body))
    tokens = sum(request.tokens for request in preview.requests)
    limit = f" The budget of {budget:,} may end it sooner." if tokens > budget else ""
    count = counted(len(preview.requests), "request")
    say(f"Nothing was sent. At most {count} and about {tokens:,} tokens would go to {preview.url}.{limit}")


def _sweep(client: Client, path: str, budget: int) -> SweepReport:
    # Not joined on the way out: the process's end closes the connection, and that cancels the sweep.
    reply = ThreadPoolExecutor(1).submit(client.request, "/api/classifier/sweep", {"path": path, "budget": budget})
    columns = "Classifying", BarColumn(), MofNCompleteColumn(), "files, {task.description}"
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task, said_at = bar.add_task("", total=None), time.monotonic()
    if sys.stderr.isatty():
        bar.start()
    try:
        while not wait([reply], _POLL_S).done:
            with suppress(DaemonGone):
                status = converter.structure(client.status(), DaemonStatus).classifier
                if isinstance(status, RunningClassifierStatus) and (sweep := status.sweep):
                    spent = f"{sweep.tokens:,} of {budget:,} tokens"
                    bar.update(task, description=spent, completed=sweep.done, total=sweep.files)
                    if not sys.stderr.isatty() and time.monotonic() - said_at > _LOG_EVERY_S:
                        said_at = time.monotonic()
                        say(f"Classified {sweep.done:,} of {sweep.files:,} files, {spent}")
    finally:
        if sys.stderr.isatty():
            bar.stop()
    return from_json(reply.result(), SweepReport)


def _summary(report: SweepReport) -> list[str]:
    results = ", ".join(f"{count:,} {result}" for result, count in sorted(report.results.items()))
    lines = [
        f"Classified {report.done:,} of {counted(report.files, 'file')}; tokens used: {report.tokens:,}",
        f"Candidates: {results or 'none judged'}",
    ]
    if report.left_out:
        lines.append(f"Left out, past the limits on size: {counted(report.left_out, 'candidate')}")
    if report.unanswered:
        lines.append(f"Unanswered: {counted(report.unanswered, 'candidate')}; run this again to ask for them")
    if report.problem:
        lines.append(report.problem)
    if report.stopped == "budget":
        lines.append(f"Stopped at the budget of {report.budget:,} tokens; run this again, or raise --budget")
    return lines


def _within(project: Project, given: str | None) -> str:
    """Turn the PATH argument, which may start at the current folder, into a path from the project's root."""
    if given is None:
        return ""
    start = os.getcwd() if project.root.joinpath(os.getcwd()).is_relative_to(project.root) else project.root
    path = os.path.relpath(os.path.realpath(os.path.join(start, given)), project.root)
    if path.split("/")[0] == "..":
        raise UserError(f"{given} is outside the project; give a file or folder within {project.root}")
    return "" if path == "." else path
