"""Finds the structures in a graph that the architecture rules need: import cycles and unused modules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from graphlin.core.graph.index import RevisionIndex, is_test
from graphlin.core.graph.traversal import reachable
from graphlin.core.system.data.migrations import is_migration
from graphlin.model.graph import ENTRY_POINT_KINDS, Edge, Node, Relation, author_of, is_value_or_type
from graphlin.model.ids import NodeId


def import_tangles(imports: Iterable[Edge]) -> list[list[Edge]]:
    """Finds the tangles, groups of modules that import each other in cycles. Each is given as its import edges."""
    edges = list(imports)
    forward: defaultdict[NodeId, list[NodeId]] = defaultdict(list)
    backward: defaultdict[NodeId, list[NodeId]] = defaultdict(list)
    for edge in edges:
        forward[edge.source].append(edge.target)
        backward[edge.target].append(edge.source)
    # Kosaraju's algorithm.
    group: dict[NodeId, NodeId] = {}
    for leader in reversed(_finishing_order(forward)):
        for id in reachable(leader, lambda id: (each for each in backward[id] if each not in group)):
            group.setdefault(id, leader)
    tangles: defaultdict[NodeId, list[Edge]] = defaultdict(list)
    for edge in edges:
        if group[edge.source] == group[edge.target]:
            tangles[group[edge.source]].append(edge)
    return sorted(tangles.values(), key=lambda tangle: tangle[0].source)


def shortest_cycle(tangle: Sequence[Edge], through: Edge) -> list[Edge]:
    leaving: defaultdict[NodeId, list[Edge]] = defaultdict(list)
    for edge in tangle:
        leaving[edge.source].append(edge)
    arrival = {through.target: through}
    reached = [through.target]
    for id in reached:
        for edge in leaving[id]:
            if edge.target not in arrival:
                arrival[edge.target] = edge
                reached.append(edge.target)
    cycle = [arrival[through.source]]
    while cycle[-1] is not through:
        cycle.append(arrival[cycle[-1].source])
    return cycle[::-1]


def module_imports(index: RevisionIndex) -> list[Edge]:
    modules = dict.fromkeys(module.id for module in index.modules if not is_test(module))
    edges = (edge for id in modules for edge in index.graph.edges_from(id) if edge.relation is Relation.DEPENDS_ON)
    return [edge for edge in edges if edge.target in modules and edge.target != edge.source and not author_of(edge)]


def orphans(index: RevisionIndex) -> Iterator[Node]:
    """Modules with functions or classes but no edge to or from other code, apart from entry points and migrations."""
    boxes = {node.id: node.id for node in (*index.modules, *index.parts.values(), *index.entrances)}
    joined = {end for bundle in index.graph.rollup(boxes, 0) for end in (bundle.source, bundle.target)}
    for module in index.modules:
        if module.id in joined or is_test(module) or is_migration(module.path or ""):
            continue
        inside = [node for node in index.graph.children(module.id) if not is_value_or_type(node)]  # Tools read these.
        runs_itself = any(edge.relation is Relation.CALLS for edge in index.graph.edges_from(module.id))
        is_entry_point = any(node.kind in ENTRY_POINT_KINDS or node.name.lower() == "main" for node in inside)
        if inside and not runs_itself and not is_entry_point:
            yield module


def _finishing_order(forward: Mapping[NodeId, Sequence[NodeId]]) -> list[NodeId]:
    order: list[NodeId] = []
    seen: set[NodeId] = set()
    pending = [(id, False) for id in forward]
    while pending:
        id, is_finished = pending.pop()
        if is_finished:
            order.append(id)
        elif id not in seen:
            seen.add(id)
            pending += [(id, True), *((target, False) for target in forward.get(id, ()))]
    return order
