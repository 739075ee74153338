"""The `projects` command, which lists what is stored for every project, deletes it, or gives it to a moved one."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress

from graphlin.cli.commands import command
from graphlin.cli.output import confirm, emit, emit_json, say
from graphlin.core.render.phrases import counted, first_few, report
from graphlin.daemon.launch import settle, stopping_daemons
from graphlin.daemon.switches import spread_switches
from graphlin.model.errors import UserError
from graphlin.workspace.projects.inventory import StoredFolder, inventory, prunable
from graphlin.workspace.projects.pruning import remove, sweep
from graphlin.workspace.projects.registering import reassign
from graphlin.workspace.projects.upgrading import all_worktrees
from graphlin.worktree.project import Project


def _add_actions(parser: ArgumentParser) -> None:
    parser.set_defaults(action="list", json=False, yes=False)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action")
    prune = actions.add_parser("prune", help="delete all that is stored for missing projects, or for those named")
    prune.add_argument("ids", metavar="ID", nargs="*", help="a repository or a worktree in the list")
    adopt = actions.add_parser("adopt", help="give this project the state of a missing worktree")
    adopt.add_argument("id", metavar="ID", help="a worktree in the list")
    for each in (prune, adopt):
        each.add_argument("--yes", action="store_true", help="do not ask first")
    for each in (parser, prune):
        each.add_argument("--json", action="store_true", default=SUPPRESS, help="print the list as JSON")


@command(_add_actions)
def projects(project: Project, args: Namespace) -> int:
    """List the projects that have stored state, with their paths and sizes

    A project that has moved is listed as missing until graphlin is run at its new place.
    """
    data_dir = project.data_dir
    if args.action == "adopt":
        return _adopt(project, args)
    # The user may be standing in a project that has moved, which must not pass for missing.
    if any(each.is_at(project.root) or each.state_dir == project.state_dir for each in all_worktrees(data_dir)):
        settle(project)
    if data_dir.is_dir():
        with suppress(UserError):
            sweep(data_dir)
    stored = inventory(data_dir)
    if args.action == "prune":
        return _prune(project, prunable(stored, args.ids), args)
    if args.json:
        emit_json(stored)
    else:
        emit(report([*_table(stored), "", f"{_size(stored)} in {data_dir}", *_remarks(stored)]))
    return 0


def _prune(project: Project, chosen: Sequence[StoredFolder], args: Namespace) -> int:
    if chosen and not args.yes:
        for line in _table(chosen):
            say(line)
        question = "Delete these for good, with their facts, tasks, pins and switches? A moved project loses them too."
        if not confirm("Deleting stored state", question):
            say("Nothing was deleted.")
            return 1
    if chosen:
        stopping_daemons(lambda: remove(project.data_dir, {each.id for each in chosen}))
    if args.json:
        emit_json(chosen)
    else:
        emit(report([*_table(chosen), "", f"Deleted {_size(chosen)}."]) if chosen else "No stored project is missing.")
    return 0


def _adopt(project: Project, args: Namespace) -> int:
    stored = next((each for each in inventory(project.data_dir) if (each.kind, each.id) == ("worktree", args.id)), None)
    if stored is None:
        raise UserError(f"No stored worktree has the id {args.id[:40]!r}; see `graphlin projects`")
    if stored.status == "present":
        raise UserError(f"That is the state of {stored.path}, which still exists; choose one that is missing")
    if not args.yes:
        say(f"{project.root} will take the facts, tasks, history and approved commands of {_place(stored)}.")
        if not confirm("Adopting stored state", "Is it the same project?"):
            return 1
    stopping_daemons(lambda: reassign(project, stored.id))
    settle(project)
    spread_switches(project)
    emit(f"{project.root} now has the state of {_place(stored)}.")
    return 0


def _table(stored: Sequence[StoredFolder]) -> Iterator[str]:
    rows: list[Sequence[str]] = [("ID", "KIND", "SIZE", "KEPT", "STATUS", "PATH")] if stored else []
    rows += ((each.id, each.kind, _size([each]), _kept(each), each.status, _place(each)) for each in stored)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _remarks(stored: Sequence[StoredFolder]) -> Iterator[str]:
    statuses = {each.status for each in stored}
    if "missing" in statuses:
        yield "If a missing project has moved, run graphlin there. Otherwise `graphlin projects prune` deletes it."
    if "unknown" in statuses:
        yield "An earlier release recorded no paths. A project's appears once graphlin is run in it."


def _place(stored: StoredFolder) -> str:
    return stored.path or (f"a folder with {first_few(stored.files, 4)}" if stored.files else "an unknown folder")


def _kept(stored: StoredFolder) -> str:
    if stored.facts is None or stored.tasks is None:
        return "unreadable"
    counts = {"fact": stored.facts, "task": stored.tasks}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "-"


def _size(stored: Sequence[StoredFolder]) -> str:
    size = sum(each.bytes for each in stored)
    return f"{size / 1e6:,.1f} MB" if size >= 10**6 else f"{-(-size // 1000)} kB"
