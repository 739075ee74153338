"""The commands with which a person looks after recorded facts: `facts`, `confirm` and `forget`."""

from argparse import Namespace
from collections.abc import Iterator

from graphlin.cli.asking import ask
from graphlin.cli.commands import command, flag, option
from graphlin.cli.listing import listing_options, print_answer
from graphlin.cli.output import emit, say
from graphlin.core.recorded.claims import place_text
from graphlin.core.render.facts import fact_list_lines, forgotten_lines
from graphlin.core.render.phrases import counted, report
from graphlin.daemon.access import act
from graphlin.model.recorded import Anchor
from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.facts import CONFIRM, FACTS, FORGET, Confirmation, ConfirmParams, ForgetParams
from graphlin.worktree.project import Project, printable

_IDS = option("ids", nargs="+", metavar="ID", type=printable, help="an id or a name, as `graphlin facts` lists them")


@command(flag("--stale", "only those that need another look"), *listing_options(limit=0))
def facts(project: Project, args: Namespace) -> None:
    """List the facts that agents and people have recorded, the stale ones first"""
    found = [fact for fact in ask(project, FACTS, NoParams()) if fact.stale or not args.stale]
    print_answer(args, found, lambda found: report(fact_list_lines(found, args.limit)))
    if not found:
        say("No fact is stale" if args.stale else "There are no recorded facts to show")


@command(_IDS, flag("--dry-run", "only show the lines"))
def confirm(project: Project, args: Namespace) -> None:
    """Say that stale facts still hold, all or none

    Each takes the lines that stand today where its own stood, which are printed. On other branches it holds as before.
    """
    confirmations = act(project, CONFIRM, ConfirmParams(tuple(args.ids), args.dry_run))
    verb = "Would confirm" if args.dry_run else "Confirmed"
    emit(report(line for each in confirmations for line in _confirmation_lines(each, verb)))


@command(_IDS)
def forget(project: Project, args: Namespace) -> None:
    """Remove recorded facts from every worktree of the repository, all or none

    An entity's relationships go with it. To keep a stale fact that still holds, use `graphlin confirm`.
    """
    emit(report(forgotten_lines(act(project, FORGET, ForgetParams(tuple(args.ids))))))


def _confirmation_lines(confirmation: Confirmation, verb: str) -> Iterator[str]:
    is_stale = confirmation.excerpts or confirmation.absent_members
    yield f"{verb} {confirmation.id}" if is_stale else f"{confirmation.id} is current already"
    yield from (f"  without {member}" for member in confirmation.absent_members)
    for excerpt in confirmation.excerpts:
        yield f"  on {place_text(Anchor(excerpt.path, excerpt.start_line, excerpt.end_line))}"
        lines = enumerate(excerpt.lines, excerpt.first_line or 1)
        yield from (f"  {number:>5}  {line.expandtabs(4).rstrip()}" for number, line in lines)
        if excerpt.lines and (more := (excerpt.end_line or 0) + 1 - (excerpt.first_line or 1) - len(excerpt.lines)):
            yield f"  and {counted(more, 'more line')}"
