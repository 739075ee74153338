"""Finds the stored projects that a new one resembles. It may be a copy of one, or one moved from another disk."""

from contextlib import suppress
from pathlib import Path

from attrs import asdict

from graphlin.model.errors import UserError
from graphlin.model.policy import Policy
from graphlin.store.policy import load_policy
from graphlin.workspace.projects.fingerprint import fingerprint_of, has_commit
from graphlin.workspace.projects.pruning import whereabouts
from graphlin.workspace.projects.records import WorktreeRecord, stored_repositories
from graphlin.workspace.projects.upgrading import all_worktrees
from graphlin.worktree.identity import is_linked_to

_MAX_SUGGESTIONS = 3


def inherited_policy(new: WorktreeRecord) -> tuple[Policy, list[str]]:
    """Give the default switches, less any that is off in a project that this resembles, and notes that say so."""
    policy, notes = Policy(), []
    for other in all_worktrees(new.project.data_dir):
        with suppress(UserError):
            tighter = policy.tightened_by(load_policy(other.project.repository_dir))
            if tighter != policy and _resembles(new, other):
                off = turned_off(policy, tighter)
                notes.append(f"This project starts with {off} off, as in {_place(other)}, which it resembles.")
                policy = tighter
    return policy, notes


def adoption_hints(new: WorktreeRecord, repository: str) -> list[str]:
    """Say how to get back the state of each missing project, of another repository, that a new one may be."""
    data_dir = new.project.data_dir
    repositories = stored_repositories(data_dir)
    others = (each for each in all_worktrees(data_dir) if each.repository != repository)
    return [
        f"This project is new to Graphlin. If it is the one that was in {_place(each)}, "
        f"`graphlin projects adopt {each.id}` brings back its facts, tasks and history."
        for each in others
        if not whereabouts(each, repositories) and _may_be(new, each)
    ][:_MAX_SUGGESTIONS]


def turned_off(before: Policy, after: Policy) -> str:
    return " and ".join(name for name, on in asdict(before).items() if on and not getattr(after, name))


def _resembles(new: WorktreeRecord, other: WorktreeRecord) -> bool:
    if new.identity.git and new.identity.git == other.identity.git:
        return True
    if other.root and is_linked_to(Path(new.root), Path(other.root)):
        return True
    theirs = fingerprint_of(Path(other.root), other.identity) if other.is_at(other.root) else other.fingerprint
    return not set(new.fingerprint).isdisjoint(theirs)


def _may_be(new: WorktreeRecord, missing: WorktreeRecord) -> bool:
    can_tell = has_commit(new.fingerprint) and has_commit(missing.fingerprint)
    return _resembles(new, missing) or (not can_tell and Path(missing.root).name == Path(new.root).name)


def _place(record: WorktreeRecord) -> str:
    return record.root or "another folder"
