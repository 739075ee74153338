"""Picks the relations worth asking about from a call's domain. Only `graphlin eval` acts on it; else it is recorded."""

from graphlin.core.classify.questions import RELATIONS
from graphlin.model.decision import DomainRoute, Pick
from graphlin.model.graph import Relation

SURE_PROBABILITY = 0.8
SURE_CONFIDENCE = 0.6

_NEEDED = {
    "database": (Relation.READS, Relation.WRITES, Relation.DEPENDS_ON),
    "messaging": (Relation.PUBLISHES, Relation.CONSUMES, Relation.DEPENDS_ON),
    "api": (Relation.CALLS, Relation.DEPENDS_ON),
    "infrastructure": (Relation.CALLS, Relation.DEPENDS_ON),
    "local": (Relation.CALLS,),
}


def is_sure(pick: Pick) -> bool:
    return pick.probability >= SURE_PROBABILITY and pick.confidence >= SURE_CONFIDENCE


def route(domain: Pick | None, *, anything_removed: bool) -> DomainRoute:
    """Decides whether to trust the domain. Jev judged it on the whole batch, so any removal makes it unreliable."""
    if anything_removed:
        return DomainRoute(None, "intake removed evidence")
    if domain is None or not is_sure(domain):
        return DomainRoute(domain, "low confidence")
    return DomainRoute(domain, None if domain.option in _NEEDED else "no single domain")


def routed_relations(route: DomainRoute) -> tuple[Relation, ...]:
    return _NEEDED[route.domain.option] if route.domain and not route.fallback else RELATIONS
