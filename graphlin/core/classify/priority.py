"""Scores candidates for the classifier's queue. The score decides what is asked first, never what is drawn."""

from graphlin.core.classify.candidates import Candidate, Doubt
from graphlin.model.decision import PrioritySignals

_RELEVANCE = {Doubt.UNFAMILIAR: 1.0, Doubt.TENTATIVE: 0.7, Doubt.UNRESOLVED: 0.4}
_SEEN_BEFORE = 0.4


def signals(candidate: Candidate, *, is_new: bool) -> PrioritySignals:
    """Scores one candidate. `is_new` says that no earlier version of its function has been classified."""
    relevance = max(_RELEVANCE[entity.doubt] for entity in candidate.entities)
    novelty = 1.0 if is_new else _SEEN_BEFORE
    priority = 0.5 * relevance + 0.3 * novelty + 0.2 * candidate.completeness
    return PrioritySignals(relevance, novelty, round(candidate.completeness, 2), round(priority, 2))
