"""Scores a classifier's answers against the labelled cases of `graphlin eval`."""

from collections.abc import Mapping, Sequence
from statistics import median

from attrs import frozen

from graphlin.core.classify.candidates import Candidate
from graphlin.core.classify.decisions import rule, withheld
from graphlin.core.classify.gathering import gather
from graphlin.core.classify.questions import RELATIONS
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.reconciler import Reconciler
from graphlin.core.link.project import ProjectFacts
from graphlin.core.pipeline.extraction import parse
from graphlin.core.pipeline.linker import Linker
from graphlin.core.pipeline.redaction import redacted
from graphlin.core.system.packs.rules import RuleSet
from graphlin.core.system.secrets import secret_rules_of
from graphlin.model.decision import JevVerdict
from graphlin.model.graph import Classification
from graphlin.model.patch import Patch


@frozen
class Case:
    """A tiny project, whose first file is classified, with the edges that a good classifier would draw."""

    name: str
    files: Mapping[str, str]
    domains: Mapping[str, tuple[str, ...]]
    """The acceptable domains for each entity."""
    edges: tuple[str, ...] = ()
    """The edges that must be drawn, each written as `CALLER RELATION TARGET-ID`."""
    doubtful: tuple[str, ...] = ()
    """The edges that may be drawn, but only as tentative."""
    secret: str | None = None
    """Text that passes the local filter, and that stage A must keep out of stage B."""


@frozen
class Trial:
    """The classifier's score on one example of `graphlin eval`: the edges that it missed or made up, and the cost."""

    name: str
    expected: int
    missed: tuple[str, ...]
    unexpected: tuple[str, ...]
    lost_to_routing: int
    wrong_routes: int
    fallbacks: int
    questions_omitted: int
    leaked: bool
    bytes_sent: int
    milliseconds: int
    failure: str | None


@frozen
class Score:
    expected: int
    covered: int
    lost_to_routing: int
    unexpected: int
    leaked: int
    wrong_routes: int
    fallbacks: int
    questions_omitted: int
    bytes_sent: int
    cold_ms: int | None
    """The time for both stages of the first case, on a new connection."""
    warm_ms: int | None
    failed: int
    cases: tuple[Trial, ...]


def candidates_of(case: Case, rules: RuleSet) -> tuple[Candidate, ...]:
    secrets = secret_rules_of(rules.packs)
    facts = {path: parse(path, "", text.encode(), None, secrets) for path, text in case.files.items()}
    graph, files = Graph(), ProjectFacts("case")
    graph.apply(Patch(graph.revision, Reconciler(graph).update(Linker("case", rules).update(facts).claims)))
    files.update(facts)
    texts = {path: redacted(path, text.encode(), secrets) for path, text in case.files.items()}
    return gather(files, next(iter(facts)), graph, texts.get).candidates


def judge(
    case: Case, verdicts: Mapping[Candidate, JevVerdict], sent: Sequence[bytes], seconds: float, failure: str | None
) -> Trial:
    """Scores Jev's answers for one test case against the expected edges. `sent` holds the bodies of the requests."""
    barred = withheld(verdicts, verdicts, ())
    rulings = [
        (candidate, rule(candidate, entity, finding))
        for candidate, verdict in verdicts.items()
        if candidate not in barred
        for entity, finding in zip(candidate.entities, verdict.findings, strict=True)
    ]
    drawn = {
        f"{candidate.caller} {edge.relation} {edge.target}": edge.classification
        for candidate, ruling in rulings
        for edge in ruling.claims.edges
    }
    asked = [(candidate, ruling) for candidate, ruling in rulings if ruling.finding.role]
    offered = ((candidate.caller, ruling.finding.support) for candidate, ruling in asked)
    omitted = [f"{caller} {each} " for caller, support in offered for each in RELATIONS if each not in support]
    routes = [(ruling.entity, ruling.finding.route) for _, ruling in asked]
    kept = [(name, route.domain) for name, route in routes if route.domain and not route.fallback]
    missed = tuple(edge for edge in case.edges if edge not in drawn)
    allowed = {*case.edges, *(edge for edge in case.doubtful if drawn.get(edge) is Classification.TENTATIVE)}
    return Trial(
        name=case.name,
        expected=len(case.edges),
        missed=missed,
        unexpected=tuple(sorted(drawn.keys() - allowed)),
        lost_to_routing=sum(edge.startswith(tuple(omitted)) for edge in missed),
        wrong_routes=sum(domain.option not in case.domains[name] for name, domain in kept),
        fallbacks=sum(route.fallback is not None for _, route in routes),
        questions_omitted=len(omitted),
        leaked=any(case.secret.encode() in body for body in sent[1:]) if case.secret else False,
        bytes_sent=sum(map(len, sent)),
        milliseconds=round(1000 * seconds),
        failure=failure,
    )


def total(trials: Sequence[Trial]) -> Score:
    warm = [trial.milliseconds for trial in trials[1:] if not trial.failure]
    return Score(
        expected=sum(trial.expected for trial in trials),
        covered=sum(trial.expected - len(trial.missed) for trial in trials),
        lost_to_routing=sum(trial.lost_to_routing for trial in trials),
        unexpected=sum(len(trial.unexpected) for trial in trials),
        leaked=sum(trial.leaked for trial in trials),
        wrong_routes=sum(trial.wrong_routes for trial in trials),
        fallbacks=sum(trial.fallbacks for trial in trials),
        questions_omitted=sum(trial.questions_omitted for trial in trials),
        bytes_sent=sum(trial.bytes_sent for trial in trials),
        cold_ms=None if trials[0].failure else trials[0].milliseconds,
        warm_ms=round(median(warm)) if warm else None,
        failed=sum(trial.failure is not None for trial in trials),
        cases=tuple(trials),
    )
