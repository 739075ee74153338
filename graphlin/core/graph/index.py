"""Cached graph lookups, such as who runs a module. A *part* is a service, client, store, queue or external host."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from attrs import frozen

from graphlin.core.graph.reader import GraphReader
from graphlin.model.graph import ENTRY_POINT_KINDS, SYSTEM_KINDS, Edge, Element, Kind, Node, is_for_development
from graphlin.model.ids import NodeId

RUNNING_KINDS = frozenset({Kind.SERVICE, Kind.CLIENT})
ENTRANCE_KINDS = (*ENTRY_POINT_KINDS, Kind.TABLE, Kind.TOPIC)


@frozen
class Crossing:
    """An edge that leads from one service or store to another. Shared code gives one for each service that runs it."""

    edge: Edge
    source_part: NodeId
    target_part: NodeId


def is_test(node: Node) -> bool:
    return node.details.get("role") == "test"


class RevisionIndex:
    """Cached lookups on one revision of the graph. Make a new index whenever the graph changes."""

    def __init__(self, graph: GraphReader, *, with_development: bool = True) -> None:
        self.graph = graph
        self._with_development = with_development
        self.revision = graph.revision
        self._nodes: dict[NodeId, Node | None] = {}
        self._standings: dict[NodeId | None, tuple[bool, Sequence[NodeId]]] = {}

    @cached_property
    def parts(self) -> dict[NodeId, Node]:
        return {node.id: node for kind in sorted(SYSTEM_KINDS) for node in self.of_kind(kind) if self.admits(node)}

    def admits(self, element: Element) -> bool:
        return self._with_development or not is_for_development(element)

    @cached_property
    def modules(self) -> Sequence[Node]:
        return self.of_kind(Kind.MODULE)

    @cached_property
    def entrances(self) -> Sequence[Node]:
        """All entry points, tables and topics: the things in a part that other parts act on."""
        return [node for kind in ENTRANCE_KINDS for node in self.of_kind(kind)]

    @property
    def is_library(self) -> bool:
        return not any(part.kind in RUNNING_KINDS for part in self.parts.values())

    @cached_property
    def crossings(self) -> Sequence[Crossing]:
        edges = (edge for target in (*self.parts.values(), *self.entrances) for edge in self.graph.edges_to(target.id))
        return [crossing for edge in edges for crossing in self.crossings_of(edge)]

    def crossings_of(self, edge: Edge) -> list[Crossing]:
        target = self.node(edge.target)
        if (
            target is None
            or not self.admits(edge)
            or target.kind
            is Kind.JOB  # Enqueuing reaches the broker, which has an edge of its own, and not the worker.
            or not (target.kind in SYSTEM_KINDS or target.kind in ENTRANCE_KINDS)
        ):
            return []
        return [
            Crossing(edge, source_part, target_part)
            for source_part in self.parts_of(edge.source)
            if not edge.member_of or source_part in edge.member_of
            for target_part in self.parts_of(edge.target)
            if source_part != target_part
        ]

    @cached_property
    def members(self) -> dict[NodeId, list[Node]]:
        """The modules that each part runs."""
        members: dict[NodeId, list[Node]] = {part: [] for part in self.parts}
        for module in self.modules:
            for part in () if is_test(module) else module.member_of:
                members.get(part, []).append(module)
        return members

    @cached_property
    def module_counts(self) -> Counter[NodeId | None]:
        """How many modules, tests aside, lie in each folder at any depth. None stands for the project."""
        return Folders(self, [module for module in self.modules if not is_test(module)]).sizes

    def of_kind(self, kind: Kind) -> Sequence[Node]:
        nodes = self.graph.nodes_of_kind(kind)
        self._nodes.update((node.id, node) for node in nodes)
        return nodes

    def node(self, id: NodeId) -> Node | None:
        if id not in self._nodes:
            self._nodes[id] = self.graph.node(id)
        return self._nodes[id]

    def lineage(self, id: NodeId | None) -> Iterator[Node]:
        """The node and its ancestors, innermost first: a method, its class, its module, then the folders."""
        while id is not None and (node := self.node(id)):
            yield node
            id = node.parent

    def is_in_test(self, id: NodeId) -> bool:
        return self._standing(id)[0]

    def is_sent_by_test(self, edge: Edge) -> bool:
        """Whether an edge is a test's request to a route or page, or its run of a command."""
        return edge.target.partition(":")[0] in ENTRY_POINT_KINDS and self.is_in_test(edge.source)

    def parts_of(self, id: NodeId) -> Sequence[NodeId]:
        """The parts that run or hold a node. Tests belong to none."""
        return self._standing(id)[1]

    def _standing(self, id: NodeId) -> tuple[bool, Sequence[NodeId]]:
        unknown = list(takewhile(lambda node: node.id not in self._standings, self.lineage(id)))
        for node in reversed(unknown):
            in_test, parts = self._standings.get(node.parent, (False, ()))
            own = [id for id in ((node.id,) if node.kind in SYSTEM_KINDS else node.member_of) if id in self.parts]
            in_test = in_test or is_test(node)
            self._standings[node.id] = in_test, () if in_test else own if own or node.member_of else parts
        return self._standings.get(id, (False, ()))


class Folders:
    """The folder tree that holds a set of modules, with the number of modules under each folder (None is the root)."""

    def __init__(self, index: RevisionIndex, modules: Sequence[Node]) -> None:
        self.modules = {module.id: module for module in modules}
        self.inside: defaultdict[NodeId | None, list[Node]] = defaultdict(list)
        self.sizes: Counter[NodeId | None] = Counter({None: len(modules)})
        for module in modules:
            self.inside[module.parent].append(module)
        for parent, count in Counter(module.parent for module in modules).items():
            for folder in index.lineage(parent):
                if folder.id not in self.sizes:
                    self.inside[folder.parent].append(folder)
                self.sizes[folder.id] += count

    def chain(self, id: NodeId | None) -> list[Node]:
        """The nested folders below this one that have no siblings, such as `src/main/java`, to be shown as one."""
        chain = []
        while len(inside := self.inside[id]) == 1 and inside[0].kind is Kind.FOLDER:
            chain.append(inside[0])
            id = inside[0].id
        return chain
