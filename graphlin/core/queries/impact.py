"""Finds all that depends on some nodes, up the calls and imports, and who takes the data that they write."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from attrs import frozen

from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.queries.folding import holder
from graphlin.core.queries.inheritance import Inheritance
from graphlin.core.queries.results import CONSTRUCTED, OVERRIDDEN
from graphlin.model.graph import (
    Edge,
    Kind,
    Node,
    Relation,
    is_anonymous,
    is_callback,
    is_entry_point,
    is_type_only,
)
from graphlin.model.ids import NodeId

_IMPORTED = (Kind.MODULE, Kind.FOLDER, Kind.PACKAGE)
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
    services: tuple[NodeId, ...]


class _Onward(Enum):
    """Which users of an affected node are affected in turn."""

    ALL = auto()
    """The node's own text changed, or that of a module which it imports."""
    RUNNING = auto()
    """It runs changed code, which matters to those who run it, but not to those who only name its type."""
    CALLERS = auto()
    """A call of it may land in changed code."""
    TYPES = auto()
    ENQUEUERS = auto()
    """It is a job that runs changed code further down. Its enqueuers do not wait, so their callers are spared."""
    NONE = auto()


class _ImpactStep(NamedTuple):
    """One way in which a change passes from a node to a neighbour."""

    to: NodeId
    reason: str
    edge: Edge | None = None
    onward: _Onward = _Onward.RUNNING


def impact(
    index: RevisionIndex, ids: Iterable[NodeId], max_distance: int | None = None, limit: int | None = None
) -> list[Hit]:
    """List what depends on these nodes or on anything inside them, nearest first, each by one shortest way.

    Of the tests, it lists only those that use one of the nodes directly.
    """
    frontier = [(node, _Onward.ALL) for node in contents(index, ids)]
    visited = {(node.id, onward) for node, _ in frontier for onward in _Onward}
    listed = {node.id for node, _ in frontier}
    inheritance = Inheritance(index.graph)
    hits: list[Hit] = []
    distance = 0
    while frontier and distance != max_distance:
        distance += 1
        steps = [(node.id, step) for node, onward in frontier for step in _steps(index, inheritance, node, onward)]
        frontier = []
        for via, step in sorted(steps, key=lambda pair: (pair[1].to, pair[1].onward.value)):
            node = holder(index, next(index.lineage(step.to)))
            is_test = index.is_in_test(node.id)
            if (node.id, step.onward) in visited or (is_test and distance > 1):
                continue
            visited.add((node.id, step.onward))
            if not is_test:
                frontier.append((node, step.onward))
            if len(hits) == limit:
                return hits
            if node.id not in listed:
                listed.add(node.id)
                hits.append(Hit(node, distance, via, step.reason, step.edge, acting_parts(index, node.id, step.edge)))
    return hits


def through_data(index: RevisionIndex, changed: Sequence[Node]) -> list[Hit]:
    """List what this code writes or publishes to, each followed by the product's code that takes from it."""
    found: dict[tuple[NodeId, NodeId | None], Hit] = {}
    own = {node.id for node in changed}

    def add(id: NodeId, distance: int, via: NodeId, reason: str, edge: Edge) -> None:
        node = holder(index, next(index.lineage(id)))
        if node.id not in own and not index.is_in_test(node.id):
            key = (node.id, via if distance > 1 else None)
            found.setdefault(key, Hit(node, distance, via, reason, edge, acting_parts(index, node.id, edge)))

    for edge in (edge for node in changed for edge in index.graph.edges_from(node.id) if edge.relation in _FED_BY):
        if (edge.target, None) not in found and edge.target not in own:
            add(edge.target, 1, edge.source, _FED_BY[edge.relation], edge)
            for taking in index.graph.edges_to(edge.target):
                if taking.relation in (Relation.READS, Relation.CONSUMES):
                    add(taking.source, 2, edge.target, taking.relation, taking)
            for handling in index.graph.edges_from(edge.target):
                if handling.relation is Relation.CALLS and edge.target.startswith(f"{Kind.JOB}:"):
                    add(handling.target, 2, edge.target, "handles", handling)
    return list(found.values())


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


def _steps(index: RevisionIndex, inheritance: Inheritance, node: Node, onward: _Onward) -> Iterator[_ImpactStep]:
    incoming = [edge for edge in index.graph.edges_to(node.id) if not is_callback(edge)]
    is_called = any(edge.relation is Relation.CALLS and not index.is_in_test(edge.source) for edge in incoming)
    is_handler = any(is_entry_point(edge.source) for edge in incoming)
    for edge in incoming:
        further = _carried(edge, node, onward)
        if edge.relation is Relation.DEPENDS_ON and edge.source.startswith((Kind.CONSTANT, Kind.MODULE)):
            # A router or a store holds many functions, and its users each run only some, by edges of their own.
            if is_called and node.kind is Kind.FUNCTION and _is_written_at(node, edge):
                continue
            further = _Onward.NONE if further and is_handler else further
        elif further and edge.source.startswith(f"{Kind.JOB}:") and onward is not _Onward.ALL:
            further = _Onward.ENQUEUERS
        if further:
            yield _ImpactStep(edge.source, edge.relation.replace("_", " "), edge, further)
    if onward not in (_Onward.ALL, _Onward.RUNNING) or node.parent is None:
        return
    if node.details.get("role") == "constructor":
        yield _ImpactStep(node.parent, CONSTRUCTED)
    elif is_anonymous(node):
        if not (is_handler or any(edge.source.startswith(Kind.CONSTANT) for edge in incoming)):
            yield _ImpactStep(node.parent, "holds")
    else:
        for method in inheritance.overridden(node):
            yield _ImpactStep(method.id, OVERRIDDEN, onward=_Onward.CALLERS)


def _is_written_at(function: Node, edge: Edge) -> bool:
    """Whether an edge cites only the function's own text, as that from a value in which it is written does."""
    own = function.evidence[0]
    return all(
        it.path == own.path and (it.start_line or 0) <= (own.start_line or 0) <= (it.end_line or 0)
        for it in edge.evidence
    )


def _carried(edge: Edge, node: Node, onward: _Onward) -> _Onward | None:
    """How far a change goes on from the source of an edge into a node, or None if the edge does not carry it."""
    source = edge.source.partition(":")[0]
    if onward is _Onward.NONE or edge.relation in (Relation.CONTAINS, Relation.DESCRIBES):
        return None
    if onward is _Onward.ENQUEUERS:
        return _Onward.NONE
    if is_type_only(edge):
        if onward not in (_Onward.ALL, _Onward.TYPES):
            return None
        return _Onward.TYPES if source == Kind.CLASS else _Onward.NONE
    if onward is _Onward.TYPES:
        return _Onward.TYPES if edge.relation is Relation.EXTENDS else None
    if onward is _Onward.CALLERS and edge.relation not in (Relation.CALLS, Relation.DEPENDS_ON):
        return None
    if source == Kind.MODULE and edge.relation is Relation.DEPENDS_ON and node.kind in _IMPORTED:
        # What a module's top level runs reaches others by its constants, which have edges of their own.
        return _Onward.ALL if onward is _Onward.ALL else None
    # A foreign key ties a table to another, but not the code that uses only the first.
    return _Onward.NONE if source == Kind.TABLE else _Onward.RUNNING
