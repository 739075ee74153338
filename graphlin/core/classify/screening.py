"""Reads Jev's first reply (stage A), so that only code that matters and has no secret is sent again in stage B."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from attrs import evolve, frozen

from graphlin.core.classify.candidates import Candidate, overlap
from graphlin.core.classify.questions import RELATIONS, JevRequest, Pair, Reply, pairs_of, texts_of
from graphlin.model.decision import DomainRoute, JevFinding, JevVerdict, Pick
from graphlin.model.graph import Evidence, Relation

MAX_SENSITIVITY = 0.1
MIN_RELEVANCE = 0.5
SURE_PROBABILITY = 0.8
SURE_CONFIDENCE = 0.6

_NEEDED = {
    "database": (Relation.READS, Relation.WRITES, Relation.DEPENDS_ON),
    "messaging": (Relation.PUBLISHES, Relation.CONSUMES, Relation.DEPENDS_ON),
    "api": (Relation.CALLS, Relation.DEPENDS_ON),
    "infrastructure": (Relation.CALLS, Relation.DEPENDS_ON),
    "local": (Relation.CALLS,),
}


@frozen
class Screening:
    """The outcome of Jev's first request: its answers so far, and the calls that may go in the second request."""

    verdicts: Mapping[Candidate, JevVerdict]
    approved: Mapping[Pair, JevFinding]


def screen(candidates: Sequence[Candidate], reply: Reply) -> Screening:
    pairs = pairs_of(candidates)
    of_text = {text: reply.nouls.get(f"sensitive_span_{at}") for at, text in enumerate(texts_of(pairs))}
    position = {pair: at for at, pair in enumerate(pairs)}
    sensitivity: dict[Candidate, list[float | None]] = {}
    for candidate in candidates:
        names = [reply.nouls.get(f"sensitive_names_{position[pair]}") for pair in pairs_of([candidate])]
        # A candidate's names stand or fall with its snippet.
        own = [of_text[candidate.snippet.text], *names]
        worst = max(own, key=lambda each: 2 if each is None else each)
        sensitivity[candidate] = [worst, *(of_text[span.text] for span in candidate.spans[1:])]
    barred = [
        span.place
        for candidate, answers in sensitivity.items()
        for span, answer in zip(candidate.spans, answers, strict=True)
        if answer is None or answer > MAX_SENSITIVITY
    ]
    dropped = tainted(candidates, barred)
    relevance = {pair: reply.nouls.get(f"relevant_{at}") for pair, at in position.items()}
    dropped |= {candidate for (candidate, _), answer in relevance.items() if answer is None}
    kept = [pair for pair in pairs if pair[0] not in dropped and (relevance[pair] or 0) >= MIN_RELEVANCE]

    def finding(pair: Pair) -> JevFinding:
        domain = reply.picks.get(f"domain_{position[pair]}")
        return JevFinding(relevance[pair] or 0.0, route(domain, anything_removed=len(kept) < len(pairs)))

    verdicts = {}
    for candidate, answers in sensitivity.items():
        highest = max(answer or 0.0 for answer in answers)
        if refused := tuple(at for at, answer in enumerate(answers) if (answer or 0) > MAX_SENSITIVITY):
            verdicts[candidate] = JevVerdict((), highest, refused, model=reply.model)
        elif candidate not in dropped:
            findings = tuple(map(finding, pairs_of([candidate])))
            verdicts[candidate] = JevVerdict(findings, highest, (), reply.picks.get("activity"), reply.model)
    return Screening(verdicts, {pair: finding(pair) for pair in kept})


def tainted(candidates: Collection[Candidate], barred: Iterable[Evidence]) -> set[Candidate]:
    """The candidates that share lines with a suspected secret (`barred`), directly or through another candidate."""
    found: set[Candidate] = set()
    places = list(barred)
    for place in places:
        for candidate in candidates:
            if any(overlap(span.place, place) for span in candidate.spans) and candidate not in found:
                found.add(candidate)
                places.append(candidate.snippet.place)
    return found


def conclude(screening: Screening, request: JevRequest | None, reply: Reply | None) -> dict[Candidate, JevVerdict]:
    """Merges Jev's two replies into one verdict for each candidate, leaving out any with an answer missing."""
    verdicts = dict(screening.verdicts)
    for at, ((candidate, entity), finding) in enumerate(screening.approved.items()):
        asked = [id for id in request.questions if id.endswith(f"_{at}")] if request else []
        if reply is None or not all(id in reply.nouls or id in reply.picks for id in asked):
            verdicts.pop(candidate, None)
        elif verdict := verdicts.get(candidate):
            findings = list(verdict.findings)
            findings[candidate.entities.index(entity)] = evolve(
                finding,
                role=reply.picks[f"role_{at}"],
                target=reply.picks.get(f"target_{at}"),
                support={each: reply.nouls[id] for each in RELATIONS if (id := f"{each}_{at}") in reply.nouls},
                missing_context=reply.nouls[f"missing_context_{at}"],
            )
            verdicts[candidate] = evolve(verdict, findings=tuple(findings))
    return verdicts


def is_sure(pick: Pick) -> bool:
    return pick.probability >= SURE_PROBABILITY and pick.confidence >= SURE_CONFIDENCE


def route(domain: Pick | None, *, anything_removed: bool) -> DomainRoute:
    """Decides whether to trust the domain, such as database or messaging, that Jev's first reply gave a call."""
    if anything_removed:
        return DomainRoute(None, "intake removed evidence")
    if domain is None or not is_sure(domain):
        return DomainRoute(domain, "low confidence")
    return DomainRoute(domain, None if domain.option in _NEEDED else "no single domain")


def routed_relations(route: DomainRoute) -> tuple[Relation, ...]:
    """The relations worth asking Jev about in a call's domain, such as `reads` and `writes` for a database."""
    return _NEEDED[route.domain.option] if route.domain and not route.fallback else RELATIONS
