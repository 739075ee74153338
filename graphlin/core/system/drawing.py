"""Collects the system's nodes and edges as claims, by the file that supports each."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from attrs import evolve

from graphlin.core.limits import Limit
from graphlin.core.privacy import NameRedactor
from graphlin.core.system.file_context import Origin
from graphlin.core.system.parts import Part
from graphlin.core.system.route_index import DrawnRoute, RouteIndex
from graphlin.core.system.system_context import ReachedPart
from graphlin.model.graph import Claims, Classification, Edge, Evidence, Kind, Node, Relation, Validity
from graphlin.model.ids import NodeId, SourceId, edge_id, node_id

NAME = Limit(2_000, "characters in the name of an entry point, table or topic")
LIST = Limit(16_000, "characters in a list of guards, columns or engines")


class Drawing:
    """The nodes and edges that the recognisers have drawn so far.

    This is where a string from a file becomes a name on the map, and so where it is redacted.
    """

    def __init__(self, unreached: Container[NodeId]) -> None:
        self._unreached = unreached
        self._redacted = NameRedactor()
        self.endpoints: defaultdict[Part, RouteIndex] = defaultdict(RouteIndex)
        self.connected: set[tuple[Part, Part]] = set()
        """The pairs of parts between which a link has been drawn."""
        self._nodes: defaultdict[str, list[Node]] = defaultdict(list)
        self._edges: defaultdict[str, list[Edge]] = defaultdict(list)

    def part(self, part: Part, details: Mapping[str, str]) -> None:
        for path in dict.fromkeys(item.path for item in part.evidence):
            cited = tuple(item for item in part.evidence if item.path == path)
            self._add_part(path, part, cited, part.doubtful, details)

    def entry_point(
        self,
        origin: Origin,
        runner: Part,
        kind: Kind,
        name: str,
        doubtful: bool = False,
        guards: Iterable[str] = (),
        schedule: str = "",
    ) -> NodeId:
        """Draw a route, page, job or command of a service and return its id. The caller adds edges to its handlers."""
        name = self._name(name)
        id, members = node_id(kind, f"{runner.name}/{name}"), (runner.id,) if runner.is_drawn else ()
        has_module = origin.owner.startswith(("module:", "class:", "function:"))
        parent = node_id(Kind.MODULE, origin.path) if has_module else None
        details = self.details(guards=guards, schedule=[schedule])
        node = Node(id, kind, name, parent, origin.path, origin.evidence, member_of=members, details=details)
        self._nodes[origin.path].append(evolve(node, classification=_certainty(doubtful)))
        return id

    def route(
        self, origin: Origin, runner: Part, method: str, path: str, doubtful: bool = False, guards: Iterable[str] = ()
    ) -> NodeId:
        """Draw an entry point that requests can reach, and return its id."""
        id = self.entry_point(origin, runner, Kind.ROUTE, f"{method} {self._name(path)}", doubtful, guards)
        self.endpoints[runner].add(DrawnRoute(id, method, path))
        return id

    def details(self, **lists: Iterable[str]) -> dict[str, str]:
        """Make a node's details from lists of names, each redacted and joined by commas. Empty lists are left out."""
        joined = {key: ", ".join(map(self._name, dict.fromkeys(filter(None, names)))) for key, names in lists.items()}
        return {key: text if LIST.allows(len(text)) else text[: LIST.most] for key, text in joined.items() if text}

    def held(self, origin: Origin, store: ReachedPart, kind: Kind, name: str, doubtful: bool = False) -> NodeId:
        """Draw a table or a topic within its store, and return its id."""
        part = store.part
        self._imply(origin, store)
        id, parent = self.held_id(part, kind, name), part.id if part.is_drawn else None
        certainty = _certainty(doubtful or store.doubtful or part.doubtful)
        node = Node(id, kind, self._name(name), parent, None, origin.evidence, classification=certainty)
        self._nodes[origin.path].append(node)
        return id

    def held_id(self, store: Part, kind: Kind, name: str) -> NodeId:
        return node_id(kind, f"{store.name}/{self._name(name)}")

    def access(
        self,
        origin: Origin,
        runner: Part,
        relation: Relation,
        reached: ReachedPart,
        within: NodeId | None = None,
        doubtful: bool = False,
    ) -> None:
        """Draw an edge from code that a service runs to a part, or to a route, table or topic `within` that part."""
        part = reached.part
        if within is None and (not part.is_drawn or part is runner):
            return
        self._imply(origin, reached)
        self.connected.add((runner, part))
        doubtful = doubtful or reached.doubtful or part.doubtful or runner.doubtful or origin.owner in self._unreached
        evidence = (*origin.evidence, *reached.evidence)
        self.edge(origin.path, origin.owner, relation, within or part.id, evidence, doubtful, runner)

    def edge(
        self,
        path: str,
        source: NodeId,
        relation: Relation,
        target: NodeId,
        evidence: Iterable[Evidence],
        doubtful: bool = False,
        runner: Part | None = None,
    ) -> None:
        members = (runner.id,) if runner and runner.is_drawn and source != runner.id else ()
        id, cited = edge_id(source, relation, target), tuple(dict.fromkeys(evidence))
        edge = Edge(id, source, target, relation, cited, Validity.CURRENT, _certainty(doubtful), members)
        self._edges[path].append(edge)

    def claims(self) -> dict[SourceId, Claims]:
        return {
            SourceId(f"system:{path}"): Claims(tuple(self._nodes[path]), tuple(self._edges[path]))
            for path in sorted({*self._nodes, *self._edges})
        }

    def _name(self, text: str) -> str:
        name = self._redacted(text)
        return name if NAME.allows(len(name)) else name[: NAME.most]

    def _imply(self, origin: Origin, reached: ReachedPart) -> None:
        """Draw a part that no deployment file describes, on the evidence of the code that uses it."""
        part = reached.part
        if part.is_drawn and not part.evidence:
            details = {"technology": part.technology} if part.technology else {}
            self._add_part(origin.path, part, origin.evidence[:1], reached.doubtful or part.is_a_guess, details)

    def _add_part(
        self, path: str, part: Part, evidence: tuple[Evidence, ...], doubtful: bool, details: Mapping[str, str]
    ) -> None:
        node = Node(part.id, part.kind, part.name, None, part.folder or None, evidence, details=details)
        self._nodes[path].append(evolve(node, classification=_certainty(doubtful)))


def _certainty(doubtful: bool) -> Classification:
    return Classification.TENTATIVE if doubtful else Classification.ACCEPTED
