"""Coherence tokens. One stands for a task and the hashes of the files that it has read."""

import secrets
from collections.abc import Sequence

from graphlin.core.govern.moves import require_legal
from graphlin.model.errors import UserError
from graphlin.model.task import Move, Task
from graphlin.store.tasks import Hashes
from graphlin.workspace.tasks.desk import Desk
from graphlin.workspace.tasks.request import Request
from graphlin.worktree.editable import content_of, digest, digest_of, resolve

MAX_FILES = 500


def read_files(desk: Desk, request: Request) -> dict[str, object]:
    """Files read earlier keep their hashes, so that a change to one is not passed over."""
    task = desk.tasks.get(request.id)
    require_legal(task, Move.PATCH)
    if not request.paths:
        raise UserError("There is no file to read; give `paths`")
    *_, earlier = {}, *desk.tasks.tokens(task.id).values()
    hashes = {**earlier, **hash_files(desk, request.paths)}
    return {"token": issue(desk, task, hashes), "changed": moved_on(desk, hashes)}


def hash_files(desk: Desk, paths: Sequence[str]) -> Hashes:
    if paths:
        desk.require_source()
    if len(paths) > MAX_FILES:
        raise UserError(f"That is over {MAX_FILES} files; name fewer at a time")
    inner = [resolve(desk.project, path) for path in paths]
    return {path: digest(content_of(desk.project.root, path)) for path in inner}


def issue(desk: Desk, task: Task, hashes: Hashes) -> str:
    token = f"{task.id}-{secrets.token_hex(6)}"
    desk.tasks.add_token(task.id, token, hashes)
    return token


def redeem(desk: Desk, token: str) -> tuple[Task, Hashes]:
    id, dash, _ = token.partition("-")
    task = desk.tasks.get(id) if dash else None
    hashes = desk.tasks.tokens(task.id).get(token) if task else None
    if task is None or hashes is None:
        raise UserError("That token is unknown or too old; get one from `task` with action read")
    return task, hashes


def moved_on(desk: Desk, hashes: Hashes) -> list[str]:
    return sorted(path for path, known in hashes.items() if digest_of(desk.project.root, path) != known)
