"""Applies an agent's file edits for a task. The agent shows a token, which proves which versions of files it read."""

import os
import secrets
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from graphlin.core.answers.tasks import TaskOutcome
from graphlin.core.config import CONFIG_FILE, parse_config
from graphlin.core.declarations import SKIPPED
from graphlin.core.govern.edits import Edit, edited
from graphlin.core.govern.moves import moved, require_legal
from graphlin.core.govern.rules import parse_rules
from graphlin.core.govern.unread import UnreadFile, WhyUnread, unread_violations
from graphlin.core.govern.violations import new_violations, reasons
from graphlin.model.coverage import FileGaps
from graphlin.model.errors import UserError
from graphlin.model.task import Author, FileChange, GovernedTask, Move, PatchReceipt
from graphlin.packs import load_rules
from graphlin.store.tasks import Hashes
from graphlin.workspace.baseline import compare_if
from graphlin.workspace.redaction import receipt_hash
from graphlin.workspace.tasks.atomic_write import recover, write_patch
from graphlin.workspace.tasks.context import TaskContext
from graphlin.workspace.tasks.params import TaskParams
from graphlin.workspace.unread import ChangedSince, unread_among
from graphlin.worktree.editable import MAX_EDITED_BYTES, content_of, digest, digest_of, require_replaceable, resolve
from graphlin.worktree.packs import read_packs
from graphlin.worktree.swap import Contents

MAX_FILES = 500


def read_files(context: TaskContext, request: TaskParams) -> TaskOutcome:
    """Note the hashes of files that an agent is about to read, and give it the token that it needs to edit them."""
    task = context.tasks.get(request.id)
    require_legal(task, Move.PATCH)
    if not request.paths:
        raise UserError("There is no file to read; give `paths`")
    *_, earlier = {}, *context.tasks.tokens(task.id).values()
    hashes = {**earlier, **hash_files(context, request.paths)}
    return TaskOutcome(token=issue_token(context, task, hashes), changed=_changed_files(context, hashes))


def hash_files(context: TaskContext, paths: Sequence[str]) -> Hashes:
    if paths:
        context.require_source()
    if len(paths) > MAX_FILES:
        raise UserError(f"That is over {MAX_FILES} files; name fewer at a time")
    inner = [resolve(context.project, path) for path in paths]
    return {path: digest(content_of(context.project.root, path)) for path in inner}


def issue_token(context: TaskContext, task: GovernedTask, hashes: Hashes) -> str:
    token = f"{task.id}-{secrets.token_hex(6)}"
    context.tasks.add_token(task.id, token, hashes)
    return token


def _redeem(context: TaskContext, token: str) -> tuple[GovernedTask, Hashes]:
    id, dash, _ = token.partition("-")
    task = context.tasks.get(id) if dash else None
    hashes = context.tasks.tokens(task.id).get(token) if task else None
    if task is None or hashes is None:
        raise UserError("That token is unknown or too old; get one from `task` with action read")
    return task, hashes


def _changed_files(context: TaskContext, hashes: Hashes) -> list[str]:
    return sorted(path for path, known in hashes.items() if digest_of(context.project.root, path) != known)


def patch(context: TaskContext, request: TaskParams) -> TaskOutcome:
    """Apply an agent's edits to files, all or none. They are refused if a file has changed or a rule would break."""
    context.require_source()
    recover(context.project, context.view.kept)
    task, hashes = _redeem(context, request.token)
    require_legal(task, Move.PATCH)
    edits = _by_file(context, request.edits)
    before = {path: content_of(context.project.root, path) for path in edits}
    # The bytes that are edited are the ones compared, in case a file changes and changes back.
    differing = {path for path in before.keys() & hashes.keys() if digest(before[path]) != hashes[path]}
    _require_unchanged(context, task, request.by, sorted({*differing, *_changed_files(context, hashes)}))
    contents = _contents(context, before, edits, hashes)
    _require_rules_kept(context, task, contents)
    _require_unchanged(context, task, request.by, _changed_files(context, hashes))
    files = tuple(FileChange(path, *(receipt_hash(path, each) for each in pair)) for path, pair in contents.items())
    receipt = PatchReceipt(secrets.token_hex(6), time.time(), request.by, files)
    if not write_patch(context.project, context.tasks, task.id, receipt, contents):
        _require_unchanged(context, task, request.by, _changed_files(context, hashes) or list(contents))
    written = {path: digest(after) for path, (_, after) in contents.items()}
    with suppress(UserError):  # The patch stands, so nothing may now report that it failed.
        return TaskOutcome(receipt=receipt, token=issue_token(context, task, {**hashes, **written}))
    return TaskOutcome(receipt=receipt)


def _by_file(context: TaskContext, edits: Sequence[Edit]) -> dict[str, list[Edit]]:
    if not 0 < len(edits) <= MAX_FILES:
        raise UserError(f"A patch has from 1 to {MAX_FILES} edits; give that many")
    grouped: defaultdict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        grouped[resolve(context.project, edit.path)].append(edit)
        if edit.delete and os.path.islink(context.project.root / edit.path):
            raise UserError(f"{edit.path} is a symbolic link; remove it another way")
    return grouped


def _contents(
    context: TaskContext, before: dict[str, bytes | None], edits: dict[str, list[Edit]], read: Hashes
) -> Contents:
    if unread := [path for path, content in before.items() if content is not None and path not in read]:
        raise UserError(f"The token does not cover {', '.join(unread)}; get one from `task` with action read")
    contents = {}
    for path, content in before.items():
        after = edited(content, edits[path])
        if len(after or b"") > MAX_EDITED_BYTES:
            raise UserError(f"{path} would be over 16 MB; edit it another way")
        if after != content:
            contents[path] = content, after
            if content is not None:
                require_replaceable(context.project.root, path)
    if not contents:
        raise UserError("The patch changes nothing; correct it")
    return contents


def _require_unchanged(context: TaskContext, task: GovernedTask, by: Author, changed: Sequence[str]) -> None:
    if not changed:
        return
    receipts = sorted(((r, other.id) for other in context.tasks.all() for r in other.receipts), key=lambda p: p[0].at)
    writers = {(file.path, file.after): id for receipt, id in receipts for file in receipt.files}

    def blamed(path: str) -> str:
        with suppress(UserError, KeyError):
            return f"{path} (by {writers[path, receipt_hash(path, content_of(context.project.root, path))]})"
        return path

    paths = ", ".join(map(blamed, changed))
    context.tasks.put(moved(task, Move.CLASH, time.time(), by, f"changed since it was read: {paths}"))
    raise UserError(f"Changed since they were read: {paths}; get a new token for them, read them again and patch anew")


def _require_rules_kept(context: TaskContext, task: GovernedTask, contents: Contents) -> None:
    """Refuse edits that break today's rules or those that the task began with, so loosening rules gains nothing."""
    after = {path: content for path, (_, content) in contents.items()}
    view, packs = context.view, context.view.packs()
    config = parse_config(after[CONFIG_FILE] or b"") if CONFIG_FILE in after else context.config
    parse_rules(config.rules)
    load_rules(read_packs(view.project.root, config, view.policy, after))
    today, then = (parse_rules(context.config.rules), packs), (parse_rules(task.rules), task.packs)
    trial, is_uncommitted = None, ChangedSince(view, "HEAD")

    def is_changed(file: UnreadFile) -> bool:
        was_skipped = view.state.gaps.get(file.path, FileGaps()).skipped or view.declared(file.path) in SKIPPED
        return not (file.why is WhyUnread.SKIPPED and was_skipped) or is_uncommitted(file)

    for rules, packs_used in (today,) if then == today else (today, then):
        if not rules.can_fail:
            continue
        trial = trial if trial and packs_used == packs else compare_if(context.view, after, packs_used)
        files = list(unread_among(view, trial.gaps, trial.after))
        unread, _ = unread_violations(trial.after, rules, files, is_changed, only_new=True)
        if broken := reasons(new_violations(trial.before, trial.after, trial.changes, rules, unread)):
            which = "a rule" if (rules, packs_used) == today else f"a rule that stood when {task.id} was opened"
            raise UserError("\n".join((f"The patch would break {which}; find another way", *broken.values())))
