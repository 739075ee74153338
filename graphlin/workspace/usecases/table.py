"""The tables of all questions and actions, by the names that they have in the daemon's routes."""

from typing import Any, cast

from graphlin.core.views.inspection import InspectedEdge, Inspection, NodeLabel
from graphlin.core.views.scene import Scene
from graphlin.core.views.tree import BoxPath
from graphlin.workspace import viewing
from graphlin.workspace.usecases import (
    Action,
    Question,
    export,
    facts,
    policy,
    proposal,
    queries,
    reviews,
    summary,
    tasks,
    trace,
)
from graphlin.workspace.viewing import ViewRequest

_QUESTIONS: list[Question[Any, Any]] = [
    *(summary.SUMMARY, summary.COVERAGE, summary.HISTORY),
    *(queries.FIND, queries.SHOW, queries.IMPACT, trace.TRACE),
    *(export.GRAPH, export.DIAGRAM, export.HTML, export.EVIDENCE, export.PARTS),
    *(reviews.DIFF, reviews.CHECK, proposal.PROPOSE),
    facts.FACTS_JSON,
    *(tasks.TASKS, tasks.ROADMAP),
    *(policy.DESTINATION, policy.REQUESTS),
]
_ACTIONS: list[Action[Any, Any]] = [policy.POLICY, policy.OBEY, facts.RECORD, facts.FORGET, facts.CONFIRM, tasks.TASK]
_VIEWER_QUESTIONS: list[Question[Any, Any]] = [
    Question("scene", ViewRequest, Scene, viewing.scene),
    Question("trails", ViewRequest, dict[str, list[BoxPath]], viewing.trails),
    Question("search", ViewRequest, list[NodeLabel], viewing.search),
    Question("node", ViewRequest, cast(Any, Inspection | None), viewing.node),
    Question("edges", ViewRequest, list[InspectedEdge], viewing.edges),
    Question("dependents", ViewRequest, viewing.DependentList, viewing.dependents),
    Question("changes", ViewRequest, viewing.ChangeList, viewing.changes),
    Question("violations", ViewRequest, viewing.ViolationList, viewing.violations),
]

QUESTIONS = {question.name: question for question in _QUESTIONS}
ACTIONS = {action.name: action for action in _ACTIONS}
VIEWER_QUESTIONS = {question.name: question for question in _VIEWER_QUESTIONS}
