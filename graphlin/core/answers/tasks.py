"""The answers about agents' tasks: the tasks, the checks (such as tests) that they must pass, and actions on them."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from graphlin.core.govern.checks import CheckStatus
from graphlin.model.task import CheckRun, JournalEntry, Move, PatchReceipt, TaskStage
from graphlin.model.wire import OmitsDefaults


@frozen
class TaskSummary:
    """A task as people and agents are shown it: its stage, files and history, and which checks it has passed."""

    id: str
    title: str
    stage: TaskStage
    open: bool
    roadmap_item: str | None
    agents: Sequence[str]
    files: Sequence[str]
    checks: Mapping[str, CheckStatus]
    verified: bool
    clashes: Sequence[str]
    """Sentences about files that something else changed while the task worked on them."""
    moves: Sequence[Move]
    """What may happen to the task next."""
    receipts: Sequence[PatchReceipt]
    runs: Sequence[CheckRun]
    journal: Sequence[JournalEntry]


@frozen
class CheckSummary:
    """A command under `[checks]` in `graphlin.toml`, and whether the user has allowed it to run."""

    name: str
    command: str
    is_redacted: bool
    digest: str
    allowed: bool


@frozen
class TaskList:
    """Some of the project's tasks, newest first, and the checks that they must pass."""

    tasks: Sequence[TaskSummary]
    earlier: int
    """How many closed tasks are not listed."""
    checks: Sequence[CheckSummary]


@frozen
class CheckOutput:
    """How one run of a task's check, such as the tests, ended, with its last lines of output if it failed."""

    check: str
    status: int | None
    changed: Sequence[str]
    """The files that changed while it ran, which makes its result void."""
    output: Sequence[str]


@frozen
class PendingChecks:
    """The checks of a task that had not ended when the caller's time to wait for them was up."""

    task: str
    checks: Sequence[str]
    behind: str | None
    """The task whose checks run first, if these have yet to begin."""


@frozen
class TaskOutcome(OmitsDefaults):
    """The reply to an action on an agent's task, such as editing files or running tests. Each fills some fields."""

    task: TaskSummary | None = None
    ran: Sequence[CheckOutput] | None = None
    pending: PendingChecks | None = None
    receipt: PatchReceipt | None = None
    token: str | None = None
    changed: Sequence[str] | None = None
    """The files that have changed since the task read them."""
