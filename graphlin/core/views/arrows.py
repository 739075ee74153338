"""Merges the graph's edges into one arrow for each ordered pair of boxes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import product

from attrs import Factory, define

from graphlin.core.graph.reader import Bundle
from graphlin.core.views.scene import Arrow, Box
from graphlin.core.views.visible import VisibleBoxes, best_basis
from graphlin.model.graph import Classification, Edge, Kind, Relation, Validity, author_of
from graphlin.model.ids import EdgeId, NodeId

_SAMPLES = 8
_SAMPLES_OF_CODE = 4
_IMPORTING_KINDS = (Kind.FOLDER, Kind.MODULE)

Pair = tuple[str, str]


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
    """The other pairs of boxes around this pair. A bare `depends_on` between them would be redundant."""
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
    if told == [Relation.DEPENDS_ON]:
        is_import = not tally.targets and source.kind in _IMPORTING_KINDS
        return "imports" if is_import and target.kind in (*_IMPORTING_KINDS, Kind.PACKAGE) else "depends on"
    if Relation.DEPENDS_ON in told or len(told) > 2:
        return "uses"
    nodes = filter(None, map(visible.tree.index.node, tally.targets))
    names = [node.name for node in nodes if node.kind in (Kind.TABLE, Kind.TOPIC) and node.id != target.node]
    return ", ".join(told).replace("_", " ") + (f" {names[0]}" if len(names) == 1 else "")
