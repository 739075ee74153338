"""Where everything uses everything: which neighbours and arrows are worth drawing at once."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from attrs import evolve

from graphlin.core.views.scene import Arrow, Box

MAX_NEIGHBOURS = 8
_ALWAYS_READABLE = 14
_MAX_BETWEEN_PARTS = 60
_ARROWS_PER_BOX = 1.2


def nearest_neighbours(boxes: Mapping[str, Box], arrows: Sequence[Arrow]) -> tuple[set[str], int]:
    """The boxes to keep, and how many connected outside boxes that leaves out."""
    ties: Counter[str] = Counter()
    for arrow in arrows:
        for id in (arrow.source, arrow.target):
            ties[id] += arrow.count
    outside = [id for id, _ in ties.most_common() if boxes[id].outside]
    inside = {box.id for box in boxes.values() if not box.outside}
    return inside | set(outside[:MAX_NEIGHBOURS]), max(0, len(outside) - MAX_NEIGHBOURS)


def mark_strong(arrows: Sequence[Arrow]) -> tuple[Arrow, ...]:
    """Keeps a skeleton that ties every box in, then the heaviest arrows that no kept path implies."""
    between_parts = [arrow for arrow in arrows if arrow.between_parts]
    always = between_parts if len(between_parts) <= _MAX_BETWEEN_PARTS else []
    strong = {arrow.id for arrow in (*always, *(arrow for arrow in arrows if arrow.change))}
    rest = sorted((arrow for arrow in arrows if arrow.id not in strong), key=lambda arrow: (-arrow.count, arrow.id))
    boxes = {id for arrow in rest for id in (arrow.source, arrow.target)}
    budget = max(_ALWAYS_READABLE, _ARROWS_PER_BOX * len(boxes))
    if len(rest) <= budget:
        return tuple(arrows)

    kept: defaultdict[str, set[str]] = defaultdict(set)
    tied: set[str] = set()
    chosen: set[str] = set()
    for ties_in_only in (True, False):
        for arrow in rest:
            ends = {arrow.source, arrow.target}
            if ties_in_only:
                is_wanted = not ends <= tied
            else:
                is_told = _reaches(kept, arrow.source, arrow.target) or _reaches(kept, arrow.target, arrow.source)
                is_wanted = len(chosen) < budget and not is_told
            if is_wanted:
                chosen.add(arrow.id)
                kept[arrow.source].add(arrow.target)
                tied |= ends
    return tuple(evolve(arrow, strong=arrow.id in strong or arrow.id in chosen) for arrow in arrows)


def _reaches(targets: Mapping[str, set[str]], start: str, goal: str) -> bool:
    seen, pending = {start}, [start]
    while pending and goal not in seen:
        fresh = targets.get(pending.pop(), set()) - seen
        seen |= fresh
        pending += fresh
    return goal in seen
