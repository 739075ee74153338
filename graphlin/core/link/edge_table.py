"""Collects one file's edges, merging the evidence of those that repeat."""

from collections.abc import Callable, Mapping

from graphlin.core.limits import Limit
from graphlin.model.graph import (
    CALLBACK,
    METHOD_OF,
    TYPE_ONLY,
    Classification,
    Edge,
    Evidence,
    Relation,
    Validity,
)
from graphlin.model.ids import NodeId, edge_id

EVIDENCE = Limit(4_000, "places that support one edge")
_WORK_AN_EDGE = 25

EdgeKey = tuple[NodeId, Relation, NodeId]


class EdgeTable:
    """The edges found so far. One is tentative, type-only or a callback's only if each of its places is."""

    def __init__(self, spend: Callable[[int], None]) -> None:
        self._spend = spend
        self._edges: dict[EdgeKey, dict[Evidence, None]] = {}
        self._at_run_time: set[EdgeKey] = set()
        self._for_all_callers: set[EdgeKey] = set()
        self.accepted: set[EdgeKey] = set()
        self.methods: set[EdgeKey] = set()
        """Those from a method to its class, where the two are written apart."""

    def __contains__(self, key: EdgeKey) -> bool:
        return key in self._edges

    def add(
        self,
        source: NodeId,
        relation: Relation,
        target: NodeId,
        evidence: Evidence,
        doubtful: bool = False,
        is_for_types: bool = False,
        is_callback: bool = False,
    ) -> dict[Evidence, None]:
        """Add one place of an edge, and give all its evidence, to which the caller may add."""
        self._spend(_WORK_AN_EDGE)
        key = (source, relation, target)
        if not doubtful:
            self.accepted.add(key)
        if not is_for_types:
            self._at_run_time.add(key)
        if not is_callback:
            self._for_all_callers.add(key)
        cited = self._edges.setdefault(key, {})
        cited[evidence] = None
        return cited

    def finish(self) -> tuple[Edge, ...]:
        return tuple(
            Edge(
                edge_id(*key),
                key[0],
                key[2],
                key[1],
                EVIDENCE.cut(evidence),
                Validity.CURRENT,
                Classification.ACCEPTED if key in self.accepted else Classification.TENTATIVE,
                details=self._details(key),
            )
            for key, evidence in self._edges.items()
        )

    def _details(self, key: EdgeKey) -> Mapping[str, str]:
        if key in self.methods:
            return METHOD_OF if key in self._at_run_time else METHOD_OF | TYPE_ONLY
        return TYPE_ONLY if key not in self._at_run_time else {} if key in self._for_all_callers else CALLBACK
