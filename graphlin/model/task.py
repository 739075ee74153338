"""Governed work. These values are stored for good: give a new field a default, and rename none."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from attrs import field, frozen


class Stage(StrEnum):
    INTENT = "intent"
    PATCHING = "patching"
    VERIFYING = "verifying"
    READY = "ready_for_review"
    CONVERGED = "converged"
    REJECTED = "rejected"


class Move(StrEnum):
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
    """The opaque id that activity has, where a hook showed who was calling."""


@frozen
class Step:
    at: float
    move: Move
    stage: Stage
    """Where the move led."""
    by: Author
    note: str = ""


@frozen
class FileChange:
    """SHA-256 hashes. None where there is no file."""

    path: str
    before: str | None
    after: str | None


@frozen
class Receipt:
    id: str
    at: float
    by: Author
    files: tuple[FileChange, ...]


@frozen
class Run:
    """One run of one check. Its output is not kept."""

    check: str
    command: str
    """A hash of the command."""
    at: float
    seconds: float
    status: int | None
    """None if it did not end by itself."""
    worktree: str | None
    """A hash of every file's hash. None if the files changed while it ran."""


@frozen
class Task:
    id: str
    title: str
    journal: tuple[Step, ...]
    roadmap_item: str | None = None
    rules: Mapping[str, Any] = field(factory=dict)
    """Those of `graphlin.toml` when it was opened, in that file's form."""
    checks: tuple[str, ...] = ()
    """The names under [checks] when it was opened."""
    receipts: tuple[Receipt, ...] = ()
    runs: tuple[Run, ...] = ()

    @property
    def stage(self) -> Stage:
        return self.journal[-1].stage

    @property
    def is_open(self) -> bool:
        return self.stage not in (Stage.CONVERGED, Stage.REJECTED)
