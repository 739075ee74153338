"""The system view: deployed parts and what connects them or, for a library, its top-level folders."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from attrs import evolve

from graphlin.core.graph.index import RevisionIndex, is_test
from graphlin.core.graph.reader import GraphReader
from graphlin.core.graph.traversal import reachable
from graphlin.model import graph as model
from graphlin.model.graph import Classification, Edge, Kind, Node, Relation, Snapshot, Validity
from graphlin.model.ids import NodeId, edge_id

_WRAPPER_SHARE = 0.8
"""A folder with this share of a library's modules, such as `src`, is replaced in the view by its subfolders."""

_Lifted = tuple[NodeId, Edge, NodeId]


def system_view(graph: GraphReader, *, with_development: bool = False) -> Snapshot:
    index = RevisionIndex(graph, with_development=with_development)
    nodes = list(index.parts.values())
    lifted = [(crossing.source_part, crossing.edge, crossing.target_part) for crossing in index.crossings]
    if index.is_library and (folders := _top_level_folders(index)):
        nodes += folders
        lifted += _lift_to_folders(index, folders)
    doubtful = {node.id for node in nodes if node.classification is Classification.TENTATIVE}
    lifted = [
        (source, evolve(edge, classification=Classification.TENTATIVE) if source in doubtful else edge, target)
        for source, edge, target in lifted
    ]
    flat = (evolve(node, parent=None) for node in sorted(nodes, key=lambda node: node.id))
    return Snapshot(index.revision, tuple(flat), tuple(sorted(_merge(lifted), key=lambda edge: edge.id)))


def _top_level_folders(index: RevisionIndex) -> list[Node]:
    counts = index.module_counts

    def folders_in(parent: NodeId | None) -> list[Node]:
        return [node for node in index.graph.children(parent) if node.kind is Kind.FOLDER and counts[node.id]]

    def unwrap(folder: Node) -> list[Node]:
        inner = folders_in(folder.id)
        is_wrapper = counts[folder.id] >= _WRAPPER_SHARE * counts[None]
        if is_wrapper and 2 * sum(counts[node.id] for node in inner) > counts[folder.id]:
            return [found for node in inner for found in unwrap(node)]
        return [folder]

    return [found for folder in folders_in(None) for found in unwrap(folder)]


def _lift_to_folders(index: RevisionIndex, folders: Sequence[Node]) -> Iterator[_Lifted]:
    whole = index.graph.snapshot()
    inside: defaultdict[NodeId | None, list[NodeId]] = defaultdict(list)
    for node in whole.nodes:
        if not is_test(node):
            inside[node.parent].append(node.id)
    tops = (*(folder.id for folder in folders), *index.parts)
    folder_of = {id: top for top in tops for id in reachable(top, inside.__getitem__)}
    for edge in whole.edges:
        if edge.relation is Relation.EXTENDS and model.is_type_only(edge):
            continue  # A type may fit an interface that it knows nothing of.
        source, target = folder_of.get(edge.source), folder_of.get(edge.target)
        if source and target and source != target and source not in index.parts and index.admits(edge):
            yield source, edge, target


def _merge(lifted: Iterable[_Lifted]) -> Iterator[Edge]:
    groups: defaultdict[tuple[NodeId, Relation, NodeId], list[Edge]] = defaultdict(list)
    for source, edge, target in lifted:
        groups[source, edge.relation, target].append(edge)
    for (source, relation, target), edges in groups.items():
        # One edge speaks for the group: a current guess and a stale fact do not add up to a current fact.
        best = min(edges, key=lambda e: (e.validity is Validity.STALE, e.classification is Classification.TENTATIVE))
        cited = {item for edge in edges for item in edge.evidence}
        evidence = sorted(cited, key=lambda item: (item.path, item.start_line or 0, item.end_line or 0, item.basis))
        id = edge_id(source, relation, target)
        role = {"role": model.DEVELOPMENT} if all(map(model.is_for_development, edges)) else {}
        yield Edge(id, source, target, relation, tuple(evidence), best.validity, best.classification, details=role)


def arrows(nodes: Sequence[Node], edges: Sequence[Edge], marked: Collection[str] = ()) -> list[Edge]:
    """The edges worth drawing: `depends_on` is dropped where a surer edge such as `writes` joins the same parts."""
    parts = {node.id for node in nodes if node.kind in model.SYSTEM_KINDS}
    plain = [edge for edge in edges if edge.source in parts and edge.target in parts and edge.id not in marked]
    sure = [edge for edge in plain if not (model.is_doubtful(edge) or model.author_of(edge))]
    typed = {(e.source, e.target) for e in sure if e.relation is not Relation.DEPENDS_ON}
    absorbed = {e.id for e in plain if e.relation is Relation.DEPENDS_ON and (e.source, e.target) in typed}
    return [edge for edge in edges if edge.id not in absorbed]
