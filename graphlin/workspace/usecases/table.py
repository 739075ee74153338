"""The tables of all questions and actions, by the names that they have in the daemon's routes."""

from typing import Any

from graphlin.workspace import viewing, violations
from graphlin.workspace.usecases import Action, Question, export, facts, policy, queries, reviews, summary, tasks

_QUESTIONS: list[Question[Any, Any]] = [
    summary.SUMMARY,
    summary.COVERAGE,
    summary.HISTORY,
    queries.FIND,
    queries.SHOW,
    queries.IMPACT,
    export.GRAPH,
    export.DIAGRAM,
    export.HTML,
    export.EVIDENCE,
    export.PARTS,
    reviews.DIFF,
    reviews.CHECK,
    facts.FACTS_JSON,
    tasks.TASKS,
    tasks.ROADMAP,
    policy.DESTINATION,
    policy.REQUESTS,
]
_ACTIONS: list[Action[Any, Any]] = [policy.POLICY, facts.RECORD, facts.FORGET, tasks.TASK]
_VIEWER_QUESTIONS: list[Question[Any, Any]] = [
    viewing.SCENE,
    viewing.TRAILS,
    viewing.SEARCH,
    viewing.NODE,
    viewing.EDGES,
    viewing.DEPENDENTS,
    viewing.CHANGES,
    violations.VIOLATIONS,
]

QUESTIONS = {question.name: question for question in _QUESTIONS}
ACTIONS = {action.name: action for action in _ACTIONS}
VIEWER_QUESTIONS = {question.name: question for question in _VIEWER_QUESTIONS}
