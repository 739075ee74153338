"""The `task` command, by which a person lists agents' pieces of work, tests them, and approves or rejects them."""

import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from attrs import evolve

from graphlin.cli.commands import command
from graphlin.cli.output import confirm, emit, emit_json, say
from graphlin.core.answers.tasks import TaskSummary
from graphlin.core.render.phrases import columns, report
from graphlin.core.render.tasks import outcome_lines, receipt_lines, task_lines, task_list_lines
from graphlin.daemon.access import act, act_in_daemon, ask
from graphlin.daemon.launch import ensure_daemon
from graphlin.model.errors import UserError
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.usecases.tasks import TASK, TASKS, TasksParams
from graphlin.worktree.project import Project

_ACTIONS = {
    "list": ("the open tasks, the latest closed ones, and the checks", ()),
    "show": ("one task, with its journal and receipts", ("id",)),
    "open": ("start a task", ("title",)),
    "verify": ("run the approved checks, or the one named", ("id", "check")),
    "cancel": ("stop a task's running checks", ("id",)),
    "submit": ("hand a verified task in for review", ("id",)),
    "approve": ("mark a task that is ready for review as converged", ("id",)),
    "reject": ("close a task, or send it back", ("id", "note")),
    "allow": ("approve the command of a check, or of each, on this machine", ("check",)),
    "revoke": ("take that approval back", ("check",)),
}
_OPTIONAL = ("check", "note")
_IDLE_EXIT_S = 30 * 60


def _add_actions(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    parser.set_defaults(action="list", all=False, id="", title="", check="", note="", roadmap_item="")
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    for name, (summary, words) in _ACTIONS.items():
        own = actions.add_parser(name, help=summary, description=summary, argument_default=SUPPRESS)
        own.set_defaults(action=name)
        for word in words:
            own.add_argument(word, metavar=word.upper(), nargs="?" if word in _OPTIONAL else None)
        own.add_argument("--json", action="store_true", help="print the answer as JSON")
        own.add_argument("--project", metavar="DIR", help="the project's root")
        if name == "list":
            own.add_argument("--all", action="store_true", help="every closed task too")
        if name == "open":
            own.add_argument("--roadmap", dest="roadmap_item", metavar="WORDS", help="cite an item of ROADMAP.md")
        if name in ("approve", "allow"):
            own.add_argument("--yes", action="store_true", help="do not ask first")


@command(_add_actions)
def task(project: Project, args: Namespace) -> int:
    """List, verify, approve or reject the tasks of governed work

    With no action, lists them. Agents open tasks and patch files through the MCP tools `task` and `patch`.
    """
    if args.action in ("list", "show"):
        listing = ask(project, TASKS, TasksParams(args.id, closed=2**31) if args.all else TasksParams(args.id))
        if args.id:
            _print(args, listing.tasks[0], _whole_task(listing.tasks[0]))
        else:
            _print(args, listing, task_list_lines(listing))
        return 0
    if args.action in ("allow", "revoke"):
        return _allow(project, args)
    if args.action == "approve" and not _is_sure(args, f"Approving {args.id}", f"Mark {args.id} as converged?"):
        return 1
    request = TaskParams(
        args.action, id=args.id, title=args.title, check=args.check, note=args.note, roadmap_item=args.roadmap_item
    )
    if args.action not in ("verify", "cancel"):
        outcome = act(project, TASK, evolve(request, confirmed=True))
        _print(args, outcome.task, task_lines(outcome.task) if outcome.task else ())
        return 0
    # The daemon runs checks. This process would hold the lock, and a check that runs graphlin would wait for ever.
    outcome = act_in_daemon(ensure_daemon(project, idle_exit_s=_IDLE_EXIT_S), TASK, request)
    _print(args, outcome, outcome_lines(outcome))
    checks = outcome.task.checks if outcome.task else {}
    return int(any(checks.get(run.check) != "passed" for run in outcome.ran or ()))


def _allow(project: Project, args: Namespace) -> int:
    checks = [check for check in ask(project, TASKS, TasksParams(closed=0)).checks if args.check in ("", check.name)]
    if not checks:
        raise UserError(f"graphlin.toml has no such check; add {args.check or 'one'} under [checks]")
    is_allowing, status = args.action == "allow", 0
    for at, check in enumerate(checks):
        if is_allowing and not check.allowed:
            say(f"The check {check.name} runs: {check.command}")
            if check.is_redacted:
                say("Part of that looks like a secret and is hidden. Read the whole command in graphlin.toml.")
            if not _is_sure(args, "Approving a command", "Let agents have Graphlin run it, as you, in this project?"):
                status = 1
                continue
        act(project, TASK, TaskParams(args.action, check=check.name, digest=check.digest, confirmed=True))
        checks[at] = evolve(check, allowed=is_allowing)
    _print(args, checks, (f"{check.name} is {'' if check.allowed else 'not '}approved" for check in checks))
    return status


def _is_sure(args: Namespace, deed: str, question: str) -> bool:
    return getattr(args, "yes", False) or confirm(deed, question)


def _whole_task(task: TaskSummary) -> Iterator[str]:
    yield from (*task_lines(task), "", "Journal")
    for step in task.journal:
        at = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(step.at))
        yield "  " + columns(at, step.move, f"[{step.by.name}]", step.note)
    for receipt in task.receipts:
        yield from ("", *receipt_lines(receipt))


def _print(args: Namespace, value: object, lines: Iterable[str]) -> None:
    if args.json:
        emit_json(value)
    else:
        emit(report(lines))
