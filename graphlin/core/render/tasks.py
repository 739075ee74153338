"""Writes agents' tasks as text, with the checks that were run and the files that were patched."""

from collections.abc import Iterator

from graphlin.core.answers.tasks import TaskList, TaskOutcome, TaskSummary
from graphlin.core.render.phrases import columns
from graphlin.model.task import PatchReceipt


def task_list_lines(listing: TaskList) -> Iterator[str]:
    for task in listing.tasks:
        yield from task_lines(task)
    if not listing.tasks:
        yield "There are no tasks."
    if listing.earlier:
        yield f"and {listing.earlier:,} closed earlier"
    for check in listing.checks:
        yield columns(f"Check {check.name}: {check.command}", "" if check.allowed else "(not approved)")


def task_lines(task: TaskSummary) -> Iterator[str]:
    yield columns(task.id, task.stage, task.title, f"[{', '.join(task.agents)}]")
    facts = {
        "roadmap": task.roadmap_item,
        "files": ", ".join(task.files),
        "checks": ", ".join(f"{name} {standing}" for name, standing in task.checks.items()),
        "clashes": "; ".join(task.clashes[-3:]),
        "rejected": next((step.note for step in task.journal[::-1] if step.move == "reject"), ""),
    }
    yield from (f"  {label}: {words}" for label, words in facts.items() if words)


def receipt_lines(receipt: PatchReceipt) -> Iterator[str]:
    yield f"Receipt {receipt.id}"
    for file in receipt.files:
        yield f"  {file.path}  {(file.before or 'none')[:12]} → {(file.after or 'none')[:12]}"


def outcome_lines(outcome: TaskOutcome) -> Iterator[str]:
    if pending := outcome.pending:
        state = f"waiting for a run of {pending.behind} to end" if pending.behind else "still running"
        yield f"The checks of {pending.task} ({', '.join(pending.checks)}) are {state}, so there is no result yet."
        yield "Call verify again with the same arguments to go on waiting for this run, or cancel to stop it."
        yield "Edit no file meanwhile: that would void the result."
    for run in outcome.ran or ():
        endings = {0: "passed", None: "ran out of time"}
        yield f"{run.check} {endings.get(run.status) or 'failed with status ' + str(run.status)}"
        yield from (f"  | {line.expandtabs()}" for line in run.output)
        if run.changed:
            paths = ", ".join(run.changed)
            yield f"  That is void: {paths} changed while it ran. If the check writes them, add them to .gitignore."
    if outcome.task:
        yield from task_lines(outcome.task)
    if outcome.receipt:
        yield from receipt_lines(outcome.receipt)
    if outcome.token:
        yield f"token: {outcome.token}"
    if outcome.changed:
        yield f"Changed since they were read, so name them in a read too: {', '.join(outcome.changed)}"
