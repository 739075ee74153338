"""Resolves the selectors and names in a batch of facts to node ids."""

from collections import defaultdict
from collections.abc import Iterable

from graphlin.core.graph.reader import GraphReader
from graphlin.core.queries.selectors import select_some
from graphlin.model.errors import UserError
from graphlin.model.graph import SYSTEM_KINDS, Kind
from graphlin.model.ids import NodeId, node_id
from graphlin.model.recorded import Description, Fact, Relationship

_KINDS = frozenset(Kind)
_MAX_CHOICES = 6


class References:
    """Looks in the graph and in the batch itself. With `may_be_absent`, any well-formed id is accepted as it is."""

    def __init__(self, graph: GraphReader, batch: Iterable[Fact], *, may_be_absent: bool) -> None:
        self._graph = graph
        self._may_be_absent = may_be_absent
        self._new: defaultdict[str, set[str]] = defaultdict(set)
        for fact in batch:
            if not isinstance(fact, Relationship | Description):
                self._new[fact.id].add(fact.id)
                self._new[fact.name].add(fact.id)

    def one(self, selector: str) -> str:
        ids = self.many(selector)
        if len(ids) > 1:
            choices = ", ".join(ids[:_MAX_CHOICES]) + (", …" if len(ids) > _MAX_CHOICES else "")
            raise UserError(f"{selector!r} names {len(ids)} nodes; give one id of {choices}")
        return ids[0]

    def many(self, selector: str) -> list[str]:
        if self._graph.node(NodeId(selector)):
            return [selector]
        if selector in self._new:
            return sorted(self._new[selector])
        kind, colon, key = selector.partition(":")
        if self._may_be_absent and kind in _KINDS and colon and key:
            return [selector]
        # The folder itself, so that a file made there later is a member too.
        if kind == "path" and (folder := self._graph.node(node_id(Kind.FOLDER, key.removesuffix("/**")))):
            return [folder.id]
        nodes = select_some(self._graph, selector)
        # A service and its folder often share a name.
        parts = [node for node in nodes if node.kind in SYSTEM_KINDS and node.name == selector]
        return [node.id for node in parts or nodes]
