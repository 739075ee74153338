"""Works out the results of `find`, `show` and `impact` from a graph."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.reader import GraphReader
from graphlin.core.queries import results
from graphlin.core.queries.covering import covering_tests
from graphlin.core.queries.folding import holder, with_folded
from graphlin.core.queries.impact import Hit, acting_parts, contents, impact, through_data
from graphlin.core.queries.inheritance import Inheritance
from graphlin.core.queries.search import search
from graphlin.core.queries.selectors import select, select_some
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import (
    SYSTEM_KINDS,
    Edge,
    Evidence,
    Kind,
    Node,
    Relation,
    author_of,
    is_anonymous,
    is_doubtful,
    short_name,
)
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
    source = holder(index, source)
    return results.ShownEdge(edge, mention(index, source, edge), mention(index, target))


def find(graph: GraphReader, text: str, limit: int, kind: Kind | None = None) -> results.Found:
    """Find nodes by words of a name or path, best first. Text that finds nothing is tried as a selector."""
    index = RevisionIndex(graph)
    nodes = [node for node in search(index, text) or select(graph, text) if kind in (None, node.kind)]
    return results.Found(graph.revision, [mention(index, node) for node in nodes[:limit]], len(nodes) > limit)


def show(graph: GraphReader, gaps: Mapping[str, FileGaps], selector: str) -> results.Shown:
    index = RevisionIndex(graph)
    nodes = sorted(select_some(graph, selector), key=lambda node: index.is_in_test(node.id))
    shown = [_shown_node(index, gaps, node) for node in nodes[:MAX_SHOWN]]
    return results.Shown(graph.revision, shown, len(nodes) - len(shown), _limited(gaps))


def impact_of(
    graph: GraphReader, gaps: Mapping[str, FileGaps], nodes: Sequence[Node], depth: int | None
) -> results.Impact:
    index = RevisionIndex(graph)
    hits = impact(index, (node.id for node in nodes), depth)
    changed = contents(index, (node.id for node in nodes))
    data_hits = through_data(index, changed)
    affected, through = _explained(index, hits), _explained(index, data_hits)
    origins = {item.chain[-1] for item in (*affected, *through)}
    parts = {part for hit in hits for part in hit.services}
    parts.update(part for node in nodes for part in index.parts_of(node.id))
    covering = covering_tests(index, changed, gaps)
    return results.Impact(
        graph.revision,
        selected=[mention(index, node) for node in nodes],
        origins=[mention(index, node) for node in changed if node.id in origins],
        levels=[
            results.ImpactLevel(distance, list(level))
            for distance, level in groupby(affected, key=lambda hit: len(hit.chain))
        ],
        through_data=through,
        tests=[mention(index, test) for each in covering for test in each.functions or [each.module]],
        test_files=[
            results.TestFile(each.module.path or "", each.distance, len(each.functions), each.is_guess)
            for each in covering
        ],
        services=sorted({index.parts[part].name for part in parts}),
        unresolved_calls=_unresolved(gaps, changed),
        limited_files=_limited(gaps),
    )


def _explained(index: RevisionIndex, hits: Iterable[Hit]) -> list[results.Affected]:
    """Give each hit the chain that leads from it back to a changed node."""
    affected: dict[NodeId, results.Affected] = {}
    explained = []
    for hit in hits:
        nearer = affected.get(hit.via)
        is_in_doubt = hit.edge and (is_doubtful(hit.edge) or author_of(hit.edge))
        certain = not is_in_doubt and (nearer is None or nearer.certain)
        chain = (hit.via, *(nearer.chain if nearer else ()))
        evidence = hit.edge.evidence if hit.edge else ()
        summary = mention(index, hit.node, hit.edge)
        affected[hit.node.id] = results.Affected(summary, hit.reason, chain, evidence, certain)
        explained.append(affected[hit.node.id])
    return explained


def _shown_node(index: RevisionIndex, gaps: Mapping[str, FileGaps], node: Node) -> results.ShownNode:
    inheritance, whole = Inheritance(index.graph), list(with_folded(index, node))
    overridden = inheritance.overridden(node)
    incoming, outgoing = (
        sorted((_shown_edge(index, edge) for edge in {edge.id: edge for edge in edges}.values()), key=_link_order)
        for edges in (_incoming(index, node, overridden), _outgoing(index, whole))
    )
    folded = {each.id for each in whole}
    inside = [child for each in whole for child in index.graph.children(each.id) if child.id not in folded]
    if node.kind in SYSTEM_KINDS:
        inside += (other for other in (*index.entrances, *index.modules) if node.id in other.member_of)
    contains = sorted((mention(index, other) for other in inside), key=lambda item: (item.path or "", item.line or 0))
    if node.kind in SYSTEM_KINDS:  # A list that is cut short should still show what a service offers.
        contains.sort(key=lambda item: item.kind is Kind.MODULE)
    return results.ShownNode(
        node,
        mention(index, node).services,
        contains,
        incoming,
        outgoing,
        _unresolved(gaps, [node]),
        handlers=[mention(index, handler) for handler in _handlers(index, node)],
        overrides=[mention(index, method) for method in overridden],
        overridden_by=[mention(index, method) for method in inheritance.overriding(node)],
    )


def _incoming(index: RevisionIndex, node: Node, overridden: Iterable[Node]) -> Iterator[Edge]:
    """Give the edges into a node, and into what stands for it: a service's routes, a class, or an overridden method."""
    yield from index.graph.edges_to(node.id)
    if node.kind in SYSTEM_KINDS:
        yield from (crossing.edge for crossing in index.crossings if crossing.target_part == node.id)
    elif node.parent and node.details.get("role") == "constructor":
        yield from (edge for edge in index.graph.edges_to(node.parent) if edge.relation is Relation.CALLS)
    else:
        yield from (edge for method in overridden for edge in index.graph.edges_to(method.id) if edge.source != node.id)
    # What enqueues a job, in effect, calls its handler.
    jobs = (edge.source for edge in index.graph.edges_to(node.id) if edge.source.startswith(f"{Kind.JOB}:"))
    yield from (edge for job in jobs for edge in index.graph.edges_to(job))


def _handlers(index: RevisionIndex, topic: Node) -> list[Node]:
    """Find the handlers of the jobs that are registered by the same calls that consume a topic."""
    consuming = (edge for edge in index.graph.edges_to(topic.id) if edge.relation is Relation.CONSUMES)
    lines = {(item.path, item.start_line) for edge in consuming for item in edge.evidence[:1]}
    calls = (edge for job in index.of_kind(Kind.JOB) for edge in index.graph.edges_from(job.id)) if lines else ()
    handlers = {edge.target for edge in calls for item in edge.evidence[:1] if (item.path, item.start_line) in lines}
    return [node for node in map(index.node, sorted(handlers)) if node and node.kind is Kind.FUNCTION]


def _outgoing(index: RevisionIndex, whole: Sequence[Node]) -> Iterator[Edge]:
    folded = {each.id for each in whole[1:]}
    yield from (edge for each in whole for edge in index.graph.edges_from(each.id) if edge.target not in folded)
    if whole[0].kind in SYSTEM_KINDS:
        yield from (crossing.edge for crossing in index.crossings if crossing.source_part == whole[0].id)


def _link_order(item: results.ShownEdge) -> tuple[object, ...]:
    first = item.edge.evidence[0] if item.edge.evidence else Evidence("")
    return item.edge.relation, item.source.test, first.path, first.start_line or 0, item.target.id


def _limited(gaps: Mapping[str, FileGaps]) -> list[str]:
    return sorted(path for path, found in gaps.items() if found.limits)


def _unresolved(gaps: Mapping[str, FileGaps], nodes: Sequence[Node]) -> results.UnresolvedCalls:
    # Whoever runs a callback that is written in a changed function got it from that function.
    functions = {node.id for node in nodes if node.kind is Kind.FUNCTION}
    own = (node for node in nodes if not (is_anonymous(node) and node.parent in functions))
    wanted = {short_name(node) for node in own if node.kind in (Kind.FUNCTION, Kind.CLASS)}
    names: Counter[str] = Counter()
    files: Counter[str] = Counter()
    for path, found in sorted(gaps.items()):
        for name in sorted(wanted.intersection(found.unresolved_calls)):
            names[name] += found.unresolved_calls[name]
            files[path] += found.unresolved_calls[name]
    return results.UnresolvedCalls(
        names.total(), dict(names.most_common()), dict(files.most_common(_MAX_UNRESOLVED_FILES))
    )
