"""The stored records of agents' tasks. Old ones must stay readable: give a new field a default, and rename none."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from attrs import field, frozen


class TaskStage(StrEnum):
    INTENT = "intent"
    PATCHING = "patching"
    VERIFYING = "verifying"
    READY = "ready_for_review"
    CONVERGED = "converged"
    REJECTED = "rejected"


class Move(StrEnum):
    """An event in the history of an agent's task. `clash` is a conflicting edit; `void`, one that outdates tests."""

    OPEN = "open"
    PATCH = "patch"
    CLASH = "clash"
    VERIFY = "verify"
    VOID = "void"
    SUBMIT = "submit"
    APPROVE = "approve"
    REJECT = "reject"


@frozen
class Author:
    name: str = "command line"
    session: str | None = None
    """The id of the agent's session, if a hook showed who was calling."""


@frozen
class JournalEntry:
    at: float
    move: Move
    stage: TaskStage
    by: Author
    note: str = ""


@frozen
class FileChange:
    """The record of an agent's edit to one file: its SHA-256 hashes before and after, or None if it did not exist."""

    path: str
    before: str | None
    after: str | None


@frozen
class PatchReceipt:
    id: str
    at: float
    by: Author
    files: tuple[FileChange, ...]


@frozen
class CheckRun:
    """One run of a check's command, such as the tests. Its output is not kept."""

    check: str
    command: str
    """A hash of the command."""
    at: float
    seconds: float
    status: int | None
    """The exit status, or None if the command did not end by itself."""
    worktree: str | None
    """A hash of all the files that it ran on, or None if they changed during the run."""


@frozen
class GovernedTask:
    """A piece of an agent's work that must keep the project's rules and pass its checks before it is approved."""

    id: str
    title: str
    journal: tuple[JournalEntry, ...]
    roadmap_item: str | None = None
    rules: Mapping[str, Any] = field(factory=dict)
    """The rules of `graphlin.toml` when the task was opened, in that file's form."""
    checks: tuple[str, ...] = ()
    """The names of the checks that existed when the task was opened."""
    receipts: tuple[PatchReceipt, ...] = ()
    runs: tuple[CheckRun, ...] = ()
    packs: Mapping[str, str] = field(factory=dict)
    """The texts of the project's own rule packs when the task was opened."""

    @property
    def stage(self) -> TaskStage:
        return self.journal[-1].stage

    @property
    def is_open(self) -> bool:
        return self.stage not in (TaskStage.CONVERGED, TaskStage.REJECTED)
