"""Finds the faults for which the gate sends an agent back to work: newly broken rules, and unfinished tasks."""

import os
from contextlib import suppress

from attrs import frozen

from graphlin.core.compare.graphs import changes_between
from graphlin.core.config import CONFIG_FILE, parse_config
from graphlin.core.govern.checks import CheckStatus, unmet_checks
from graphlin.core.govern.rules import Rules, parse_rules
from graphlin.core.govern.unread import UnreadFile, WhyUnread, unread_violations
from graphlin.core.govern.violations import RulesVerdict, judge, reasons
from graphlin.core.graph.graph import Graph
from graphlin.core.privacy import redact
from graphlin.model.errors import UserError
from graphlin.model.ids import node_id
from graphlin.model.task import TaskStage
from graphlin.store.tasks import RulesVersion
from graphlin.workspace.baseline import compare_with, graph_with
from graphlin.workspace.tasks.context import TaskContext
from graphlin.workspace.unread import ChangedSince, unread_files
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.git import GIT_FAILED, GitFailed
from graphlin.worktree.packs import committed_packs
from graphlin.worktree.revision import FilesAt, committed_file


@frozen
class StartingPoint:
    """The revision, the rules and the time when an agent's work began. Git's HEAD stands in for what is not known."""

    revision: int | None
    rules: RulesVersion | None
    at: float = 0.0


def faults(view: WorkspaceView, session: str, starting_point: StartingPoint) -> dict[str, str]:
    """Describe each reason not to let an agent stop, under a stable key by which the gate knows it next time."""
    found: dict[str, str] = {}
    if view.policy.read_source:
        try:
            found |= _rule_faults(view, starting_point)
        except GitFailed as failure:
            found[GIT_FAILED] = str(failure)
        except UserError:
            pass  # What else cannot be judged holds nobody back.
        try:
            found |= _task_faults(TaskContext(view), session)
        except UserError as error:
            if str(error).startswith(CONFIG_FILE):  # Breaking [checks] is no way past an open task.
                found[CONFIG_FILE] = str(error)
    return found


def _rule_faults(view: WorkspaceView, starting_point: StartingPoint) -> dict[str, str]:
    then = starting_point.rules or _committed_rules(view)
    rules = parse_rules(then.rules)
    if not rules.can_fail:
        return {}
    graph = graph_with(view, then.packs)
    found = {} if judge(graph, rules).passed else reasons(_since(view, graph, then, starting_point.revision))
    found |= _unread_faults(view, graph, rules, starting_point)
    if hidden := [pattern for pattern in view.config.hidden if redact(pattern) not in then.exclude]:
        found["exclude"] = f"{CONFIG_FILE} now excludes {redact(', '.join(hidden))}, where the rules cannot be checked"
    return found


def _unread_faults(view: WorkspaceView, graph: Graph, rules: Rules, start: StartingPoint) -> dict[str, str]:
    """Describe the files that may hide a broken rule, and that have been changed or skipped since the work began."""
    is_uncommitted = ChangedSince(view, "HEAD")
    has_history = start.revision is not None and start.revision >= view.store.journal.oldest()

    def is_changed(file: UnreadFile) -> bool:
        is_recent = _changed_at(view, file.path) >= start.at
        if file.why is not WhyUnread.SKIPPED:
            return is_recent if start.at else is_uncommitted(file)
        was_on_the_map = has_history and view.graph_at(start.revision).node(node_id("module", file.path))
        return bool(was_on_the_map) or (is_recent and is_uncommitted(file))

    files = [file for file in unread_files(view) if file.is_code or is_changed(file)]
    violations, _ = unread_violations(graph, rules, files, is_changed, only_new=True)
    return reasons(RulesVerdict(violations, 0, (), passed=False))


def _changed_at(view: WorkspaceView, path: str) -> float:
    with suppress(OSError):
        return os.lstat(view.project.root / path).st_ctime
    return 0.0


def _committed_rules(view: WorkspaceView) -> RulesVersion:
    root = view.project.root
    committed = committed_file(root, "HEAD", CONFIG_FILE)
    config = parse_config(committed) if committed else view.config
    packs = view.packs() if not committed else committed_packs(FilesAt(root, "HEAD"), config.packs)
    return RulesVersion(0.0, config.rules, tuple(map(redact, config.hidden)), packs)


def _since(view: WorkspaceView, graph: Graph, then: RulesVersion, revision: int | None) -> RulesVerdict:
    rules = parse_rules(then.rules)
    if revision is not None and revision >= view.store.journal.oldest():
        before = view.graph_at(revision)
        return judge(graph, rules, (before, changes_between(before, graph)))
    comparison = compare_with(view, "HEAD", then.packs)
    return judge(comparison.after, rules, (comparison.before, comparison.changes))


def _task_faults(context: TaskContext, session: str) -> dict[str, str]:
    found = {}
    for task in context.tasks.all():
        sessions = {step.by.session for step in task.journal} - {None}
        if not task.is_open or (sessions and session not in sessions):
            continue
        statuses = context.statuses(task)
        if lacking := unmet_checks(statuses):
            remedy = "mend it and verify again" if CheckStatus.FAILED in statuses.values() else "verify it"
            found[task.id] = f"Task {task.id} ({task.title}) is not verified ({lacking}); {remedy} with the `task` tool"
        elif not statuses and task.stage is not TaskStage.READY:
            found[task.id] = f"Task {task.id} ({task.title}) is still open; submit it with the `task` tool"
    return found
