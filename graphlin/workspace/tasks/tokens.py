"""Issues and checks patch tokens. A token stands for a task and the hashes of the files that it has read."""

import secrets
from collections.abc import Sequence

from graphlin.core.answers.tasks import TaskOutcome
from graphlin.core.govern.moves import require_legal
from graphlin.model.errors import UserError
from graphlin.model.task import GovernedTask, Move
from graphlin.store.tasks import Hashes
from graphlin.workspace.tasks.context import TaskContext
from graphlin.workspace.tasks.params import TaskParams
from graphlin.worktree.editable import content_of, digest, digest_of, resolve

MAX_FILES = 500


def read_files(context: TaskContext, request: TaskParams) -> TaskOutcome:
    """Issue a token that covers these files too. Earlier files keep their hashes, so a change to one is noticed."""
    task = context.tasks.get(request.id)
    require_legal(task, Move.PATCH)
    if not request.paths:
        raise UserError("There is no file to read; give `paths`")
    *_, earlier = {}, *context.tasks.tokens(task.id).values()
    hashes = {**earlier, **hash_files(context, request.paths)}
    return TaskOutcome(token=issue(context, task, hashes), changed=moved_on(context, hashes))


def hash_files(context: TaskContext, paths: Sequence[str]) -> Hashes:
    if paths:
        context.require_source()
    if len(paths) > MAX_FILES:
        raise UserError(f"That is over {MAX_FILES} files; name fewer at a time")
    inner = [resolve(context.project, path) for path in paths]
    return {path: digest(content_of(context.project.root, path)) for path in inner}


def issue(context: TaskContext, task: GovernedTask, hashes: Hashes) -> str:
    token = f"{task.id}-{secrets.token_hex(6)}"
    context.tasks.add_token(task.id, token, hashes)
    return token


def redeem(context: TaskContext, token: str) -> tuple[GovernedTask, Hashes]:
    id, dash, _ = token.partition("-")
    task = context.tasks.get(id) if dash else None
    hashes = context.tasks.tokens(task.id).get(token) if task else None
    if task is None or hashes is None:
        raise UserError("That token is unknown or too old; get one from `task` with action read")
    return task, hashes


def moved_on(context: TaskContext, hashes: Hashes) -> list[str]:
    return sorted(path for path, known in hashes.items() if digest_of(context.project.root, path) != known)
