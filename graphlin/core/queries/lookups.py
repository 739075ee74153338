"""Works out the results of `find`, `show` and `impact` from a graph."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.reader import GraphReader
from graphlin.core.queries import results
from graphlin.core.queries.impact import acting_parts, contents, impact
from graphlin.core.queries.selectors import select, select_some
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import SYSTEM_KINDS, Edge, Evidence, Kind, Node, Relation, author_of, is_doubtful, short_name
from graphlin.model.ids import NodeId

MAX_SHOWN = 10
_MAX_UNRESOLVED_FILES = 10


def mention(index: RevisionIndex, node: Node, edge: Edge | None = None) -> results.NodeSummary:
    """Summarise a node as one line of a result. Given an edge from it, name only the services that have that edge."""
    first = node.evidence[0] if node.evidence else None
    path = node.path or (first.path if first and node.kind is not Kind.PACKAGE else None)
    line = first.start_line if first and first.path == path and node.kind is not Kind.MODULE else None
    services = tuple(index.parts[part].name for part in acting_parts(index, node.id, edge) if part != node.id)
    test = index.is_in_test(node.id)
    standing = node.validity, node.classification
    return results.NodeSummary(node.id, node.kind, node.name, path, line, *standing, services, test, author_of(node))


def _shown_edge(index: RevisionIndex, edge: Edge) -> results.ShownEdge:
    source, target = (next(index.lineage(end)) for end in (edge.source, edge.target))
    return results.ShownEdge(edge, mention(index, source, edge), mention(index, target))


def find(graph: GraphReader, text: str, limit: int, kind: Kind | None = None) -> results.Found:
    """Find nodes by any part of a name or path, best first. Text that finds nothing is tried as a selector."""
    nodes = graph.search(text, graph.node_count if kind else min(limit + 1, graph.node_count)) or select(graph, text)
    index = RevisionIndex(graph)
    # The box of an outside service shows its vendor, which its host may not name.
    vendors = (part for part in index.parts.values() if text and text.lower() in part.details.get("vendor", "").lower())
    nodes = [node for node in (*nodes, *(each for each in vendors if each not in nodes)) if kind in (None, node.kind)]
    return results.Found(graph.revision, [mention(index, node) for node in nodes[:limit]], len(nodes) > limit)


def show(graph: GraphReader, gaps: Mapping[str, FileGaps], selector: str) -> results.Shown:
    index = RevisionIndex(graph)
    nodes = select_some(graph, selector)
    shown = [_shown_node(index, gaps, node) for node in nodes[:MAX_SHOWN]]
    return results.Shown(graph.revision, shown, len(nodes) - len(shown), _limited(gaps))


def impact_of(
    graph: GraphReader, gaps: Mapping[str, FileGaps], nodes: Sequence[Node], depth: int | None
) -> results.Impact:
    index = RevisionIndex(graph)
    hits = impact(index, (node.id for node in nodes), depth)
    affected: dict[NodeId, results.Affected] = {}
    for hit in hits:
        nearer = affected.get(hit.via)
        is_in_doubt = hit.edge and (is_doubtful(hit.edge) or author_of(hit.edge))
        certain = not is_in_doubt and (nearer is None or nearer.certain)
        chain = (hit.via, *(nearer.chain if nearer else ()))
        evidence = hit.edge.evidence if hit.edge else ()
        affected[hit.node.id] = results.Affected(
            mention(index, hit.node, hit.edge), hit.reason, chain, evidence, certain
        )
    changed = contents(index, (node.id for node in nodes))
    origins = {item.chain[-1] for item in affected.values()}
    reached = [item.node for item in affected.values()]
    parts = {part for hit in hits for part in hit.services}
    parts.update(part for node in nodes for part in index.parts_of(node.id))
    return results.Impact(
        graph.revision,
        selected=[mention(index, node) for node in nodes],
        origins=[mention(index, node) for node in changed if node.id in origins],
        levels=[
            results.ImpactLevel(distance, [affected[hit.node.id] for hit in level])
            for distance, level in groupby(hits, key=lambda hit: hit.distance)
        ],
        tests=[node for node in reached if node.test],
        services=sorted({index.parts[part].name for part in parts}),
        unresolved_calls=_unresolved(gaps, changed),
        limited_files=_limited(gaps),
    )


def _shown_node(index: RevisionIndex, gaps: Mapping[str, FileGaps], node: Node) -> results.ShownNode:
    incoming, outgoing = (
        sorted((_shown_edge(index, edge) for edge in {edge.id: edge for edge in edges}.values()), key=_link_order)
        for edges in (_incoming(index, node), _outgoing(index, node))
    )
    inside = list(index.graph.children(node.id))
    if node.kind in SYSTEM_KINDS:
        inside += (other for other in (*index.entrances, *index.modules) if node.id in other.member_of)
    contains = sorted((mention(index, other) for other in inside), key=lambda item: (item.path or "", item.line or 0))
    if node.kind in SYSTEM_KINDS:  # A list that is cut short should still show what a service offers.
        contains.sort(key=lambda item: item.kind is Kind.MODULE)
    return results.ShownNode(
        node, mention(index, node).services, contains, incoming, outgoing, _unresolved(gaps, [node])
    )


def _incoming(index: RevisionIndex, node: Node) -> Iterator[Edge]:
    """Give the edges into a node, with those into a service's routes and tables, or a constructor's class."""
    yield from index.graph.edges_to(node.id)
    if node.kind in SYSTEM_KINDS:
        yield from (crossing.edge for crossing in index.crossings if crossing.target_part == node.id)
    elif node.parent and node.details.get("role") == "constructor":
        yield from (edge for edge in index.graph.edges_to(node.parent) if edge.relation is Relation.CALLS)


def _outgoing(index: RevisionIndex, node: Node) -> Iterator[Edge]:
    yield from index.graph.edges_from(node.id)
    if node.kind in SYSTEM_KINDS:
        yield from (crossing.edge for crossing in index.crossings if crossing.source_part == node.id)


def _link_order(item: results.ShownEdge) -> tuple[object, ...]:
    first = item.edge.evidence[0] if item.edge.evidence else Evidence("")
    return item.edge.relation, item.source.test, first.path, first.start_line or 0, item.target.id


def _limited(gaps: Mapping[str, FileGaps]) -> list[str]:
    return sorted(path for path, found in gaps.items() if found.limits)


def _unresolved(gaps: Mapping[str, FileGaps], nodes: Iterable[Node]) -> results.UnresolvedCalls:
    wanted = {short_name(node) for node in nodes if node.kind in (Kind.FUNCTION, Kind.CLASS)}
    names: Counter[str] = Counter()
    files: Counter[str] = Counter()
    for path, found in sorted(gaps.items()):
        for name in sorted(wanted.intersection(found.unresolved_calls)):
            names[name] += found.unresolved_calls[name]
            files[path] += found.unresolved_calls[name]
    return results.UnresolvedCalls(
        names.total(), dict(names.most_common()), dict(files.most_common(_MAX_UNRESOLVED_FILES))
    )
