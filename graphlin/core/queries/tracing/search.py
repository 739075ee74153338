"""Finds the best way from some starts to all that they reach, and picks the ways that are worth showing first."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from attrs import define, field

from graphlin.core.graph.index import RUNNING_KINDS
from graphlin.core.queries.impact import contents
from graphlin.core.queries.tracing.steps import (
    DELIVERS_TO,
    EFFECT_KINDS,
    IMPLEMENTED_BY,
    NextStep,
    Position,
    Stepper,
    is_inlined,
)
from graphlin.model.graph import DEFINITION_KINDS, ENTRY_POINT_KINDS, Kind, Node, Relation, is_doubtful, short_name

_STARTING_KINDS = frozenset({*ENTRY_POINT_KINDS, *DEFINITION_KINDS, Kind.MODULE, Kind.TOPIC})
_FEW_PATHS = 5
_DOUBT_LENGTH = 4
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_CROSS_CUTTING = re.compile(
    r"\b(auth|authenticat\w+|authori[sz]\w+|permissions?|current user|rate ?limit\w*|throttl\w+|csrf|guards?"
    r"|middlewares?|logger|logging|audit log|telemetry|instrument\w*|tracing|metrics?)\b"
)


class WayCost(NamedTuple):
    """What makes one way worse than another, weightiest first."""

    start_rank: int = 0
    is_cross_cutting: bool = False
    hops: int = 0
    length: int = 0


_FREE = WayCost()


@define(eq=False)
class Visit:
    """The end of one way. Only the best way to each position is followed further."""

    step: NextStep
    before: "Visit | None" = None
    cost: WayCost = _FREE
    best: "Visit | None" = None
    """The best way to the same position, if this is not it."""
    after: list["Visit"] = field(factory=list)

    @property
    def node(self) -> Node:
        return self.step.node

    def way(self) -> Iterator["Visit"]:
        """Give this visit and those before it, back to the start."""
        visit: Visit | None = self
        while visit:
            yield visit
            visit = visit.before


Goal = Callable[[Visit], bool]


def is_effect(visit: Visit) -> bool:
    return visit.before is not None and visit.node.kind in EFFECT_KINDS


def starts_in(stepper: Stepper, selected: Sequence[Node]) -> list[Visit]:
    """Start at the selected nodes. In a service, folder, file or class, start at its entry points, then at its code."""
    index = stepper.index
    starts = {node.id: _start(stepper.position(node), node, 0) for node in selected}
    services = {node.id for node in selected if node.kind in RUNNING_KINDS}
    with_tests = all(index.is_in_test(node.id) for node in selected)
    for node in contents(index, (node.id for node in selected if node.kind not in (Kind.FUNCTION, Kind.CONSTANT))):
        at, is_entry = stepper.position(node), node.kind in ENTRY_POINT_KINDS
        own = tuple(id for id in at.services if id in services or not services)
        is_left_out = is_inlined(node) or (is_entry and is_doubtful(node)) or (services and not own)
        if not is_left_out and (with_tests or not index.is_in_test(node.id)):
            callers = (edge for edge in stepper.edges_to(node.id) if edge.relation is Relation.CALLS)
            rank = 0 if is_entry else 1 if all(map(is_doubtful, callers)) else 2
            starts.setdefault(node.id, _start(at._replace(services=own), node, rank))
    return [visit for visit in starts.values() if visit.node.kind in _STARTING_KINDS]


def _start(at: Position, node: Node, rank: int) -> Visit:
    return Visit(NextStep(at, node, "", node.evidence[0] if node.evidence else None), cost=WayCost(rank))


def explore(stepper: Stepper, starts: Iterable[Visit], stops_at: Goal = lambda visit: False) -> list[Visit]:
    """Take every step that can be reached from the starts, and give the ways, best first."""
    order = count()
    pending = sorted((visit.cost, next(order), visit) for visit in starts)
    best: dict[Position, Visit] = {}
    visits = []
    while pending:
        visit = heappop(pending)[-1]
        visit.best = best.get(visit.step.to)
        if visit.before or not visit.best:
            visits.append(visit)
        if not visit.best and not stops_at(visit):
            best[visit.step.to] = visit
            for step in sorted(stepper.steps(visit.step.to, visit.node), key=_source_order):
                if step.relation == Relation.CONSUMES and any(each.node.id == step.node.id for each in visit.way()):
                    continue
                visit.after.append(later := Visit(step, visit, _cost(visit, step)))
                heappush(pending, (later.cost, next(order), later))
    return visits


class Ways(NamedTuple):
    """The ends of the ways that are worth showing, most telling first."""

    ends: Sequence[Visit]
    shortest: int
    """How many of the first ends are each the shortest way to something."""
    distinct: int
    """How many of the first ends do not merely go through another implementation of a method."""


def paths_to(visits: Sequence[Visit], is_goal: Goal) -> Ways:
    """Order the paths to a target. Those that cross more requests or queues than the best, or a guard, come last."""
    ways = ways_to(visits, is_goal)
    ends = ways.ends[: ways.distinct]
    best = ends[0].cost if ends else _FREE
    close = [end for end in ends if end.cost[:2] <= best[:2] and end.cost.hops <= best.hops]
    direct = [end for end in close if is_goal(end)][:_FEW_PATHS]
    shown = {each for end in direct for each in end.way()}
    joining = (end for end in close if end.best in shown and end.best not in set(end.way()) and not is_goal(end))
    few = [*direct, *joining][:_FEW_PATHS]
    return Ways(list(dict.fromkeys((*few, *ways.ends))), len(few), len(few))


def ways_to(visits: Sequence[Visit], is_goal: Goal) -> Ways:
    """Order the ways to a goal: one for each thing reached, then other ways to those, then the ways that join one."""
    firsts: dict[object, Visit] = {}
    goals = sorted(filter(is_goal, visits), key=_importance)
    for visit in goals:
        firsts.setdefault(effect_key(visit), visit)
    ends = dict.fromkeys(firsts.values())
    shown = {each for end in ends for each in end.way()}
    alternatives = []
    others, joining = [visit for visit in goals if visit not in ends], [each for each in visits if _joins(each)]
    while True:
        for end in others:
            new = [each for each in end.way() if each not in shown]
            if any(_has_shown_sibling(each, shown) for each in new):
                alternatives.append(end)
            else:
                ends[end] = None
                shown.update(new)
        joins = {each: None for each in joining if each.best in shown and each not in shown and not is_goal(each)}
        joining = [each for each in joining if each not in joins]
        # A helper that only leads back to its caller adds nothing.
        others = [each for each in joins if each.before in shown or each.best not in set(each.way())]
        if not others:
            return Ways([*ends, *alternatives], len(firsts), len(ends))


def effect_key(visit: Visit) -> object:
    """Give what is the same for all ways on which one service does one thing."""
    return visit.step.relation, visit.node.id, visit.before and visit.before.step.to.services


def _joins(visit: Visit) -> bool:
    return visit.best is not None and "possible" not in visit.step.doubts


def _has_shown_sibling(visit: Visit, shown: set[Visit]) -> bool:
    siblings = visit.before.after if visit.before and visit.step.relation == IMPLEMENTED_BY else ()
    return any(each.step.relation == IMPLEMENTED_BY and each in shown for each in siblings)


def _importance(visit: Visit) -> tuple[object, ...]:
    """Put what changes something before what only reads, even if it lies one request or queue further away."""
    cost = visit.cost
    hops = (visit.before or visit).cost.hops + 1.5 * (visit.step.relation == Relation.READS)
    return cost.start_rank, cost.is_cross_cutting, hops, cost.length


def _cost(visit: Visit, step: NextStep) -> WayCost:
    cost = visit.cost
    is_hop = step.relation == DELIVERS_TO or step.node.kind in ENTRY_POINT_KINDS
    length = cost.length + (not is_inlined(step.node)) + _DOUBT_LENGTH * bool(step.doubts)
    return WayCost(
        cost.start_rank, cost.is_cross_cutting or _is_cross_cutting(visit, step.node), cost.hops + is_hop, length
    )


def _is_cross_cutting(visit: Visit, node: Node) -> bool:
    """Whether a function is a guard, or is named like sign-in or logging while the way to it is not about that."""
    if node.kind not in DEFINITION_KINDS or visit.node.kind in ENTRY_POINT_KINDS or is_inlined(node):
        return False
    if _is_named_cross_cutting(node.name, node.path):
        return not any(
            _is_named_cross_cutting(each.node.name, each.node.path) for each in visit.way() if not is_inlined(each.node)
        )
    entry = visit.before.node if visit.before else None
    return entry is not None and short_name(node) in re.findall(r"\w+", entry.details.get("guards", ""))


@lru_cache(maxsize=20_000)
def _is_named_cross_cutting(name: str, path: str | None) -> bool:
    file = (path or "").split("/")[-2:]
    return bool(_CROSS_CUTTING.search(_WORD_BREAK.sub(" ", " ".join([name, *file])).lower()))


def _source_order(step: NextStep) -> tuple[object, ...]:
    line = step.evidence.start_line if step.evidence and step.relation != IMPLEMENTED_BY else None
    return line is None, line or 0, is_inlined(step.node), step.node.id
