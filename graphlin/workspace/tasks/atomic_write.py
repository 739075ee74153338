"""Writes an agent's file edits and the record of them (the receipt), so that a crash leaves both or neither."""

import json
import time
from contextlib import suppress

from attrs import evolve, frozen

from graphlin.core.govern.moves import MOVES, moved
from graphlin.model.errors import UserError
from graphlin.model.task import Move, PatchReceipt
from graphlin.store.folder import PATCH_FILE, replace_file
from graphlin.store.kept import DocumentStore
from graphlin.store.tasks import TaskStore, from_document, to_document
from graphlin.worktree.project import Project
from graphlin.worktree.swap import Contents, Swap, SwapOutcome, SwapPlan, plan_swap


@frozen
class _PendingPatch:
    """A note on disk of the file edits being written, by which `recover` finishes or undoes them after a crash."""

    task: str
    receipt: PatchReceipt
    plan: SwapPlan
    is_staged: bool = False
    """Whether files may be part way through being renamed into place."""


def write_patch(project: Project, tasks: TaskStore, task: str, receipt: PatchReceipt, contents: Contents) -> bool:
    """Write an agent's file edits and record them in its task. Give False if a file changed at the last moment."""
    pending = _PendingPatch(task, receipt, plan_swap(project.root, receipt.id, contents))
    swap = Swap(project.root, pending.plan)
    _save(project, pending)
    try:
        swap.stage(contents)
        _save(project, pending := evolve(pending, is_staged=True))
        if is_written := swap.finish():
            _note(tasks, pending, SwapOutcome.WRITTEN)
    except (OSError, UserError) as error:
        _give_up(project, tasks, pending)
        cause = error.strerror if isinstance(error, OSError) else error
        raise UserError(f"The patch could not be written ({cause}); mend that, and patch again") from None
    if is_written:
        with suppress(OSError):  # The patch stands, and the next one tidies up.
            _close(project, pending)
    else:
        _give_up(project, tasks, pending)
    return is_written


def recover(project: Project, kept: DocumentStore) -> None:
    """Finish or undo an agent's file edits if a process died while writing them."""
    file, tasks = project.state_dir / PATCH_FILE, TaskStore(kept)
    try:
        if file.exists():
            pending = from_document(json.loads(file.read_bytes()), _PendingPatch)
            if pending.is_staged and pending.receipt not in tasks.get(pending.task).receipts:
                _note(tasks, pending, Swap(project.root, pending.plan).resume())
            _close(project, pending)
    except (OSError, ValueError) as error:
        raise UserError(f"An interrupted patch cannot be settled ({error}); mend that, or delete {file}") from None


def _give_up(project: Project, tasks: TaskStore, pending: _PendingPatch) -> None:
    ending = Swap(project.root, pending.plan).undo() if pending.is_staged else SwapOutcome.UNDONE
    _note(tasks, pending, ending)
    _close(project, pending)
    if ending is SwapOutcome.TORN:
        raise UserError(
            "Something else wrote to these files during the patch, so only part of it stands; read them again"
        )


def _note(tasks: TaskStore, pending: _PendingPatch, ending: SwapOutcome) -> None:
    if ending is SwapOutcome.UNDONE:
        return
    task, receipt = tasks.get(pending.task), pending.receipt
    paths = ", ".join(file.path for file in receipt.files)
    if ending is SwapOutcome.TORN:
        note = f"a patch was interrupted and its files were edited since, so only part of it stands: {paths}"
        tasks.put(moved(task, Move.CLASH, time.time(), receipt.by, note))
        return
    if Move.PATCH in MOVES[task.stage]:
        task = moved(task, Move.PATCH, receipt.at, receipt.by, paths)
    tasks.put(evolve(task, receipts=(*task.receipts, receipt)))


def _save(project: Project, pending: _PendingPatch) -> None:
    replace_file(project.state_dir / PATCH_FILE, json.dumps(to_document(pending)).encode())


def _close(project: Project, pending: _PendingPatch) -> None:
    # Once the spare files start to go, they no longer tell which renames were made. A full disk needs them gone.
    with suppress(UserError):
        _save(project, evolve(pending, is_staged=False))
    Swap(project.root, pending.plan).tidy()
    (project.state_dir / PATCH_FILE).unlink()
