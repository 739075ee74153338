"""Turns changes in the sources' claims into the patch operations that bring the graph up to date."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from copy import copy
from types import MappingProxyType

from attrs import evolve

from graphlin.core.graph.claim_index import NO_CLAIMS, ClaimIndex, PackedClaims, SourceSummary, pack_claims
from graphlin.core.graph.damage import STALE_CAUSE, DamageTracker, is_read
from graphlin.core.graph.graph import Graph
from graphlin.core.graph.merge import merge
from graphlin.core.graph.schema import MAX_ITEMS, MAX_TEXT_LENGTH
from graphlin.model.artifact import ReadOutcome
from graphlin.model.graph import Claims, Edge, Element, Node
from graphlin.model.ids import EdgeId, NodeId, SourceId
from graphlin.model.patch import Operation, RemoveEdge, RemoveNode, UpsertEdge, UpsertNode

SourceClaims = Mapping[SourceId, Claims | PackedClaims]
"""All the claims of each of some sources. Empty claims retract."""
_UNSETTLED = SourceId("(unsettled)")
"""Stands for a source among the stored summaries, to list the stale and held-back ids that each start checks again."""


class Reconciler:
    """Holds every source's claims and compares their merge with the graph. An update costs the size of the change."""

    def __init__(self, graph: Graph, stored: Mapping[SourceId, SourceSummary] = MappingProxyType({})) -> None:
        """`stored` describes the claims that made the graph. Without it, nothing in the graph is taken on trust."""
        self.graph = graph
        self._claims = ClaimIndex(stored)
        self._damage = DamageTracker()
        self._held = _HeldBack()
        self._stale: set[str] = set()
        self._unsettled = set(stored[_UNSETTLED].ids if _UNSETTLED in stored else ())
        # Ids to check again until the graph leaves this revision.
        self._unconfirmed: Iterable[str] = () if stored else sorted(graph.ids())
        self._revision = graph.revision

    @property
    def claims(self) -> Mapping[SourceId, PackedClaims]:
        return self._claims.packed

    @property
    def damaged_files(self) -> Set[str]:
        return self._damage.files

    def copy(self) -> "Reconciler":
        """Make a reconciler of a copy of the graph, on which changes can be tried."""
        other = copy(self)
        other.graph, other._claims, other._held = self.graph.copy(), self._claims.copy(), self._held.copy()
        other._damage, other._stale = copy(self._damage), set(self._stale)
        return other

    def take_summaries(self) -> dict[SourceId, SourceSummary | None]:
        """Give the summaries that changed since the last call, to be stored with the graph. None deletes one."""
        summaries, self._claims.unsaved = self._claims.unsaved, {}
        unsettled = self._stale.union(self._held.ids())
        if unsettled != self._unsettled or _UNSETTLED in summaries:
            summaries[_UNSETTLED], self._unsettled = SourceSummary(b"", sorted(unsettled)), unsettled
        return summaries

    def update(
        self,
        claims: SourceClaims,
        outcomes: Mapping[str, ReadOutcome | None] = MappingProxyType({}),
        old_damage: Collection[str] = (),
    ) -> tuple[Operation, ...]:
        """Replaces some sources' claims, and gives the operations that bring the graph into line.

        `outcomes` holds the files that changed, with None for one that is gone. The first update takes every source,
        and every file that is partial or unavailable. Operations that are not applied come again with the next update.
        `old_damage` names the partial files whose damage is as it was: what they now lack was really deleted.
        """
        return tuple(self.stream(claims, outcomes, old_damage))

    def stream(
        self, claims: SourceClaims, outcomes: Mapping[str, ReadOutcome | None], old_damage: Collection[str]
    ) -> Iterator[Operation]:
        """Like `update`, but yields the operations as they are found. The caller must consume them all."""
        is_blank = not (self._claims.sources or self.graph.node_count)
        changed: list[str] = []
        for source, new in (dict.fromkeys(self._claims.stored, NO_CLAIMS) | dict(claims)).items():
            changed += self._claims.replace(source, pack_claims(new) if isinstance(new, Claims) else new)
        changed += self._note(outcomes, old_damage)
        if self.graph.revision == self._revision:
            changed += self._unconfirmed
        reconciliation = _Reconciliation(self.graph, self._claims, self._damage, self._held)
        if is_blank and not self._damage.unavailable:
            yield from reconciliation.first_operations()
        else:
            operations = tuple(reconciliation.operations(changed))
            yield from operations
            changed = list(reconciliation.shown) if operations else []
            self._stale.difference_update(reconciliation.shown)
            self._stale.update(id for id, each in reconciliation.shown.items() if each and STALE_CAUSE in each.details)
        self._unconfirmed = changed
        self._revision = self.graph.revision
        self._claims.trim()

    def _note(self, outcomes: Mapping[str, ReadOutcome | None], old_damage: Collection[str]) -> list[str]:
        """Note the files that are broken or unreadable, and give the nodes and edges that may turn stale or fresh."""
        damaged, unavailable = self._damage.files, self._damage.unavailable
        self._damage.note(outcomes, old_damage)
        eased = None in outcomes.values() or not damaged.isdisjoint(outcomes)
        ids = sorted(self._stale) if eased else []
        # A file seldom becomes unreadable, so a sweep then is cheaper than an index always.
        if newly := self._damage.unavailable - unavailable:
            for id in self._claims.sources:
                if any(item.path in newly for claim in self._claims.on(id) for item in claim.evidence):
                    ids.append(id)
        return ids


class _HeldBack:
    """The claimed elements that cannot be drawn yet, each because its parent or an endpoint is absent."""

    def __init__(self) -> None:
        self._wants: dict[str, NodeId] = {}
        self._waiting: dict[NodeId, set[str]] = {}

    def copy(self) -> "_HeldBack":
        other = _HeldBack()
        for id, wants in self._wants.items():
            other.hold(id, wants)
        return other

    def ids(self) -> Set[str]:
        return self._wants.keys()

    def hold(self, id: str, wants: NodeId | None) -> None:
        if former := self._wants.pop(id, None):
            self._waiting[former].remove(id)
            if not self._waiting[former]:
                del self._waiting[former]
        if wants:
            self._wants[id] = wants
            self._waiting.setdefault(wants, set()).add(id)

    def waiting_for(self, node: NodeId) -> list[str]:
        return sorted(self._waiting[node]) if node in self._waiting else []


class _Reconciliation:
    """The work of one update: it works out what each affected id should be, and compares that with the graph."""

    def __init__(self, graph: Graph, claims: ClaimIndex, damage: DamageTracker, held: _HeldBack) -> None:
        self._graph = graph
        self._claims = claims
        self._damage = damage
        self._held = held
        self._is_first = not graph.node_count  # With nothing on the map, nothing has to be compared or kept.
        self._merged: dict[str, Element | None] = {}
        self._rooted: dict[NodeId, bool] = {}
        self.shown: dict[str, Element | None] = {}

    def operations(self, changed: list[str]) -> Iterator[Operation]:
        """Yields the operations for the changed ids, adding to them the edges and children of nodes that come or go."""
        for id in changed:
            if id in self.shown:
                continue
            old = None if self._is_first else self._stored(id)
            new = self.shown[id] = self._admit(id)
            if new is old or (old is not None and new == old):
                continue
            if isinstance(new, Node):
                yield UpsertNode(new)
                changed += self._held.waiting_for(new.id)
            elif isinstance(new, Edge):
                yield UpsertEdge(new)
            elif isinstance(old, Node):
                yield RemoveNode(old.id)
                changed += (child.id for child in self._graph.children(old.id))
                changed += (edge.id for edge in (*self._graph.edges_from(old.id), *self._graph.edges_to(old.id)))
            else:
                yield RemoveEdge(EdgeId(id))

    def first_operations(self) -> Iterator[Operation]:
        """Yields the operations that fill an empty graph. With nothing to compare, it takes half the time."""
        rooted = self._rooted
        for id, claim in self._claims.merged():
            element = _fit(claim)
            if type(element) is Edge:
                if (rooted.get(element.source) and rooted.get(element.target)) or self._admit(id):
                    yield UpsertEdge(element)
            elif type(element) is Node and ((element.parent and rooted.get(element.parent)) or self._admit(id)):
                rooted[element.id] = True
                yield UpsertNode(element)

    def _stored(self, id: str) -> Element | None:
        return self._graph.node(NodeId(id)) or self._graph.edge(EdgeId(id))

    def _admit(self, id: str) -> Element | None:
        """The node or edge to show for an id, or None if it is unclaimed or must wait for its parent or an endpoint."""
        element = self._element(id)
        absent = None
        if isinstance(element, Edge):
            absent = self._absent(element.source) or self._absent(element.target)
        elif element and element.parent:
            absent = self._absent(element.parent)
        self._held.hold(id, absent if id in self._claims.sources else None)
        return None if absent else element

    def _absent(self, id: NodeId) -> NodeId | None:
        return None if self._rooted.get(id) or self._is_rooted(id) else id

    def _is_rooted(self, id: NodeId) -> bool:
        """Whether the node and all its ancestors are claimed, with no cycle among them."""
        trail = []
        step: NodeId | None = id
        while step and step not in self._rooted:
            self._rooted[step] = False
            node = self._element(step)
            if not isinstance(node, Node):
                return False
            trail.append(step)
            step = node.parent
        rooted = self._rooted[step] if step else True
        for step in trail:
            self._rooted[step] = rooted
        return rooted

    def _element(self, id: str) -> Element | None:
        if id not in self._merged:
            claims = self._claims.on(id)
            if self._damage.files and not self._is_first and (leftover := self._leftover(id, claims)):
                claims.append(leftover)
            element = _fit(merge(claims) if len(claims) > 1 else claims[0]) if claims else None
            self._merged[id] = (
                self._damage.mark_unreadable(element) if element and self._damage.unavailable else element
            )
        return self._merged[id]

    def _leftover(self, id: str, claims: list[Element]) -> Element | None:
        if any(is_read(item) for claim in claims for item in claim.evidence):
            return None
        lost = self._stored(id)
        ends = (lost.source, lost.target) if isinstance(lost, Edge) else ()
        return lost and self._damage.leftover(lost, map(self._element, ends))


def _fit(element: Element) -> Element | None:
    """Trims or drops an element that exceeds the reducer's limits, so that it cannot make a whole patch fail."""
    if len(element.id) > MAX_TEXT_LENGTH or (isinstance(element, Node) and len(element.name) > MAX_TEXT_LENGTH):
        return None
    return evolve(element, evidence=element.evidence[:MAX_ITEMS]) if len(element.evidence) > MAX_ITEMS else element
