"""Applies thresholds to Jev's answers to decide which edges to draw, and turns those decisions into claims."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from graphlin.core.classify.candidates import CalledEntity, Candidate, Target, overlap
from graphlin.core.classify.open_calls import CONFIRMED
from graphlin.core.classify.questions import OTHER, target_option
from graphlin.core.classify.screening import is_sure, tainted
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.decision import Decision, DecisionResult, JevFinding, JevVerdict, PrioritySignals, Ruling
from graphlin.model.graph import Claims, Classification, Edge, Evidence, Kind, Node, Relation, Validity
from graphlin.model.ids import edge_id, node_id

MIN_SUPPORT = 0.5
ACCEPTED_SUPPORT = 0.85
MAX_MISSING_CONTEXT = 0.1
MIN_PICK = 0.5

_CODE = (Kind.FUNCTION, Kind.CLASS)
_KINDS = {
    "datastore": (Kind.DATASTORE, Kind.TABLE, Kind.SERVICE, Kind.EXTERNAL, *_CODE),
    "queue": (Kind.QUEUE, Kind.TOPIC, Kind.DATASTORE, Kind.SERVICE, Kind.EXTERNAL, *_CODE),
    "service": (Kind.EXTERNAL, Kind.SERVICE, Kind.ROUTE, *_CODE),
    "project_code": _CODE,
}
"""The kinds of node that each role may resolve to. A node that is not on the map yet gets the first."""
_RELATIONS = {
    "datastore": (Relation.READS, Relation.WRITES),
    "queue": (Relation.PUBLISHES, Relation.CONSUMES),
    "service": (Relation.CALLS,),
}


def withheld(
    candidates: Iterable[Candidate], verdicts: Mapping[Candidate, JevVerdict], barred: Iterable[Evidence]
) -> set[Candidate]:
    """The candidates not to send to Jev, because they overlap lines that it suspected of holding a secret."""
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
    """Decides what to draw for one function from Jev's answers. Given `barred`, lines with secrets, it draws none."""
    place, verdict = candidate.snippet.place, verdict or JevVerdict()
    own = {span.place.path: versions[span.place.path] for span in candidate.spans}
    if barred is not None:
        earlier = (each for each in barred if any(overlap(each, span.place) for span in candidate.spans))
        refused = tuple(dict.fromkeys((*(candidate.spans[each].place for each in verdict.refused), *earlier)))
        decision = Decision(place.path, own, DecisionResult.WITHHELD, refused=refused)
        return evolve(decision, sensitivity=verdict.sensitivity, at=at)
    rulings = tuple(rule(candidate, *each) for each in zip(candidate.entities, verdict.findings, strict=True))
    result = min((ruling.result for ruling in rulings), key=list(DecisionResult).index)
    decision = Decision(place.path, own, result, candidate.owner, candidate.caller, place.start_line, rulings, signals)
    return evolve(decision, sensitivity=verdict.sensitivity, activity=verdict.activity, model=verdict.model, at=at)


def rule(candidate: Candidate, entity: CalledEntity, finding: JevFinding) -> Ruling:
    """Decides whether Jev's answers about one called thing, such as a client, give sure, tentative or no edges."""

    def omitted(reason: str) -> Ruling:
        return Ruling(entity.name, finding, DecisionResult.OMITTED, (reason,))

    role = finding.role
    if role is None:
        return Ruling(entity.name, finding, DecisionResult.IRRELEVANT)
    if role.option not in _KINDS or role.probability < MIN_PICK:
        return omitted("its role is not one that is drawn")
    target, is_new = _endpoint(entity, finding, role.option)
    if target.kind not in _KINDS[role.option] or (is_new and target.kind in _CODE):
        return omitted("no endpoint fits its role")
    if not (support := _supported(finding, role.option, target)):
        return omitted("low support")
    is_placed = finding.target is None or (is_sure(finding.target) and (not is_new or finding.target.option == OTHER))
    gates = {
        "missing context": finding.missing_context is not None and finding.missing_context <= MAX_MISSING_CONTEXT,
        "uncertain role": is_sure(role),
        "uncertain endpoint": is_placed and not (is_new and entity.library is None),
        "partial snippet": candidate.completeness >= 1,
    }
    vetoes = tuple(reason for reason, passed in gates.items() if not passed)
    edges = tuple(
        _edge(candidate, entity, relation, target, is_accepted=not vetoes and probability >= ACCEPTED_SUPPORT)
        for relation, probability in support.items()
    )
    certainty = min(edge.classification for edge in edges)
    node = Node(target.id, target.kind, target.name, None, None, entity.evidence[:1], classification=certainty)
    reasons = vetoes + (("middling support",) if min(support.values()) < ACCEPTED_SUPPORT else ())
    claims = Claims((node,) * is_new, edges)
    return Ruling(entity.name, finding, DecisionResult(certainty), reasons, target.name, claims, entity.library)


def _endpoint(entity: CalledEntity, finding: JevFinding, role: str) -> tuple[Target, bool]:
    """The node that Jev says a call reaches, and whether it is new to the map."""
    pick = finding.target
    for position, target in enumerate(entity.targets):
        if pick and pick.option == target_option(position) and pick.probability >= MIN_PICK:
            return target, False
    kind, name = _KINDS[role][0], entity.library or entity.name.rpartition(".")[2]
    id = node_id(kind, name)
    known = next((target for target in entity.targets if target.id == id), None)
    return known or Target(id, kind, name), known is None


def _supported(finding: JevFinding, role: str, target: Target) -> Mapping[Relation, float]:
    """The relations, such as `reads`, that Jev finds likely enough to draw. `depends_on` is the last resort."""
    is_code = target.kind in _CODE
    for relations in ((Relation.CALLS,),) if is_code else (_RELATIONS[role], (Relation.DEPENDS_ON,)):
        if found := {each: finding.support[each] for each in relations if finding.support.get(each, 0) >= MIN_SUPPORT}:
            return found
    return {}


def _edge(candidate: Candidate, entity: CalledEntity, relation: Relation, target: Target, *, is_accepted: bool) -> Edge:
    edge = Edge(edge_id(candidate.owner, relation, target.id), candidate.owner, target.id, relation, entity.evidence)
    if not is_accepted:
        return evolve(edge, classification=Classification.TENTATIVE)
    return evolve(edge, details={CONFIRMED: "classifier"}) if target.is_suspected else edge


def is_current(decision: Decision, artifacts: Mapping[str, Artifact]) -> bool:
    return all(
        (artifact := artifacts.get(path))
        and artifact.version == version
        and artifact.outcome is not ReadOutcome.UNAVAILABLE
        for path, version in decision.versions.items()
    )


def claims_of(decisions: Iterable[Decision], artifacts: Mapping[str, Artifact]) -> Claims:
    """Turns stored decisions into claims, which are stale where their files have since changed."""
    nodes: list[Node] = []
    edges: list[Edge] = []
    for decision in decisions:
        validity = Validity.CURRENT if is_current(decision, artifacts) else Validity.STALE
        for ruling in decision.rulings:
            nodes += (evolve(node, validity=validity) for node in ruling.claims.nodes)
            # An edge with details confirms a parsed one, and a stale answer confirms nothing.
            standing = (edge for edge in ruling.claims.edges if validity is Validity.CURRENT or not edge.details)
            edges += (evolve(edge, validity=validity) for edge in standing)
    return Claims(tuple(nodes), tuple(edges))
