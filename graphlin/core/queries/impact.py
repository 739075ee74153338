"""Finds all that depends on some nodes: up the calls and imports, and along the data that they write or publish."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from attrs import frozen

from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.queries.inheritance import Inheritance
from graphlin.model.graph import Edge, Kind, Node, Relation, is_anonymous
from graphlin.model.ids import NodeId

_ANY = frozenset(Relation) - {Relation.CONTAINS, Relation.DESCRIBES}
_TAKERS = frozenset({Relation.READS, Relation.CONSUMES})
_CALLERS = frozenset({Relation.CALLS, Relation.DEPENDS_ON})
_FED_BY = {Relation.WRITES: "is written by", Relation.PUBLISHES: "is published to by"}


@frozen
class Hit:
    """A node that a change affects, and why. `node`, `reason` and `via` read as a sentence, such as "f calls g"."""

    node: Node
    distance: int
    via: NodeId
    """The node through which the change arrives: a changed one, or a hit one step nearer."""
    reason: str
    edge: Edge | None
    """The edge that carries the change, or None where nesting or inheritance does."""
    is_test: bool
    services: tuple[NodeId, ...]


class _ImpactStep(NamedTuple):
    """One way in which a change passes from a node to a neighbour."""

    to: NodeId
    reason: str
    edge: Edge | None = None
    onward: frozenset[Relation] = _ANY
    """The relations that carry the change further. New rows matter to a table's readers, not its writers."""


def impact(
    index: RevisionIndex, ids: Iterable[NodeId], max_distance: int | None = None, limit: int | None = None
) -> list[Hit]:
    """List what depends on these nodes or on anything inside them, nearest first, each by one shortest way."""
    frontier = [(node, _ANY) for node in contents(index, ids)]
    visited = {(node.id, onward) for node, onward in frontier}
    listed = {node.id for node, _ in frontier}
    inheritance = Inheritance(index.graph)
    hits: list[Hit] = []
    distance = 0
    while frontier and distance != max_distance:
        distance += 1
        steps = [(node.id, step) for node, onward in frontier for step in _steps(index, inheritance, node, onward)]
        frontier = []
        for via, step in sorted(steps, key=lambda pair: pair[1].to):
            if (step.to, step.onward) in visited or not (node := index.node(step.to)):
                continue
            visited.add((node.id, step.onward))
            frontier.append((node, step.onward))
            if len(hits) == limit:
                return hits
            if node.id not in listed:
                listed.add(node.id)
                in_test = index.is_in_test(node.id)
                services = acting_parts(index, node.id, step.edge)
                hits.append(Hit(node, distance, via, step.reason, step.edge, in_test, services))
    return hits


def contents(index: RevisionIndex, ids: Iterable[NodeId]) -> list[Node]:
    """List these nodes with all that lies in them and, for a service, the code and routes that it runs."""
    found = {id: node for id in _with_members(index, ids) if (node := index.node(id))}
    if services := {id for id, node in found.items() if node.kind in RUNNING_KINDS}:
        members = (*index.modules, *index.entrances)
        found |= {node.id: node for node in members if not services.isdisjoint(node.member_of)}
    nodes = list(found.values())
    for node in nodes:
        nodes += (child for child in index.graph.children(node.id) if child.id not in found)
    return nodes


def _with_members(index: RevisionIndex, ids: Iterable[NodeId]) -> list[NodeId]:
    found = list(ids)
    for id in found:
        if id.startswith(f"{Kind.BOUNDARY}:"):
            members = (edge.target for edge in index.graph.edges_from(id) if edge.relation is Relation.CONTAINS)
            found += (member for member in members if member not in found)
    return found


def acting_parts(index: RevisionIndex, id: NodeId, edge: Edge | None) -> tuple[NodeId, ...]:
    """Give the services or stores that run or hold a node. If its `edge` applies to only some, give just those."""
    narrowed = edge.member_of if edge and edge.source == id else ()
    return tuple(part for part in index.parts_of(id) if not narrowed or part in narrowed)


def _steps(
    index: RevisionIndex, inheritance: Inheritance, node: Node, onward: frozenset[Relation]
) -> Iterator[_ImpactStep]:
    for edge in index.graph.edges_to(node.id):
        if edge.relation in onward:
            # A foreign key ties a table to another, but not the code that uses only the first.
            further = frozenset() if edge.source.startswith(f"{Kind.TABLE}:") else _ANY
            yield _ImpactStep(edge.source, edge.relation.replace("_", " "), edge, further)
    if onward is not _ANY:
        return
    for edge in index.graph.edges_from(node.id):
        if edge.relation in _FED_BY:
            yield _ImpactStep(edge.target, _FED_BY[edge.relation], edge, _TAKERS)
    if node.kind is not Kind.FUNCTION or node.parent is None:
        return
    if node.details.get("role") == "constructor":
        yield _ImpactStep(node.parent, "is constructed by")
    elif is_anonymous(node):
        yield _ImpactStep(node.parent, "holds")
    else:
        for method in inheritance.overridden(node):
            yield _ImpactStep(method.id, "is overridden by", onward=_CALLERS)
