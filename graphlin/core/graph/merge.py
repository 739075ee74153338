"""Merges all the claims on one id into one node or edge. The order of the claims makes no difference."""

from collections.abc import Collection
from heapq import nsmallest

from attrs import evolve

from graphlin.core.graph.schema import MAX_ITEMS
from graphlin.model.graph import (
    CALLBACK,
    DISPATCHED,
    TYPE_ONLY,
    Basis,
    Classification,
    Edge,
    Element,
    Evidence,
    Node,
    Validity,
)

MAX_MERGED_NODE_EVIDENCE = 64
"""The most places that a merged node cites. Thousands of files may claim one package, each with its own edge."""

_NARROWING = (*TYPE_ONLY, *CALLBACK, *DISPATCHED)
"""Details that say that an edge is less than it seems. Each holds only if every claim has it."""
_PRECEDENCE = {basis: rank for rank, basis in enumerate(Basis)}


def merge(claims: Collection[Element]) -> Element:
    """Combines claims on one node or edge. The most trusted gives the name and parent; the rest add evidence."""
    ranked = sorted(claims, key=_claim_rank)
    best = ranked[0]
    limit = MAX_MERGED_NODE_EVIDENCE if isinstance(best, Node) else MAX_ITEMS
    peers = [claim for claim in ranked if _basis_rank(claim) == _basis_rank(best)]
    holds_for_all = isinstance(best, Edge) and not all(claim.member_of for claim in peers)
    # Only peers may widen an edge: an empty `member_of` means every service.
    members = {member for claim in (peers if isinstance(best, Edge) else ranked) for member in claim.member_of}
    # An agent's word does not settle what the parser left in doubt.
    judges = [claim for claim in ranked if _basis_rank(claim) < _PRECEDENCE[Basis.AGENT]] or ranked
    accepted = any(claim.classification is Classification.ACCEPTED for claim in judges)
    details = {key: value for claim in reversed(ranked) for key, value in claim.details.items()}
    for key in _NARROWING:
        if key in details and not all(key in claim.details for claim in ranked):
            del details[key]
    return evolve(
        best,
        evidence=tuple(nsmallest(limit, {item for claim in ranked for item in claim.evidence}, key=_evidence_rank)),
        classification=Classification.ACCEPTED if accepted else Classification.TENTATIVE,
        member_of=() if holds_for_all else tuple(sorted(members)[:MAX_ITEMS]),
        details=details,
    )


def _basis_rank(claim: Element) -> int:
    return min([_PRECEDENCE[item.basis] for item in claim.evidence], default=len(_PRECEDENCE))


def _claim_rank(claim: Element) -> tuple[object, ...]:
    words = (claim.name, claim.parent or "", claim.path or "") if isinstance(claim, Node) else ()
    first = _evidence_rank(claim.evidence[0]) if claim.evidence else ()
    stale = claim.validity is Validity.STALE
    return _basis_rank(claim), stale, claim.classification, first, words, sorted(claim.details.items())


def _evidence_rank(item: Evidence) -> tuple[int, str, int, int, str]:
    return _PRECEDENCE[item.basis], item.path, item.start_line or 0, item.end_line or 0, item.hash or ""
