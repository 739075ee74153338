"""Answers the viewer's question about broken rules, with where on the map to mark each."""

from collections.abc import Sequence
from functools import lru_cache

from attrs import evolve, frozen

from graphlin.core.govern.rules import Rules, Severity, parse_rules
from graphlin.core.govern.violations import RulesVerdict, Violation, judge
from graphlin.core.graph.graph import Graph
from graphlin.core.views.arrows import arrow_id, is_drawable
from graphlin.core.views.visible import VisibleBoxes
from graphlin.model.errors import UserError
from graphlin.model.ids import EdgeId, NodeId
from graphlin.workspace.view import WorkspaceView
from graphlin.workspace.viewing import ViewRequest, tree_of

_MAX_PLACED = 200


@frozen
class PlacedViolation:
    """A broken rule, with the ids of the boxes or arrows on which the viewer marks it."""

    violation: Violation
    on: Sequence[str]


@frozen
class ViolationList:
    """The first of the broken rules and their number, or why the rules cannot be read."""

    count: int
    placed: Sequence[PlacedViolation]
    problem: str | None = None


def violations(view: WorkspaceView, request: ViewRequest) -> ViolationList:
    graph = view.graph_at(request.revision)
    try:
        verdict = _judged(graph, graph.revision, parse_rules(view.config.rules))
    except UserError as error:
        return ViolationList(0, [], str(error))
    placed = []
    if verdict.violations:
        visible = VisibleBoxes(tree_of(graph, request.viewpoint.lens), request.viewpoint)
        placed = [PlacedViolation(each, _place(visible, each.subject)) for each in verdict.violations[:_MAX_PLACED]]
    return ViolationList(len(verdict.violations), placed)


@lru_cache(1)
def _judged(graph: Graph, revision: int, rules: Rules) -> RulesVerdict:
    """Check the rules. Cycles and orphans count only where they are errors: their warnings would cover most maps."""
    cycles, orphans = (level if level is Severity.ERROR else Severity.OFF for level in (rules.cycles, rules.orphans))
    return judge(graph, evolve(rules, cycles=cycles, orphans=orphans))


def _place(visible: VisibleBoxes, subject: str) -> list[str]:
    """Give the ids on which to mark a node or edge. An edge that has no arrow goes on the box that it starts in."""
    if not (edge := visible.tree.index.graph.edge(EdgeId(subject))):
        return visible.holders(NodeId(subject))
    arrows = [arrow_id(pair) for pair in visible.lift(edge) if is_drawable(visible.boxes, pair)]
    return arrows or visible.holders(edge.source)
