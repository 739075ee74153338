"""Turns the classifier's stored decisions into claims, which are stale where their files have since changed."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.decision import Decision
from graphlin.model.graph import Claims, Edge, Node, Validity


def is_current(decision: Decision, artifacts: Mapping[str, Artifact]) -> bool:
    return all(
        (artifact := artifacts.get(path))
        and artifact.version == version
        and artifact.outcome is not ReadOutcome.UNAVAILABLE
        for path, version in decision.versions.items()
    )


def claims_of(decisions: Iterable[Decision], artifacts: Mapping[str, Artifact]) -> Claims:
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
