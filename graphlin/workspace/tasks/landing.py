"""Writing a patch and its receipt so that a crash at any moment leaves both or neither."""

import json
import time
from contextlib import suppress

from attrs import evolve, frozen

from graphlin.core.govern.moves import MOVES, moved
from graphlin.model.errors import UserError
from graphlin.model.task import Move, Receipt
from graphlin.store.folder import PATCH_FILE, replace_file
from graphlin.store.kept import Kept
from graphlin.store.tasks import Tasks, opened, sealed
from graphlin.worktree.project import Project
from graphlin.worktree.swap import Contents, Ending, Plan, Swap, plan_swap


@frozen
class _Landing:
    """Paths and hashes only. The content waits in the worktree."""

    task: str
    receipt: Receipt
    plan: Plan
    is_staged: bool = False
    """False before the first rename can have happened, and again after the last."""


def land(project: Project, tasks: Tasks, task: str, receipt: Receipt, contents: Contents) -> bool:
    """False, with nothing written, if a file changed at the last moment."""
    landing = _Landing(task, receipt, plan_swap(project.root, receipt.id, contents))
    swap = Swap(project.root, landing.plan)
    _save(project, landing)
    try:
        swap.stage(contents)
        _save(project, landing := evolve(landing, is_staged=True))
        if is_written := swap.finish():
            _note(tasks, landing, Ending.WRITTEN)
    except (OSError, UserError) as error:
        _give_up(project, tasks, landing)
        cause = error.strerror if isinstance(error, OSError) else error
        raise UserError(f"The patch could not be written ({cause}); mend that, and patch again") from None
    if is_written:
        with suppress(OSError):  # The patch stands, and the next one tidies up.
            _close(project, landing)
    else:
        _give_up(project, tasks, landing)
    return is_written


def recover(project: Project, kept: Kept) -> None:
    """Finishes or undoes the patch that a process died in, if there is one."""
    file, tasks = project.state_dir / PATCH_FILE, Tasks(kept)
    try:
        if file.exists():
            landing = opened(json.loads(file.read_bytes()), _Landing)
            if landing.is_staged and not _has_receipt(tasks, landing):
                _note(tasks, landing, Swap(project.root, landing.plan).resume())
            _close(project, landing)
    except (OSError, ValueError) as error:
        raise UserError(f"An interrupted patch cannot be settled ({error}); mend that, or delete {file}") from None


def _give_up(project: Project, tasks: Tasks, landing: _Landing) -> None:
    ending = Swap(project.root, landing.plan).undo() if landing.is_staged else Ending.UNDONE
    _note(tasks, landing, ending)
    _close(project, landing)
    if ending is Ending.TORN:
        raise UserError(
            "Something else wrote to these files during the patch, so only part of it stands; read them again"
        )


def _note(tasks: Tasks, landing: _Landing, ending: Ending) -> None:
    if ending is Ending.UNDONE:
        return
    task, receipt = tasks.get(landing.task), landing.receipt
    paths = ", ".join(file.path for file in receipt.files)
    if ending is Ending.TORN:
        note = f"a patch was interrupted and its files were edited since, so only part of it stands: {paths}"
        tasks.put(moved(task, Move.CLASH, time.time(), receipt.by, note))
        return
    if Move.PATCH in MOVES[task.stage]:
        task = moved(task, Move.PATCH, receipt.at, receipt.by, paths)
    tasks.put(evolve(task, receipts=(*task.receipts, receipt)))


def _has_receipt(tasks: Tasks, landing: _Landing) -> bool:
    return landing.receipt in tasks.get(landing.task).receipts


def _save(project: Project, landing: _Landing) -> None:
    replace_file(project.state_dir / PATCH_FILE, json.dumps(sealed(landing)).encode())


def _close(project: Project, landing: _Landing) -> None:
    # Once the spare files start to go, they no longer tell which renames were made. A full disk needs them gone.
    with suppress(UserError):
        _save(project, evolve(landing, is_staged=False))
    Swap(project.root, landing.plan).tidy()
    (project.state_dir / PATCH_FILE).unlink()
