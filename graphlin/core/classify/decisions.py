"""Turns Jev's answers about a file's candidates into the decisions that are stored."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from graphlin.core.classify.candidates import Candidate, overlap
from graphlin.core.classify.screening import tainted
from graphlin.core.classify.thresholds import rule
from graphlin.model.decision import Decision, DecisionResult, JevVerdict, PrioritySignals
from graphlin.model.graph import Evidence


def withheld(
    candidates: Iterable[Candidate], verdicts: Mapping[Candidate, JevVerdict], barred: Iterable[Evidence]
) -> set[Candidate]:
    """The candidates to keep back because they overlap sensitive lines, found in `verdicts` or earlier (`barred`)."""
    refused = [candidate.spans[at].place for candidate, verdict in verdicts.items() for at in verdict.refused]
    return tainted(list(candidates), [*refused, *barred])


def decide(
    candidate: Candidate,
    verdict: JevVerdict | None,
    signals: PrioritySignals,
    versions: Mapping[str, str],
    at: float,
    barred: Iterable[Evidence] | None,
) -> Decision:
    """The decision on one candidate. To withhold the candidate, pass the lines known to be sensitive as `barred`."""
    place, verdict = candidate.snippet.place, verdict or JevVerdict()
    own = {span.place.path: versions[span.place.path] for span in candidate.spans}
    if barred is not None:
        earlier = (each for each in barred if any(overlap(each, span.place) for span in candidate.spans))
        refused = tuple(dict.fromkeys((*(candidate.spans[each].place for each in verdict.refused), *earlier)))
        return Decision(
            place.path, own, DecisionResult.WITHHELD, sensitivity=verdict.sensitivity, refused=refused, at=at
        )
    rulings = tuple(rule(candidate, *each) for each in zip(candidate.entities, verdict.findings, strict=True))
    result = min((ruling.result for ruling in rulings), key=list(DecisionResult).index)
    decision = Decision(place.path, own, result, candidate.owner, candidate.caller, place.start_line, rulings, signals)
    return evolve(decision, sensitivity=verdict.sensitivity, activity=verdict.activity, model=verdict.model, at=at)
