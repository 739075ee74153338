"""Collects the system's nodes and edges as claims, by the file that supports each."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple, TypeVar

from attrs import evolve

from graphlin.core.limits import Limit
from graphlin.core.privacy import NameRedactor
from graphlin.core.system.file_context import Origin
from graphlin.core.system.parts import Part
from graphlin.core.system.route_index import DrawnRoute, RouteIndex
from graphlin.core.system.system_context import ReachedPart
from graphlin.model.graph import (
    DEVELOPMENT,
    Claims,
    Classification,
    Edge,
    Evidence,
    Kind,
    Node,
    Relation,
    Validity,
    is_for_development,
)
from graphlin.model.ids import NodeId, SourceId, edge_id, node_id

NAME = Limit(2_000, "characters in the name of an entry point, table or topic")
LIST = Limit(16_000, "characters in a list of guards, columns or engines")
_Claim = TypeVar("_Claim", Node, Edge)


class DrawnEntry(NamedTuple):
    """An entry point that is on the map, with the file that declares it."""

    kind: Kind
    name: str
    path: str


class Drawing:
    """The nodes and edges that the recognisers have drawn so far.

    This is where a string from a file becomes a name on the map, and so where it is redacted.
    """

    def __init__(self, unreached: Container[NodeId], tooling: Container[str]) -> None:
        self.tooling = tooling
        """The paths of the scripts that only build, release or maintain the product."""
        self._unreached = unreached
        self._redacted = NameRedactor()
        self.endpoints: defaultdict[Part, RouteIndex] = defaultdict(RouteIndex)
        self.entries: dict[NodeId, DrawnEntry] = {}
        self.route_names: defaultdict[NodeId, set[tuple[str, ...]]] = defaultdict(set)
        """Each name by which code may ask for a route's path, followed by the namespaces that the name lies in."""
        self.with_pages: set[Part] = set()
        self.connected: set[tuple[Part, Part]] = set()
        """The pairs of parts between which a link has been drawn."""
        self._used: set[Part] = set()
        self._reaching_within: defaultdict[tuple[str, NodeId], list[Evidence]] = defaultdict(list)
        self._details: dict[NodeId, Mapping[str, str]] = {}
        self._replaced: dict[Part, Part] = {}
        self.vendor_callers: set[str] = set()
        """The paths of the files from which a link to a known outside service has been drawn."""
        self._nodes: defaultdict[str, list[Node]] = defaultdict(list)
        self._edges: defaultdict[str, list[Edge]] = defaultdict(list)

    def part(self, part: Part, details: Mapping[str, str]) -> None:
        for path in dict.fromkeys(item.path for item in part.evidence):
            cited = tuple(item for item in part.evidence if item.path == path)
            self._add_part(path, part, cited, part.doubtful, details, part.for_development)

    def describe(self, id: NodeId, details: Mapping[str, str]) -> None:
        """Add details to a node, wherever it is drawn."""
        self._details[id] = {**self._details.get(id, {}), **details}

    def replace(self, part: Part, by: Part) -> None:
        """Leave out a part that is only another form of the part `by`, which takes the edges that lead to it."""
        self._replaced[part] = by
        for nodes in self._nodes.values():
            nodes[:] = [node for node in nodes if node.id != part.id]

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
        if kind is Kind.PAGE:
            self.with_pages.add(runner)
        name = self._name(name)
        id, members = node_id(kind, f"{runner.name}/{name}"), (runner.id,) if runner.is_drawn else ()
        self.entries.setdefault(id, DrawnEntry(kind, name, origin.path))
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
        if reached.part in self._replaced:
            reached = evolve(reached, part=self._replaced[reached.part])
        part = reached.part
        if runner in self._replaced or (within is None and (not part.is_drawn or part is runner)):
            return
        self._imply(origin, reached, runner.for_development)
        if origin.path not in self.tooling:
            self.connected.add((runner, part))
        if within:
            self._reaching_within[origin.path, part.id] += origin.evidence[:1]
        if part.vendor:
            self.vendor_callers.add(origin.path)
        doubtful = doubtful or reached.doubtful or part.doubtful or runner.doubtful or origin.owner in self._unreached
        evidence = (*origin.evidence, *reached.evidence)
        self.edge(origin.path, origin.owner, relation, within or part.id, evidence, doubtful, runner)

    def reaches_within(self, origin: Origin, part: Part) -> bool:
        """Whether the lines of a call already have an edge to something within a part, such as a table."""
        return any(
            (each.start_line or 0) <= (call.end_line or 0) and (call.start_line or 0) <= (each.end_line or 0)
            for each in self._reaching_within.get((origin.path, part.id), ())
            for call in origin.evidence[:1]
        )

    def edge(
        self,
        path: str,
        source: NodeId,
        relation: Relation,
        target: NodeId,
        evidence: Iterable[Evidence],
        doubtful: bool = False,
        runner: Part | None = None,
        details: Mapping[str, str] | None = None,
    ) -> None:
        members = (runner.id,) if runner and runner.is_drawn and source != runner.id else ()
        id, cited = edge_id(source, relation, target), tuple(dict.fromkeys(evidence))
        role = details or _role(runner is not None and path in self.tooling)
        edge = Edge(id, source, target, relation, cited, Validity.CURRENT, _certainty(doubtful), members, role)
        self._edges[path].append(edge)

    def claims(self) -> dict[SourceId, Claims]:
        used = {part.id for part in self._used}
        for path in {item.path for part in self._used for item in part.evidence}:
            self._nodes[path] = [_in_production(node) if node.id in used else node for node in self._nodes[path]]
        described = {path: [*map(self._described, listed)] for path, listed in self._nodes.items()}
        nodes, edges = _with_settled_roles(described), _with_settled_roles(self._edges)
        return {
            SourceId(f"system:{path}"): Claims(nodes.get(path, ()), edges.get(path, ()))
            for path in sorted({*nodes, *edges})
        }

    def _described(self, node: Node) -> Node:
        return evolve(node, details={**node.details, **self._details[node.id]}) if node.id in self._details else node

    def _name(self, text: str) -> str:
        name = self._redacted(text)
        return name if NAME.allows(len(name)) else name[: NAME.most]

    def _imply(self, origin: Origin, reached: ReachedPart, for_development: bool = False) -> None:
        """Draw a part that no deployment file describes, on the evidence of the code that uses it."""
        part = reached.part
        for_development = for_development or origin.path in self.tooling
        if part.counts_if_used and not (for_development or reached.doubtful):
            self._used.add(part)
        if part.is_drawn and not part.evidence:
            details = self.details(technology=[part.technology], vendor=[part.vendor], category=[part.category])
            doubtful = reached.doubtful or part.is_a_guess
            self._add_part(
                origin.path, part, origin.evidence[:1], doubtful, details, for_development or part.for_development
            )

    def _add_part(
        self,
        path: str,
        part: Part,
        evidence: tuple[Evidence, ...],
        doubtful: bool,
        details: Mapping[str, str],
        for_development: bool,
    ) -> None:
        details = {**details, **_role(for_development)}
        node = Node(part.id, part.kind, part.name, None, part.folder or None, evidence, details=details)
        self._nodes[path].append(evolve(node, classification=_certainty(doubtful)))


def _role(for_development: bool) -> dict[str, str]:
    return {"role": DEVELOPMENT} if for_development else {}


def _in_production(node: Node) -> Node:
    return evolve(node, details={key: value for key, value in node.details.items() if key != "role"})


def _with_settled_roles(claims: Mapping[str, list[_Claim]]) -> dict[str, tuple[_Claim, ...]]:
    """Drop the claims from development on whatever the product claims too, as merging would keep their role."""
    real = {each.id for listed in claims.values() for each in listed if not is_for_development(each)}
    return {
        path: tuple(each for each in listed if not (is_for_development(each) and each.id in real))
        for path, listed in claims.items()
    }


def _certainty(doubtful: bool) -> Classification:
    return Classification.TENTATIVE if doubtful else Classification.ACCEPTED
