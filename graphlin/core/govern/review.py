"""Describes in sentences what a change did to the architecture, for `graphlin diff`."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

from graphlin.core.compare.diff import Change, Changed, Diff, diff
from graphlin.core.graph.index import ENTRANCE_KINDS, RevisionIndex
from graphlin.core.graph.reader import GraphReader
from graphlin.core.graph.sentences import noun, sentence
from graphlin.core.graph.system_view import system_view
from graphlin.core.queries.covering import covering_tests
from graphlin.core.queries.impact import Hit, contents, impact, through_data
from graphlin.core.queries.lookups import mention
from graphlin.core.queries.results import NodeSummary
from graphlin.model.graph import (
    DEFINITION_KINDS,
    ENTRY_POINT_KINDS,
    SYSTEM_KINDS,
    Classification,
    Edge,
    Evidence,
    Kind,
    Node,
    Relation,
)
from graphlin.model.ids import NodeId

_ADVERBS = {Change.ADDED: "now", Change.REMOVED: "no longer", Change.MODIFIED: "still"}
_CODE = (Kind.MODULE, *DEFINITION_KINDS)


@frozen
class ReviewEntry:
    """One sentence of `graphlin diff`, with its evidence. For a removal, that cites the earlier version."""

    change: Change
    text: str
    evidence: tuple[Evidence, ...]


@frozen
class Section:
    title: str
    entries: Sequence[ReviewEntry]


@frozen
class Reach:
    """What a change may affect: the unchanged nodes, services, routes and tests that depend on what changed."""

    nodes: int
    services: Sequence[str]
    routes: Sequence[NodeSummary]
    """The entry points of every kind."""
    tests: Sequence[NodeSummary]


def system_changes(before: GraphReader, after: GraphReader, changes: Diff) -> Diff:
    return diff(system_view(before), system_view(after), within=changes)


def system_section(before: GraphReader, after: GraphReader, system: Diff) -> Section:
    """Writes the "System" section of `graphlin diff`: changed services and stores, their links, and what each uses."""
    was, now = _accesses(before), _accesses(after)
    entries = [*_node_entries(system, (*SYSTEM_KINDS, Kind.FOLDER)), *_edge_entries(system, system.edges)]
    for change, mine, other in ((Change.REMOVED, was, now), (Change.ADDED, now, was)):
        for key in sorted(mine.keys() - other.keys()):
            part, target, edges = mine[key]
            evidence = tuple(item for edge in edges for item in edge.evidence)
            entries.append(ReviewEntry(change, sentence(part, edges[0].relation, target, _ADVERBS[change]), evidence))
    return Section("System", entries)


def code_sections(changes: Diff) -> list[Section]:
    kinds = {item.element.id: item.element.kind for item in changes.nodes}
    imports: list[Changed[Edge]] = []
    others: list[Changed[Edge]] = []
    for item in changes.edges:
        if kinds[item.element.source] not in SYSTEM_KINDS:
            is_import = kinds[item.element.target] in (Kind.FOLDER, Kind.MODULE, Kind.PACKAGE)
            (imports if is_import and item.element.relation is Relation.DEPENDS_ON else others).append(item)
    return [
        Section("Entry points, tables and topics", _node_entries(changes, ENTRANCE_KINDS)),
        Section("Packages", _node_entries(changes, (Kind.PACKAGE,))),
        Section("Dependencies", _edge_entries(changes, imports)),
        Section("Code", _node_entries(changes, _CODE)),
        Section("Calls and data access", _edge_entries(changes, others)),
    ]


def reach(before: GraphReader, after: GraphReader, changes: Diff) -> Reach:
    """Finds what a change affects. It searches both graphs, since a removed publisher still affects its consumers."""
    origins = {item.element.id: item.moved_from or item.element.id for item in changes.nodes}
    kinds = {item.element.id: item.element.kind for item in changes.nodes}
    touched = {item.element.id for item in changes.nodes if item.change is not Change.UNCHANGED}
    touched |= {item.element.source for item in changes.edges if item.change is not Change.UNCHANGED}
    seeds = sorted(id for id in touched if kinds[id] in (*DEFINITION_KINDS, *ENTRANCE_KINDS))
    index = RevisionIndex(after)
    hits = _hits(index, seeds)
    if any(Change.REMOVED in (item.change for item in group) for group in (changes.nodes, changes.edges)):
        hits += _hits(RevisionIndex(before), [origins[id] for id in seeds])
    nodes = (index.node(id) for id in dict.fromkeys(hit.node.id for hit in hits) if id not in touched)
    reached = [mention(index, node) for node in nodes if node]
    services = sorted({name for node in reached for name in node.services})
    routes = [node for node in reached if node.kind in ENTRY_POINT_KINDS]
    covering = (each for each in covering_tests(index, contents(index, seeds)) if not each.is_guess)
    tests = [test for each in covering for test in each.functions or [each.module] if test.id not in touched]
    return Reach(len(reached), services, routes, [mention(index, test) for test in tests])


def _hits(index: RevisionIndex, seeds: Sequence[NodeId]) -> list[Hit]:
    return impact(index, seeds) + through_data(index, contents(index, seeds))


def _accesses(graph: GraphReader) -> Mapping[tuple[NodeId, Relation, NodeId], tuple[Node, Node, list[Edge]]]:
    index = RevisionIndex(graph, with_development=False)
    entrances = {node.id: node for node in index.entrances}
    found: dict[tuple[NodeId, Relation, NodeId], tuple[Node, Node, list[Edge]]] = {}
    for crossing in index.crossings:
        edge, part = crossing.edge, index.parts[crossing.source_part]
        if target := entrances.get(edge.target):
            found.setdefault((part.id, edge.relation, target.id), (part, target, []))[2].append(edge)
    return found


def _node_entries(changes: Diff, kinds: Sequence[Kind]) -> list[ReviewEntry]:
    def entry(item: Changed[Node]) -> ReviewEntry:
        node = item.element
        name = noun(node).removeprefix(f"{node.kind} ")
        return ReviewEntry(item.change, f"{node.kind} {name} was {item.change}{_caveat(item)}", node.evidence)

    return _in_order(entry(item) for item in changes.nodes if item.change in _ADVERBS and item.element.kind in kinds)


def _edge_entries(changes: Diff, edges: Iterable[Changed[Edge]]) -> list[ReviewEntry]:
    nodes = {item.element.id: item.element for item in changes.nodes}

    def entry(item: Changed[Edge]) -> ReviewEntry:
        edge = item.element
        words = sentence(nodes[edge.source], edge.relation, nodes[edge.target], _ADVERBS[item.change])
        manner = ", in another way" if item.change is Change.MODIFIED else ""
        return ReviewEntry(item.change, words + manner + _caveat(item), edge.evidence)

    return _in_order(entry(item) for item in edges if item.change is not Change.UNCHANGED)


def _caveat(item: Changed[Node] | Changed[Edge]) -> str:
    return " (tentative)" if item.element.classification is Classification.TENTATIVE else ""


def _in_order(entries: Iterable[ReviewEntry]) -> list[ReviewEntry]:
    order = (Change.REMOVED, Change.ADDED, Change.MODIFIED)
    return sorted(entries, key=lambda entry: (order.index(entry.change), entry.text))
