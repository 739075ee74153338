"""Handles `diff`, which says how the architecture changed since a commit, and `check`, which finds broken rules."""

from contextlib import suppress
from typing import Literal

from attrs import asdict, frozen

from graphlin.core.answers.reviews import CheckReport, DiffEdge, DiffNode, DiffReport, MovedNode
from graphlin.core.compare.diff import Changed
from graphlin.core.config import CONFIG_FILE, Config, parse_config
from graphlin.core.govern.checks import parse_checks
from graphlin.core.govern.review import code_sections, reach, system_changes, system_section
from graphlin.core.govern.rules import parse_rules
from graphlin.core.govern.violations import judge, new_violations
from graphlin.core.privacy import redact
from graphlin.core.render.changes import change_picture
from graphlin.model.errors import UserError
from graphlin.model.graph import GRAPH_FORMAT, Node
from graphlin.workspace.usecases import Question, View
from graphlin.worktree.revision import committed_file


@frozen
class DiffParams:
    base: str = "HEAD"
    view: Literal["all", "system"] = "all"
    graph: bool = False
    """Whether to add every node and edge, each with its `change`."""


@frozen
class CheckParams:
    base: str | None = None
    """A git ref. A rule that was broken there already does not fail the check."""


def _diff(view: View, params: DiffParams) -> DiffReport:
    from graphlin.workspace.baseline import compare_with  # Takes 180 ms to import, with the linker.
    from graphlin.workspace.unread import judge_unread  # Takes 70 ms to import, with `WorkspaceView`.

    rules = parse_rules(view.config.rules)
    comparison = compare_with(view, params.base)
    before, after, changes = comparison.before, comparison.after, comparison.changes
    system = system_changes(before, after, changes)
    unread, notes = judge_unread(view, after, rules, params.base)
    code = changes if params.view == "all" else None
    listed = comparison.whole() if code and params.graph else system
    edges = (DiffEdge(**asdict(item.element, recurse=False), change=item.change) for item in listed.edges)
    return DiffReport(
        GRAPH_FORMAT,
        view.revision,
        view.state.coverage,
        params.base,
        comparison.commit,
        params.view,
        sections=[system_section(before, after, system), *(code_sections(code) if code else ())],
        violations=new_violations(before, after, changes, rules, unread).violations,
        affected=reach(before, after, changes),
        notes=[*notes, *_newly_hidden(view, comparison.commit), *_caveats(view)],
        picture=change_picture(system, code),
        nodes=list(map(_diff_node, listed.nodes)) if params.graph else None,
        edges=list(edges) if params.graph else None,
    )


def _diff_node(item: Changed[Node]) -> DiffNode:
    fields = asdict(item.element, recurse=False)
    fields["change"] = item.change
    return MovedNode(**fields, moved_from=item.moved_from) if item.moved_from else DiffNode(**fields)


def _check(view: View, params: CheckParams) -> CheckReport:
    from graphlin.workspace.roadmap import roadmap_violations  # Takes 70 ms to import, with `WorkspaceView`.
    from graphlin.workspace.unread import judge_unread  # Takes 70 ms to import, with `WorkspaceView`.

    rules = parse_rules(view.config.rules)
    parse_checks(view.config.checks)
    if not view.policy.read_source:
        raise UserError("With read_source off there are no edges to check; run `graphlin policy read_source on`")
    unread, unchecked = judge_unread(view, view.graph, rules, params.base)
    if params.base is None:
        verdict = judge(view.graph, rules, others=[*unread, *roadmap_violations(view, rules.roadmap, None)])
    else:
        from graphlin.workspace.baseline import compare_with  # Takes 180 ms to import, with the linker.

        comparison = compare_with(view, params.base)
        unchecked += _newly_hidden(view, comparison.commit)
        roadmap = roadmap_violations(view, rules.roadmap, comparison.commit)
        verdict = judge(comparison.after, rules, (comparison.before, comparison.changes), [*unread, *roadmap])
    notes = [*verdict.notes, *unchecked, *_caveats(view)]
    if not (rules.layers or rules.forbid):
        notes.append(f"There are no `layers` or [[forbid]] rules in {CONFIG_FILE}")
    return CheckReport(view.revision, params.base, verdict.violations, verdict.exempted, notes, verdict.passed)


def _newly_hidden(view: View, commit: str | None) -> list[str]:
    """Name the patterns by which `graphlin.toml` hides more than it did at a commit. They apply to both sides."""
    if not (commit and view.config.hidden):
        return []
    earlier = Config()
    with suppress(UserError):
        earlier = parse_config(committed_file(view.project.root, commit, CONFIG_FILE))
    added = [pattern for pattern in view.config.hidden if pattern not in earlier.hidden]
    return (
        [f"{CONFIG_FILE} now sets aside {redact(', '.join(added))}, on both sides of the comparison"] if added else []
    )


def _caveats(view: View) -> list[str]:
    """Say what could not be read, so that a clean report is not taken for more than it is."""
    if not view.policy.read_source:
        return ["With read_source off only the names of files are compared"]
    damaged = sorted(path for path, gaps in view.state.gaps.items() if gaps.damaged_lines)
    more = f" and {len(damaged) - 3:,} more" if len(damaged) > 3 else ""
    return [f"Some lines of {', '.join(damaged[:3])}{more} do not parse, and were not looked at"] if damaged else []


DIFF = Question("diff", DiffParams, DiffReport, _diff)
CHECK = Question("check", CheckParams, CheckReport, _check)
