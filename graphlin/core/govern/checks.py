"""Parses the commands under `[checks]` in `graphlin.toml`, and tells which of them a task has passed."""

import json
import shlex
from collections.abc import Mapping
from enum import StrEnum
from hashlib import sha256

from attrs import frozen

from graphlin.core.config import refusal
from graphlin.core.privacy import redact, terminal_text
from graphlin.model.task import CheckRun, GovernedTask, Move


@frozen
class Check:
    name: str
    command: tuple[str, ...]

    @property
    def digest(self) -> str:
        return sha256(json.dumps(self.command).encode()).hexdigest()

    @property
    def shown(self) -> str:
        # Escaping could hide a secret within a word, and only the whole line shows one that follows a flag.
        hidden = map(redact, self.command)
        words = (word if shlex.quote(word) == word else json.dumps(word, ensure_ascii=False) for word in hidden)
        return terminal_text(redact(" ".join(words)))


class CheckStatus(StrEnum):
    """Whether a task passed a required command, such as the tests. `void`: it did, but the files or command changed."""

    PASSED = "passed"
    FAILED = "failed"
    VOID = "void"
    NOT_RUN = "not run"
    REMOVED = "removed from graphlin.toml"


def parse_checks(table: object) -> dict[str, Check]:
    if not isinstance(table, dict):
        raise refusal('needs a table for `checks`; write [checks] and then tests = ["pytest", "-q"]')
    for name, words in table.items():
        if not (isinstance(words, list) and words and all(isinstance(w, str) and "\0" not in w for w in words)):
            cause = f"needs a list of words for the check {name[:80]!r}, which no shell runs"
            raise refusal(f'{cause}; write ["make", "test"]')
    return {name: Check(name, tuple(words)) for name, words in table.items()}


def check_statuses(task: GovernedTask, checks: Mapping[str, Check], worktree: str | None) -> dict[str, CheckStatus]:
    """Says which checks, such as the tests, a task has passed. One removed since the task began still counts."""
    latest = {run.check: run for run in task.runs}
    undone_at = max((step.at for step in task.journal if step.move in (Move.PATCH, Move.VOID)), default=0.0)

    def standing(check: Check | None, run: CheckRun | None) -> CheckStatus:
        if check is None:
            return CheckStatus.REMOVED
        if run is None:
            return CheckStatus.NOT_RUN
        if run.status != 0:
            return CheckStatus.FAILED
        holds = worktree is not None and run.worktree == worktree and run.command == check.digest
        return CheckStatus.PASSED if holds and run.at >= undone_at else CheckStatus.VOID

    return {name: standing(checks.get(name), latest.get(name)) for name in (*checks, *task.checks)}


def unmet_checks(found: Mapping[str, CheckStatus]) -> str:
    """Lists the checks that a task has not passed, as in `tests: failed, lint: not run`. Empty if there are none."""
    return ", ".join(f"{name}: {standing}" for name, standing in found.items() if standing is not CheckStatus.PASSED)
