"""Pairs methods with those that override them, since a call of a method may land in any of its overrides."""

from collections.abc import Iterator

from graphlin.core.graph.reader import GraphReader
from graphlin.core.graph.traversal import reachable
from graphlin.model.graph import Kind, Node, Relation, is_method_of, short_name
from graphlin.model.ids import NodeId


class Inheritance:
    """Cached lookups along the `extends` edges of one revision of the graph."""

    def __init__(self, graph: GraphReader) -> None:
        self._graph = graph
        self._methods: dict[NodeId, dict[str, list[Node]]] = {}
        self._relatives: dict[tuple[NodeId, bool], list[NodeId]] = {}

    def overridden(self, method: Node) -> list[Node]:
        """The methods of base classes and interfaces that this one overrides or implements."""
        if (owner := self.owner(method)) is None:
            return []
        name = short_name(method)
        bases = [each for each in self._related(owner, upward=True) if self._is_virtual(each)]
        # A class that inherits the method may have it stand for an interface that the method's own class lacks.
        _, *heirs = reachable(owner, lambda cls: (each for each in self.subclasses(cls) if not self._named(each, name)))
        if heirs and not self._is_interface(owner):
            bases += (each for heir in heirs for each in self._related(heir, upward=True) if self._is_interface(each))
        if method.parent != owner and self._is_interface(owner):  # It implements a trait for a library's type.
            bases.append(owner)
        found = ((cls, each) for cls in dict.fromkeys(bases) for each in self._alike(cls, method))
        return [each for cls, each in found if each.parent == cls or not self._is_interface(cls)]

    def overriding(self, method: Node) -> list[Node]:
        """The methods of subclasses that override or implement this one."""
        if (owner := self.owner(method)) is None or owner != method.parent or not self._is_virtual(owner):
            return []
        name, classes = short_name(method), self._related(owner, upward=False)
        if self._is_interface(owner):
            heirs = (each for each in classes if not self._is_interface(each))
            bases = (each for heir in heirs for each in reachable(heir, lambda cls: self._giving(cls, name)))
            classes = [owner, *classes, *(each for each in bases if not self._is_interface(each))]
        return [each for cls in dict.fromkeys(classes) for each in self._alike(cls, method) if each.parent != owner]

    def owner(self, method: Node) -> NodeId | None:
        """The class of a method. One that is written in another file, as Go and Rust allow, depends on its class."""
        if method.kind is not Kind.FUNCTION or method.parent is None:
            return None
        if method.parent.startswith(f"{Kind.CLASS}:"):
            return method.parent
        edges = self._graph.edges_from(method.id) if "." in method.name else ()
        return next((edge.target for edge in edges if is_method_of(edge)), None)

    def bases(self, cls: NodeId) -> Iterator[NodeId]:
        return (edge.target for edge in self._graph.edges_from(cls) if edge.relation is Relation.EXTENDS)

    def subclasses(self, cls: NodeId) -> Iterator[NodeId]:
        return (edge.source for edge in self._graph.edges_to(cls) if edge.relation is Relation.EXTENDS)

    def _related(self, cls: NodeId, upward: bool) -> list[NodeId]:
        if (cls, upward) not in self._relatives:
            _, *self._relatives[cls, upward] = reachable(cls, self.bases if upward else self.subclasses)
        return self._relatives[cls, upward]

    def _giving(self, cls: NodeId, name: str) -> list[NodeId]:
        """The bases from which a class may inherit a method."""
        return [] if self._named(cls, name) else list(self.bases(cls))

    def _alike(self, cls: NodeId, method: Node) -> list[Node]:
        """A class's methods of this one's name. Among overloads, one whose id has the same parameters wins."""
        named, name = self._named(cls, short_name(method)), f"{short_name(method)}("
        parameters = method.id.rpartition("#")[2].partition(name)[2]
        return [each for each in named if parameters and each.id.endswith(name + parameters)] or named

    def _named(self, cls: NodeId, name: str) -> list[Node]:
        if cls not in self._methods:
            graph, methods = self._graph, self._methods.setdefault(cls, {})
            apart = (graph.node(edge.source) for edge in graph.edges_to(cls) if is_method_of(edge))
            for member in (*graph.children(cls), *apart):
                if member and member.kind is Kind.FUNCTION:
                    methods.setdefault(short_name(member), []).append(member)
        return self._methods[cls].get(name, [])

    def _is_interface(self, cls: NodeId) -> bool:
        node = self._graph.node(cls)
        return node is not None and node.details.get("role") == "interface"

    def _is_virtual(self, cls: NodeId) -> bool:
        """Whether a call of a class's method may run another's. A Go struct's never does, whatever embeds it."""
        return ".go#" not in cls or self._is_interface(cls)
