"""Thins out a crowded scene, by choosing which neighbouring boxes and which arrows to show at first."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

from attrs import evolve

from graphlin.core.graph.traversal import reachable
from graphlin.core.views.arrows import Pair, arrow_id, enclosing
from graphlin.core.views.scene import Arrow, Box
from graphlin.model.graph import Relation

MAX_NEIGHBOURS = 8
_ALWAYS_READABLE = 10
_LARGE_SYSTEM = 20
_MAX_BETWEEN_PARTS = 64
_HUB_USERS = 6
_MAX_THROUGH_FRAMES = 8
_MAX_SAMPLES = 24
_ARROWS_PER_BOX = 1.2
_TEMPER = 0.4


def nearest_neighbours(boxes: Mapping[str, Box], arrows: Sequence[Arrow]) -> tuple[set[str], int]:
    """Keeps the boxes in focus and their most connected neighbours. Returns their ids, and how many were dropped."""
    ties: Counter[str] = Counter()
    for arrow in arrows:
        for id in (arrow.source, arrow.target):
            ties[id] += arrow.count
    outside = [id for id, _ in ties.most_common() if boxes[id].outside]
    inside = {box.id for box in boxes.values() if not box.outside}
    return inside | set(outside[:MAX_NEIGHBOURS]), max(0, len(outside) - MAX_NEIGHBOURS)


def emphasise(boxes: Mapping[str, Box], arrows: Sequence[Arrow]) -> tuple[Arrow, ...]:
    """Marks each arrow strong or weak. Where many would cross an open box's border, one to the box replaces them."""
    by_level: defaultdict[Pair, list[Arrow]] = defaultdict(list)
    for arrow in arrows:
        by_level[_between_siblings(boxes, arrow)].append(arrow)
    through = {arrow.id for pair, same in by_level.items() for arrow in same if arrow.id != arrow_id(pair)}
    is_crowded = sum(arrow.id in through and not arrow.between_parts for arrow in arrows) > _MAX_THROUGH_FRAMES

    result: dict[str, Arrow] = {}
    levels: defaultdict[str | None, list[Arrow]] = defaultdict(list)
    for pair, same in by_level.items():
        is_summed = len(same) > _MAX_THROUGH_FRAMES // 2 if same[0].between_parts else is_crowded
        if is_summed and any(arrow.id in through for arrow in same):
            result |= {arrow.id: evolve(arrow, strong=arrow.change is not None) for arrow in same}
            same = [_sum_of(pair, same)]
        result |= {arrow.id: arrow for arrow in same}
        levels[boxes[pair[0]].parent] += same
    for level in levels.values():
        strong = _skeleton(level)
        result |= {arrow.id: evolve(arrow, strong=arrow.id in strong or arrow.change is not None) for arrow in level}
    return tuple(result.values())


def _between_siblings(boxes: Mapping[str, Box], arrow: Arrow) -> Pair:
    sources, targets = enclosing(boxes, arrow.source), enclosing(boxes, arrow.target)
    return [id for id in sources if id not in targets][-1], [id for id in targets if id not in sources][-1]


def _sum_of(pair: Pair, arrows: Sequence[Arrow]) -> Arrow:
    relations = sum((Counter(arrow.relations) for arrow in arrows), Counter())
    labels = {arrow.label for arrow in arrows}
    typed = [relation for relation in Relation if relation in relations and relation is not Relation.DEPENDS_ON]
    if len(labels) > 1 and arrows[0].between_parts and 0 < len(typed) <= 2:
        labels = {", ".join(typed)}
    return evolve(
        min(arrows, key=lambda arrow: (arrow.stale, arrow.tentative, -arrow.count)),
        id=arrow_id(pair),
        source=pair[0],
        target=pair[1],
        label=labels.pop() if len(labels) == 1 else "uses",
        count=sum(arrow.count for arrow in arrows),
        relations=dict(relations),
        edges=tuple(id for arrow in arrows for id in arrow.edges[:3])[:_MAX_SAMPLES],
        change=None,
        is_sum=True,
    )


def _skeleton(arrows: Sequence[Arrow]) -> set[str]:
    """Picks the strong arrows: enough to connect all the boxes, then the strongest that no kept path implies."""
    always = _essential([arrow for arrow in arrows if arrow.between_parts])
    rest = _strongest_first([arrow for arrow in arrows if arrow.id not in always])
    boxes = {id for arrow in rest for id in (arrow.source, arrow.target)}
    budget = max(_ALWAYS_READABLE, _ARROWS_PER_BOX * len(boxes))
    if len(rest) <= budget and not any(arrow.between_parts for arrow in rest):
        return {arrow.id for arrow in arrows}

    kept: defaultdict[str, set[str]] = defaultdict(set)
    joined: defaultdict[str, set[str]] = defaultdict(set)
    chosen: set[str] = set()

    def keep(arrow: Arrow) -> None:
        chosen.add(arrow.id)
        kept[arrow.source].add(arrow.target)
        joined[arrow.source].add(arrow.target)
        joined[arrow.target].add(arrow.source)

    for arrow in arrows:
        if arrow.id in always:
            keep(arrow)
    for arrow in rest:
        if arrow.target not in reachable(arrow.source, joined.__getitem__):
            keep(arrow)
    for arrow in rest:
        is_implied = any(b in reachable(a, kept.__getitem__) for a, b in permutations((arrow.source, arrow.target)))
        if len(chosen) < budget and not is_implied:
            keep(arrow)
    return chosen


def _essential(between_parts: Sequence[Arrow]) -> set[str]:
    """The arrows between parts that are always drawn: all but a large system's bare dependencies on shared hubs."""
    users = Counter(arrow.target for arrow in between_parts)
    is_large = len(between_parts) > _LARGE_SYSTEM
    essential = {
        arrow.id
        for arrow in between_parts
        if not (is_large and users[arrow.target] >= _HUB_USERS and arrow.relations.keys() == {Relation.DEPENDS_ON})
    }
    return essential if len(essential) <= _MAX_BETWEEN_PARTS else set()


def _strongest_first(arrows: Sequence[Arrow]) -> list[Arrow]:
    """Sorts arrows by edge count, discounted for busy boxes so that the largest box does not get them all.

    An arrow from a box that is mostly used to one that mostly uses others comes last.
    """
    leaving: Counter[str] = Counter()
    arriving: Counter[str] = Counter()
    for arrow in arrows:
        leaving[arrow.source] += arrow.count
        arriving[arrow.target] += arrow.count

    def rank(arrow: Arrow) -> tuple[bool, float, str]:
        ends = arrow.source, arrow.target
        source_depth, target_depth = (arriving[id] / (arriving[id] + leaving[id]) for id in ends)
        strength = arrow.count / (leaving[arrow.source] * arriving[arrow.target]) ** _TEMPER
        return source_depth > target_depth, -strength, arrow.id

    return sorted(arrows, key=rank)
