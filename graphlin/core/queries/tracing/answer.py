"""Works out the result of `trace` from a graph."""

import re
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from graphlin.core.graph.index import RUNNING_KINDS, RevisionIndex
from graphlin.core.graph.reader import GraphReader
from graphlin.core.queries.impact import contents
from graphlin.core.queries.lookups import mention
from graphlin.core.queries.results import NodeSummary
from graphlin.core.queries.selectors import select_some
from graphlin.core.queries.tracing.leads import ReadText, unresolved_leads
from graphlin.core.queries.tracing.results import Traced, TraceEffect, TraceStep
from graphlin.core.queries.tracing.search import Goal, Visit, explore, is_effect, paths_to, starts_in, ways_to
from graphlin.core.queries.tracing.steps import DELIVERS_TO, HOLDS, IMPLEMENTED_BY, Stepper, is_inlined
from graphlin.model.coverage import FileGaps
from graphlin.model.errors import UserError
from graphlin.model.graph import ENTRY_POINT_KINDS, Kind, Node, Relation, is_anonymous
from graphlin.model.ids import NodeId, node_id

_SCRIPT = re.compile(r"(\.(sh|bash|ps1|bat)|(^|/)[^.]*)$")
"""Scripts start a service, but seldom lie on the way of its requests."""


class Tracer:
    """Searches once for the ways of a trace, and then gives the result with as many of them as are wanted."""

    def __init__(
        self, graph: GraphReader, gaps: Mapping[str, FileGaps], read: ReadText, selector: str, to: str | None = None
    ) -> None:
        self._index = index = RevisionIndex(graph)
        self._stepper = stepper = Stepper(index)
        selected, targets = select_some(graph, selector), select_some(graph, to) if to else []
        starts = starts_in(stepper, selected)
        if not starts and not targets:
            raise UserError(f"{selected[0].id!r} runs no code; `show` lists the code that uses it")
        is_goal = self._goal(targets) if targets else is_effect
        visits = explore(stepper, starts, is_goal) if targets else explore(stepper, starts)
        self.ways = (paths_to if targets else ways_to)(visits, is_goal)
        guards = selected[0].details.get("guards") if len(selected) == 1 else None
        has_path = bool(targets and self.ways.ends)
        self._whole = Traced(
            graph.revision,
            starts=[mention(index, node) for node in selected],
            guards=guards.split(", ") if guards else [],
            targets=[mention(index, node) for node in targets],
            reached=[] if has_path else self._effects(visits),
            steps=[],
            ways=len(self.ways.ends),
            omitted=0,
            unresolved=[]
            if has_path
            else unresolved_leads(stepper, visits, self._goal(targets, True) if targets else None, gaps, read),
            unread_files=self._unread(gaps, visits, has_path),
            opened_stores=[] if has_path else [mention(index, store) for store in self._only_opened(visits)],
        )
        if targets and not has_path:
            self._look_back(selected, targets)

    def result(self, most: int | None = None) -> Traced:
        ends = self.ways.ends[:most]
        return evolve(self._whole, steps=list(self._steps(ends)), omitted=len(self.ways.ends) - len(ends))

    def _unread(self, gaps: Mapping[str, FileGaps], visits: Sequence[Visit], has_path: bool) -> list[str]:
        """List the traced files that were not read whole and, unless there is a path, their services' unparsed ones."""
        paths = {visit.node.path for visit in visits}
        services = set() if has_path else {id for visit in visits for id in visit.step.to.services}
        return [
            path
            for path, found in sorted(gaps.items())
            if (path in paths and not found.is_read)
            or (
                found.unparsed
                and not _SCRIPT.search(path)
                and not services.isdisjoint(self._index.parts_of(node_id("module", path)))
            )
        ]

    def _only_opened(self, visits: Sequence[Visit]) -> Iterator[Node]:
        """If a trace reaches no data, give the stores that its services are known only to open, as it may use them."""
        if any(visit.node.kind in (Kind.TABLE, Kind.DATASTORE) for visit in visits):
            return
        index, graph = self._index, self._index.graph
        services = {id for visit in visits for id in visit.step.to.services}
        for store in (part for part in index.parts.values() if part.kind is Kind.DATASTORE):
            own = [edge for edge in graph.edges_to(store.id) if services.intersection(index.parts_of(edge.source))]
            if {edge.relation for edge in own} == {Relation.DEPENDS_ON} and not graph.children(store.id):
                yield store

    def _look_back(self, selected: Sequence[Node], targets: Sequence[Node]) -> None:
        is_start = self._goal(selected)
        visits = explore(self._stepper, starts_in(self._stepper, targets), is_start)
        read = {visit.node.id for visit in visits if visit.step.relation == Relation.READS}
        written = {each.node.id: each.node for each in self._whole.reached if each.relation == Relation.WRITES}
        self._whole = evolve(
            self._whole,
            reverse=list(self._steps([visit for visit in visits if is_start(visit)][:1])),
            shared_data=[node for id, node in written.items() if id in read],
        )

    def _goal(self, targets: Sequence[Node], may_start: bool = False) -> Goal:
        """Make the test of whether a way has arrived. Shared code counts for a service only while that runs it."""
        services = {node.id for node in targets if node.kind in RUNNING_KINDS}
        others = (node.id for node in targets if node.id not in services)
        inside = services | {node.id for node in contents(self._index, others)}

        def is_goal(visit: Visit) -> bool:
            is_entered = visit.node.kind in ENTRY_POINT_KINDS or visit.step.relation == DELIVERS_TO
            has_arrived = visit.node.id in inside or (is_entered and not services.isdisjoint(visit.step.to.services))
            return has_arrived and (may_start or visit.before is not None)

        return is_goal

    def _effects(self, visits: Sequence[Visit]) -> list[TraceEffect]:
        ways = ways_to(visits, is_effect)
        return [
            TraceEffect(
                end.step.relation,
                mention(self._index, end.node),
                self._names(actor.step.to.services),
                actor.cost.hops,
                end.cost.is_cross_cutting,
                not any(each.step.doubts for each in end.way()),
            )
            for end in ways.ends[: ways.shortest]
            if (
                actor := next(
                    (each for each in end.way() if each is not end and each.node.kind is not Kind.TOPIC), end.before
                )
            )
        ]

    def _steps(self, ends: Sequence[Visit]) -> Iterator[TraceStep]:
        """List the tree of some ways, depth first. A folded function's steps become those of the step before it."""
        shown = {each: None for end in ends for each in end.way()}
        pending: list[tuple[int, Visit, tuple[str, ...]]] = [
            (0, visit, ()) for visit in reversed(shown) if not visit.before
        ]
        while pending:
            depth, visit, doubts = pending.pop()
            doubts = tuple(dict.fromkeys((*doubts, *visit.step.doubts)))
            after = [each for each in visit.after if each in shown]
            is_inner = visit.step.relation == HOLDS or is_anonymous(visit.node)
            if visit.before and is_inlined(visit.node) and is_inner and (after or visit.best):
                pending += ((depth, each, doubts) for each in reversed(after))
                continue
            pending += ((depth + 1, each, ()) for each in reversed(after))
            siblings = visit.before.after if visit.before and visit.step.relation == IMPLEMENTED_BY else []
            others = [each for each in siblings if each.step.relation == IMPLEMENTED_BY]
            is_last = visit is next((each for each in reversed(others) if each in shown), None)
            yield TraceStep(
                depth,
                self._summary(visit),
                visit.step.relation or None,
                visit.step.evidence,
                doubts,
                visit.cost.is_cross_cutting,
                repeated=visit.best is not None and any(each in shown for each in visit.best.after),
                alternatives=[self._summary(each) for each in others if is_last and each not in shown],
            )

    def _summary(self, visit: Visit) -> NodeSummary:
        summary = mention(self._index, visit.node)
        return evolve(summary, services=self._names(visit.step.to.services) or summary.services)

    def _names(self, services: Sequence[NodeId]) -> tuple[str, ...]:
        return tuple(self._index.parts[id].name for id in services if id in self._index.parts)
