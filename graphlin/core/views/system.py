"""The system view: deployed parts and what connects them or, for a library, its top-level folders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from graphlin.core.graph.reader import GraphReader
from graphlin.core.views.atlas import Atlas, is_test
from graphlin.model.graph import Classification, Edge, Kind, Node, Relation, Snapshot, Validity
from graphlin.model.ids import NodeId, edge_id

_WRAPPER_SHARE = 0.8
"""A folder with this share of a library's modules is a wrapper, such as `src`, and not one part among others."""

_Lifted = tuple[NodeId, Edge, NodeId]


def system_view(graph: GraphReader) -> Snapshot:
    atlas = Atlas(graph)
    nodes = list(atlas.parts.values())
    lifted = [(crossing.source_part, crossing.edge, crossing.target_part) for crossing in atlas.crossings]
    if atlas.is_library and (folders := _top_level_folders(atlas)):
        nodes += folders
        lifted += _lift_to_folders(atlas, folders)
    doubtful = {node.id for node in nodes if node.classification is Classification.TENTATIVE}
    lifted = [
        (source, evolve(edge, classification=Classification.TENTATIVE) if source in doubtful else edge, target)
        for source, edge, target in lifted
    ]
    flat = (evolve(node, parent=None) for node in sorted(nodes, key=lambda node: node.id))
    return Snapshot(atlas.revision, tuple(flat), tuple(sorted(_merge(lifted), key=lambda edge: edge.id)))


def _top_level_folders(atlas: Atlas) -> list[Node]:
    counts = atlas.module_counts

    def folders_in(parent: NodeId | None) -> list[Node]:
        return [node for node in atlas.graph.children(parent) if node.kind is Kind.FOLDER and counts[node.id]]

    def unwrap(folder: Node) -> list[Node]:
        inner = folders_in(folder.id)
        is_wrapper = counts[folder.id] >= _WRAPPER_SHARE * counts[None]
        if is_wrapper and 2 * sum(counts[node.id] for node in inner) > counts[folder.id]:
            return [found for node in inner for found in unwrap(node)]
        return [folder]

    return [found for folder in folders_in(None) for found in unwrap(folder)]


def _lift_to_folders(atlas: Atlas, folders: Sequence[Node]) -> Iterator[_Lifted]:
    whole = atlas.graph.snapshot()
    inside: defaultdict[NodeId | None, list[NodeId]] = defaultdict(list)
    for node in whole.nodes:
        if not is_test(node):
            inside[node.parent].append(node.id)
    folder_of = {}
    for top in (*(folder.id for folder in folders), *atlas.parts):
        found = [top]
        for id in found:
            folder_of[id] = top
            found += inside[id]
    for edge in whole.edges:
        source, target = folder_of.get(edge.source), folder_of.get(edge.target)
        if source and target and source != target and source not in atlas.parts:
            yield source, edge, target


def _merge(lifted: Iterable[_Lifted]) -> Iterator[Edge]:
    groups: defaultdict[tuple[NodeId, Relation, NodeId], list[Edge]] = defaultdict(list)
    for source, edge, target in lifted:
        groups[source, edge.relation, target].append(edge)
    for (source, relation, target), edges in groups.items():
        # One edge speaks for the group: a current guess and a stale fact do not add up to a current fact.
        best = min(edges, key=lambda e: (e.validity is Validity.STALE, e.classification is Classification.TENTATIVE))
        evidence = {item for edge in edges for item in edge.evidence}
        yield Edge(
            edge_id(source, relation, target),
            source,
            target,
            relation,
            tuple(sorted(evidence, key=lambda item: (item.path, item.start_line or 0, item.end_line or 0, item.basis))),
            best.validity,
            best.classification,
        )
