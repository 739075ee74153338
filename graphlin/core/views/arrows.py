"""Merges the graph's edges into one arrow for each pair of boxes, and chooses which of them a crowded scene shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product

from attrs import Factory, define, evolve

from graphlin.core.graph.reader import Bundle
from graphlin.core.graph.traversal import reachable
from graphlin.core.views.scene import Arrow, Box
from graphlin.core.views.visible import VisibleBoxes, best_basis
from graphlin.model.graph import DEFINITION_KINDS, Classification, Edge, Kind, Relation, Validity, author_of
from graphlin.model.ids import EdgeId, NodeId

_SAMPLES = 8
_SAMPLES_OF_CODE = 4
_IMPORTING_KINDS = (Kind.FOLDER, Kind.MODULE)

Pair = tuple[str, str]
MAX_NEIGHBOURS = 8
_ALWAYS_READABLE = 10
_LARGE_SYSTEM = 20
_MAX_BETWEEN_PARTS = 64
_HUB_USERS = 6
_MAX_THROUGH_FRAMES = 8
_MAX_SAMPLES = 24
_ARROWS_PER_BOX = 1.2
_TEMPER = 0.4


@define
class _Tally:
    """Counts of the edges between one pair of boxes, by relation."""

    relations: Counter[Relation] = Factory(Counter)
    stale: Counter[Relation] = Factory(Counter)
    tentative: Counter[Relation] = Factory(Counter)
    samples: defaultdict[Relation, list[EdgeId]] = Factory(lambda: defaultdict(list))
    targets: set[NodeId] = Factory(set)
    """The nodes that the edges point to. They are collected only for edges between parts."""


def merged_arrows(visible: VisibleBoxes) -> dict[Pair, Arrow]:
    lens = visible.tree.lens
    tallies: defaultdict[Pair, _Tally] = defaultdict(_Tally)
    for bundle, target in _bundles(visible):
        pair = bundle.source, bundle.target
        count = bundle.count if lens.tentative else bundle.count - bundle.tentative
        if count and bundle.relation not in lens.hidden_relations and is_drawable(visible.boxes, pair):
            tally = tallies[pair]
            tally.relations[bundle.relation] += count
            tally.stale[bundle.relation] += bundle.stale
            tally.tentative[bundle.relation] += bundle.tentative if lens.tentative else 0
            tally.samples[bundle.relation] += bundle.samples
            tally.targets.update([target] if target else [])
    said_inside = {(a, b) for pair in tallies for a, b in _enclosing_pairs(visible, pair)}
    return {
        pair: _arrow(visible, pair, tally)
        for pair, tally in sorted(tallies.items())
        if not (pair in said_inside and tally.relations.keys() == {Relation.DEPENDS_ON})
    }


def _bundles(visible: VisibleBoxes) -> Iterator[tuple[Bundle, NodeId | None]]:
    index = visible.tree.index
    for scope in visible.scopes:
        yield from ((bundle, None) for bundle in index.graph.rollup(visible.assignment(scope), _SAMPLES_OF_CODE))
    for crossing in () if visible.tree.is_physical else index.crossings:
        yield _alone(crossing.edge, visible.ends(crossing))
    for box in visible.boxes.values():
        for edge in index.graph.edges_from(box.node) if box.node and box.kind == Kind.TABLE else ():
            if not index.crossings_of(edge) and not author_of(edge):  # A foreign key within its store.
                yield from ((_alone(edge, (box.id, other))[0], None) for other in visible.holders(edge.target))
    for edge in visible.tree.recorded_edges:
        for pair in product(visible.holders(edge.source), visible.holders(edge.target)):
            if all(visible.boxes[id].node != edge.source for id in enclosing(visible.boxes, pair[1])):
                yield _alone(edge, pair)


def _alone(edge: Edge, pair: Pair) -> tuple[Bundle, NodeId]:
    stale, tentative = edge.validity is Validity.STALE, edge.classification is Classification.TENTATIVE
    return Bundle(*pair, edge.relation, 1, stale, tentative, (edge.id,)), edge.target


def arrow_id(pair: Pair) -> str:
    return " → ".join(pair)


def enclosing(boxes: Mapping[str, Box], id: str | None) -> list[str]:
    """The box, then each box around it, from the inside out."""
    return [] if id is None else [id, *enclosing(boxes, boxes[id].parent)]


def is_drawable(boxes: Mapping[str, Box], pair: Pair) -> bool:
    """Whether an arrow may join two boxes: both are shown, one is in focus, and neither lies inside the other."""
    source, target = map(boxes.get, pair)
    if source is None or target is None or (source.outside and target.outside):
        return False
    return source.id not in enclosing(boxes, target.id) and target.id not in enclosing(boxes, source.id)


def _enclosing_pairs(visible: VisibleBoxes, pair: Pair) -> Iterator[Pair]:
    """The pairs of outer boxes around an arrow's ends, between which a `depends_on` arrow would be redundant."""
    for source in enclosing(visible.boxes, pair[0]):
        yield from ((source, target) for target in enclosing(visible.boxes, pair[1]) if (source, target) != pair)


def _arrow(visible: VisibleBoxes, pair: Pair, tally: _Tally) -> Arrow:
    graph = visible.tree.index.graph
    between_parts = bool(tally.targets)
    relations = [relation for relation in Relation if relation in tally.relations]
    sure = [relation for relation in relations if tally.tentative[relation] < tally.relations[relation]]
    typed: list[Relation] = [relation for relation in sure or relations if relation is not Relation.DEPENDS_ON]
    told = (typed or sure or relations) if between_parts else relations
    # What was only recorded must not pass under the look of what was parsed.
    read = (each for each in told if not all(map(author_of, filter(None, map(graph.edge, tally.samples[each])))))
    told = list(read) or told
    count = sum(tally.relations[relation] for relation in told)
    firsts = list(filter(None, (graph.edge(tally.samples[relation][0]) for relation in told)))
    confidence = [edge.details["confidence"] for edge in firsts if author_of(edge) and "confidence" in edge.details]
    ordered = sorted(relations, key=lambda relation: relation not in told)
    return Arrow(
        id=arrow_id(pair),
        source=pair[0],
        target=pair[1],
        label=" · ".join([_label(visible, pair, tally, told), *confidence[:1]]),
        count=count,
        relations={relation: tally.relations[relation] for relation in relations},
        basis=best_basis([item for edge in firsts for item in edge.evidence]),
        stale=sum(tally.stale[relation] for relation in told) >= count,
        tentative=not sure,
        edges=tuple(id for relation in ordered for id in tally.samples[relation][:_SAMPLES]),
        between_parts=between_parts,
    )


def _label(visible: VisibleBoxes, pair: Pair, tally: _Tally, told: list[Relation]) -> str:
    source, target = (visible.boxes[id] for id in pair)
    if told == [Relation.VISITS]:
        return "then"
    if told == [Relation.DEPENDS_ON] and source.kind == Kind.TABLE:
        return "refers to"
    if told == [Relation.DEPENDS_ON]:
        is_import = not tally.targets and source.kind in _IMPORTING_KINDS
        if not is_import or target.kind not in (*_IMPORTING_KINDS, Kind.PACKAGE):
            return "depends on"
        sampled = filter(None, map(visible.tree.index.graph.edge, tally.samples[Relation.DEPENDS_ON]))
        return "uses" if any(edge.target.startswith(DEFINITION_KINDS) for edge in sampled) else "imports"
    if Relation.DEPENDS_ON in told or len(told) > 2:
        return "uses"
    nodes = filter(None, map(visible.tree.index.node, tally.targets))
    names = [node.name for node in nodes if node.kind in (Kind.TABLE, Kind.TOPIC) and node.id != target.node]
    return ", ".join(told).replace("_", " ") + (f" {names[0]}" if len(names) == 1 else "")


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
    """Declutters a scene: marks arrows strong (always drawn) or weak, and sums up those that crowd into an open box."""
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
        strong = _skeleton(_with_one_to_each_outside_service(boxes, level))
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


def _with_one_to_each_outside_service(boxes: Mapping[str, Box], arrows: Sequence[Arrow]) -> Sequence[Arrow]:
    """In a large system, leaves each outside service only the arrow from the program that uses it most."""
    if sum(arrow.between_parts for arrow in arrows) <= _LARGE_SYSTEM:
        return arrows
    outward = [arrow for arrow in arrows if boxes[arrow.target].kind == Kind.EXTERNAL]
    users = Counter(arrow.source for arrow in outward)
    # On a tie the program with fewer uses wins. It is mostly a worker, whose code the server only shares.
    outward.sort(key=lambda arrow: (not arrow.tentative, arrow.count, -users[arrow.source]))
    main = {arrow.target: arrow for arrow in outward}
    return [arrow for arrow in arrows if main.get(arrow.target, arrow) is arrow]


def _skeleton(arrows: Sequence[Arrow]) -> set[str]:
    """Picks the arrows to draw always: enough to connect all boxes, then the heaviest that no kept path implies."""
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
    """Picks the arrows between services and stores to draw always: all but mere dependencies on a much-used one."""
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
