"""What keeps an agent from stopping."""

from contextlib import suppress

from attrs import frozen

from graphlin.core.compare.diff import diff
from graphlin.core.config import CONFIG_FILE, parse_config
from graphlin.core.govern.checks import Standing, owed
from graphlin.core.govern.rules import Rules, parse_rules
from graphlin.core.govern.violations import Verdict, judge, reasons
from graphlin.core.privacy import redact
from graphlin.model.errors import UserError
from graphlin.model.task import Stage
from graphlin.store.rules import Version
from graphlin.workspace.baseline import compare_with
from graphlin.workspace.reading import Reading
from graphlin.workspace.tasks.context import TaskContext
from graphlin.worktree.git import run_git


@frozen
class Outset:
    """How things stood when the work began. Git's HEAD stands in for what is not known."""

    revision: int | None
    rules: Version | None


def faults(reading: Reading, session: str, outset: Outset) -> dict[str, str]:
    """In words, by a key that outlasts a change of line."""
    found: dict[str, str] = {}
    if reading.policy.read_source:
        # What cannot be judged holds nobody back.
        with suppress(UserError):
            found |= _rule_faults(reading, outset)
        with suppress(UserError):
            found |= _task_faults(TaskContext(reading), session)
    return found


def _rule_faults(reading: Reading, outset: Outset) -> dict[str, str]:
    then = outset.rules or _committed_rules(reading)
    rules = parse_rules(then.rules)
    if not rules.can_fail:
        return {}
    found = {} if judge(reading.graph, rules).passed else reasons(_since(reading, rules, outset.revision))
    if hidden := [pattern for pattern in reading.config.exclude if redact(pattern) not in then.exclude]:
        found["exclude"] = f"{CONFIG_FILE} now excludes {redact(', '.join(hidden))}, where the rules cannot be checked"
    return found


def _committed_rules(reading: Reading) -> Version:
    committed = run_git(reading.project.root, "cat-file", "blob", f"HEAD:./{CONFIG_FILE}")
    config = parse_config(committed) if committed else reading.config
    return Version(0.0, config.rules, tuple(map(redact, config.exclude)))


def _since(reading: Reading, rules: Rules, revision: int | None) -> Verdict:
    if revision is not None and revision >= reading.store.journal.oldest():
        before = reading.graph_at(revision)
        return judge(reading.graph, rules, (before, diff(before.snapshot(), reading.graph.snapshot())))
    comparison = compare_with(reading, "HEAD")
    return judge(comparison.after, rules, (comparison.before, comparison.changes))


def _task_faults(context: TaskContext, session: str) -> dict[str, str]:
    found = {}
    for task in context.tasks.all():
        sessions = {step.by.session for step in task.journal} - {None}
        if not task.is_open or (sessions and session not in sessions):
            continue
        standings = context.standings(task)
        if lacking := owed(standings):
            remedy = "mend it and verify again" if Standing.FAILED in standings.values() else "verify it"
            found[task.id] = f"Task {task.id} ({task.title}) is not verified ({lacking}); {remedy} with the `task` tool"
        elif not standings and task.stage is not Stage.READY:
            found[task.id] = f"Task {task.id} ({task.title}) is still open; submit it with the `task` tool"
    return found
