"""Pairs methods with those that override them, since a call of a method may land in any of its overrides."""

from collections.abc import Iterator, Sequence

from graphlin.core.graph.reader import GraphReader
from graphlin.core.graph.traversal import reachable
from graphlin.model.graph import Kind, Node, Relation, short_name
from graphlin.model.ids import NodeId


class Inheritance:
    """Cached lookups along the `extends` edges of one revision of the graph."""

    def __init__(self, graph: GraphReader) -> None:
        self._graph = graph
        self._methods: dict[tuple[NodeId, bool], Sequence[Node]] = {}

    def overridden(self, method: Node) -> list[Node]:
        """The methods of base classes and interfaces that this one overrides or implements."""
        return self._namesakes(method, upward=True)

    def overriding(self, method: Node) -> list[Node]:
        """The methods of subclasses that override or implement this one."""
        return self._namesakes(method, upward=False)

    def bases(self, cls: NodeId) -> Iterator[NodeId]:
        return (edge.target for edge in self._graph.edges_from(cls) if edge.relation is Relation.EXTENDS)

    def subclasses(self, cls: NodeId) -> Iterator[NodeId]:
        return (edge.source for edge in self._graph.edges_to(cls) if edge.relation is Relation.EXTENDS)

    def _namesakes(self, method: Node, upward: bool) -> list[Node]:
        owner = method.parent
        if method.kind is not Kind.FUNCTION or owner is None or not owner.startswith(f"{Kind.CLASS}:"):
            return []
        if (owner, upward) not in self._methods:
            _, *related = reachable(owner, self.bases if upward else self.subclasses)
            members = (member for id in related for member in self._graph.children(id))
            self._methods[owner, upward] = [member for member in members if member.kind is Kind.FUNCTION]
        return [each for each in self._methods[owner, upward] if short_name(each) == short_name(method)]
