"""Says what may run directly after a node: the rules of one step of a trace."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.graph.traversal import reachable
from graphlin.core.queries.inheritance import Inheritance
from graphlin.model import graph as model
from graphlin.model.graph import (
    DEFINITION_KINDS,
    ENTRY_POINT_KINDS,
    SYSTEM_KINDS,
    Edge,
    Evidence,
    Kind,
    Node,
    Relation,
    is_entry_point,
)
from graphlin.model.ids import NodeId

EFFECT_KINDS = frozenset({*SYSTEM_KINDS, *ENTRY_POINT_KINDS, Kind.TABLE, Kind.TOPIC})
"""What code acts on outside itself."""
HOLDS, IMPLEMENTED_BY, DELIVERS_TO = "holds", "implemented_by", "delivers_to"
"""The relations of steps that do not follow an edge forwards."""
_NOT_RUN = (Relation.EXTENDS, Relation.CONTAINS, Relation.DESCRIBES, Relation.VISITS, Relation.GUARDS)
_USABLE = frozenset({*SYSTEM_KINDS, Kind.FUNCTION, Kind.CONSTANT})
_MOCK = re.compile(r"(Mock|Fake|Stub|\b(mock|fake|stub))(?![a-z])")


class Position(NamedTuple):
    """A node, with what is known of how it was reached. That decides which steps lead on from it."""

    id: NodeId
    services: tuple[NodeId, ...]
    """The services in which the code is running. Empty means any."""
    via: NodeId | None = None
    """The subclass on which an inherited method runs, the job that a topic is given, or a class's entry point."""
    is_final: bool = False
    """Whether the method itself runs and no override, or the topic's consumers are not to be followed."""


class NextStep(NamedTuple):
    """A step that leads on from some position."""

    to: Position
    node: Node
    relation: str
    evidence: Evidence | None
    doubts: tuple[str, ...] = ()


class Stepper:
    """Gives the steps from any position, in one revision of the graph."""

    def __init__(self, index: RevisionIndex) -> None:
        self.index, graph = index, index.graph
        self._children = cache(graph.children)
        self._edges_from, self.edges_to = cache(graph.edges_from), cache(graph.edges_to)
        self._inheritance = Inheritance(index.graph)
        self._known: dict[Position, Sequence[NextStep]] = {}

    def position(self, node: Node) -> Position:
        """Give the position of a node at which code starts to run."""
        parts = self.index.parts_of(node.id)
        return Position(node.id, tuple(id for id in parts if self.index.parts[id].kind in RUNNING_KINDS))

    def steps(self, at: Position, node: Node) -> Sequence[NextStep]:
        if at not in self._known:
            found = self._deliveries(at, node) if node.kind is Kind.TOPIC else self._run(at, node)
            in_test = self.index.is_in_test
            self._known[at] = [step for step in found if in_test(node.id) or not in_test(step.node.id)]
        return self._known[at]

    def _run(self, at: Position, node: Node) -> Iterator[NextStep]:
        if node.kind is Kind.TABLE or node.kind in SYSTEM_KINDS:
            return
        yield from self._along_edges(at, node)
        for inner in self._held(at, node):
            to = Position(inner.id, at.services, at.via if model.is_anonymous(inner) else None)
            yield NextStep(to, inner, HOLDS, _at(inner))
        for method in () if at.is_final else self._overrides(at, node):
            to = Position(method.id, at.services, is_final=True)
            yield NextStep(to, method, IMPLEMENTED_BY, _at(method), _doubts(method))

    def _along_edges(self, at: Position, node: Node) -> Iterator[NextStep]:
        edges = [(edge, own) for edge, own in self._edges(node) if _holds_for(edge.member_of, at.services)]
        jobs = [(edge.target, own) for edge, own in edges if edge.target.startswith(f"{Kind.JOB}:")]
        published = {line for edge, _ in edges if edge.target.startswith(f"{Kind.TOPIC}:") for line in edge.evidence}
        for edge, own in edges:
            if not (target := self.index.node(edge.target)) or not _is_followed(at, node, edge, target):
                continue
            is_named = edge.relation is Relation.DEPENDS_ON and target.kind is Kind.FUNCTION
            # A job's handler is named in order to enqueue it, and then runs in the job's service.
            job = self._jobs.get(target.id) if is_named else None
            if job and job.id in dict(jobs):
                continue
            target = job or target
            # Code that names a constant may use only a part of its value.
            is_possible = is_named and (job or node.kind is Kind.CONSTANT)
            doubts = (*_doubts(edge), *(["possible"] if is_possible else []))
            step = NextStep(self._arrival(at, node, edge, target), target, edge.relation, own, doubts)
            # A call that enqueues has an edge to the topic and one to the job. They make one way, through the topic.
            if target.kind is Kind.TOPIC and (named := [each for each in jobs if each[1] in edge.evidence]):
                yield from (step._replace(to=step.to._replace(via=id), evidence=line) for id, line in named)
            elif not (target.kind is Kind.JOB and own in published):
                yield step

    def _edges(self, node: Node) -> Iterator[tuple[Edge, Evidence | None]]:
        """Give a node's edges, each with its line in the node.

        The graph draws a closure's effects from the function around it, so they are given back to it by their lines.
        """
        is_function = node.kind is Kind.FUNCTION
        closures = [each for each in self._children(node.id) if is_function and each.kind is Kind.FUNCTION]
        for edge in filter(_may_run, self._edges_from(node.id)):
            lines = [line for line in edge.evidence if is_within(line, node)]
            own = [line for line in lines if not _is_in_body(line, closures)] if _is_effect(edge) else lines
            if own or not lines:
                yield edge, own[0] if own else _at(edge)
        outers = takewhile(lambda each: each.kind is Kind.FUNCTION, self.index.lineage(node.parent))
        for edge in (edge for outer in outers for edge in self._edges_from(outer.id) if _is_effect(edge)):
            if own := [line for line in edge.evidence if _is_in_body(line, [node]) and not _is_in_body(line, closures)]:
                yield edge, own[0]

    def _arrival(self, at: Position, source: Node, edge: Edge, target: Node) -> Position:
        if target.kind in ENTRY_POINT_KINDS:
            return self.position(target)
        if target.kind in EFFECT_KINDS:
            return Position(target.id, (), is_final=edge.relation is Relation.CONSUMES)
        if source.kind in ENTRY_POINT_KINDS:
            return Position(target.id, at.services, source.id if target.kind is Kind.CLASS else None)
        # A call of an inherited method is taken to be on the caller's own object, so it cannot land in a sibling class.
        own = at.via or next((each.id for each in self.index.lineage(source.id) if each.kind is Kind.CLASS), None)
        owner = self.index.node(target.parent) if target.parent else None
        if own and owner and owner.details.get("role") != "interface" and owner.id in self._ancestry(own):
            is_super = model.short_name(source) == model.short_name(target)
            return Position(target.id, at.services, None if own == owner.id else own, is_super)
        return Position(target.id, at.services)

    def _ancestry(self, cls: NodeId) -> list[NodeId]:
        return list(reachable(cls, self._inheritance.bases))

    def _overrides(self, at: Position, method: Node) -> Iterator[Node]:
        for each in () if _is_constructor(method) else self._inheritance.overriding(method):
            cls = each.parent or each.id
            is_related = not at.via or cls in self._ancestry(at.via) or at.via in self._ancestry(cls)
            if is_related and _holds_for(self.index.parts_of(each.id), at.services) and not _MOCK.search(each.name):
                yield each

    def _held(self, at: Position, node: Node) -> Iterator[Node]:
        """Give the functions that run as part of a node, although no edge leads to them."""
        inner = [each for each in self._children(node.id) if each.kind is Kind.FUNCTION]
        if node.kind is Kind.CLASS and not _is_entered(at):
            members = (self._children(cls) for cls in self._ancestry(node.id))
            yield from next(filter(None, (list(filter(_is_constructor, each)) for each in members)), ())
            return
        for each in inner:
            callers = [edge.source.partition(":")[0] for edge in self.edges_to(each.id) if not model.is_callback(edge)]
            # A nested function that nothing names is handed to a library, as a member of an object.
            is_handed = not callers and node.kind is not Kind.MODULE
            if (model.is_anonymous(each) or is_handed or node.kind is Kind.CLASS) and set(callers).isdisjoint(
                ENTRY_POINT_KINDS
            ):
                yield each

    def _deliveries(self, at: Position, topic: Node) -> Iterator[NextStep]:
        if at.via and (job := self.index.node(at.via)):
            yield NextStep(self.position(job), job, DELIVERS_TO, _at(job), _doubts(job))
            return
        edges = [edge for edge in self.edges_to(topic.id) if edge.relation is Relation.CONSUMES]
        for edge in () if at.is_final else edges:
            # The edge may start at the code that registers a handler, all of which does not run for each message.
            line = _at(edge)
            job = self._jobs.get(edge.source) or (self._jobs.get((line.path, line.start_line)) if line else None)
            if consumer := job or self.index.node(edge.source):
                to = self.position(consumer)
                # A queue that carries tasks by name gives each message to just one of them.
                is_one_of = job and len(edges) > 1 and self.edges_to(job.id)
                doubts = ("tentative",) if is_one_of else _doubts(edge)
                yield NextStep(to._replace(services=edge.member_of or to.services), consumer, DELIVERS_TO, line, doubts)

    @cached_property
    def _jobs(self) -> dict[object, Node]:
        """Each job, by its handler and by the line that registers it."""
        found: dict[object, Node] = {}
        for job in self.index.of_kind(Kind.JOB):
            for edge in () if model.is_doubtful(job) else self._edges_from(job.id):
                found |= dict.fromkeys(
                    [edge.target, *((each.path, each.start_line) for each in edge.evidence[:1])], job
                )
        return found


def is_inlined(node: Node) -> bool:
    """Whether a function is shown as part of the step before it: it has no name, or constructs that step's class."""
    return node.kind is Kind.FUNCTION and (model.is_anonymous(node) or _is_constructor(node))


def _may_run(edge: Edge) -> bool:
    if model.is_type_only(edge) or model.is_callback(edge) or edge.relation in _NOT_RUN:
        return False
    return edge.relation is not Relation.DEPENDS_ON or edge.target.partition(":")[0] in _USABLE


def _is_followed(at: Position, source: Node, edge: Edge, target: Node) -> bool:
    if source.kind is Kind.CLASS and not _is_entered(at):  # Its other edges stand for the methods that it inherits.
        return edge.relation is Relation.CALLS and target.kind in DEFINITION_KINDS
    if source.kind is Kind.CLASS and edge.relation is Relation.WRITES:  # It stands for all of the class's routes.
        return "/GET /" not in (at.via or "")
    return not (source.kind is Kind.MODULE and target.kind is Kind.CONSTANT)


def _is_entered(at: Position) -> bool:
    """Whether a class is an entry point's handler, of which a framework may call any method."""
    return at.via is not None and is_entry_point(at.via)


def _is_constructor(node: Node) -> bool:
    return node.details.get("role") == "constructor"


def _holds_for(members: Sequence[NodeId], services: Sequence[NodeId]) -> bool:
    return not (members and services) or not set(members).isdisjoint(services)


def _at(element: model.Element) -> Evidence | None:
    return element.evidence[0] if element.evidence else None


def _is_effect(edge: Edge) -> bool:
    return edge.target.partition(":")[0] in EFFECT_KINDS


def is_within(line: Evidence, node: Node) -> bool:
    span = _at(node)
    return bool(
        span and span.path == line.path and (span.start_line or 0) <= (line.start_line or 0) <= (span.end_line or 0)
    )


def _is_in_body(line: Evidence, functions: Sequence[Node]) -> bool:
    """Whether a line is in one of these functions, past the first line, which it shares with the code around it."""
    return any(is_within(line, each) and line.start_line != each.evidence[0].start_line for each in functions)


def _doubts(element: model.Element) -> tuple[str, ...]:
    words = (element.validity, element.classification, "recorded" if model.author_of(element) else "")
    return tuple(str(word) for word in words if word in ("stale", "tentative", "recorded"))
