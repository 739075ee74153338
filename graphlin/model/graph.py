"""Nodes, edges and the evidence behind them."""

from collections.abc import Mapping
from enum import StrEnum

from attrs import field, frozen

from graphlin.model.ids import EdgeId, NodeId

GRAPH_FORMAT = 1
DEVELOPMENT = "development"
"""The `role` of what the system view leaves out unless it is asked for."""
TYPE_ONLY = {"type_only": "true"}
"""The details of an edge that exists only for types, so that none of its target's code runs by it."""
METHOD_OF = {"method_of": "true"}
"""The details of the edge from a method to its class, where the two are written in different files."""
DISPATCHED = {"dispatched": "true"}
"""The details of a call from the sender of a message or event to a handler, which the sender does not name."""
CALLBACK = {"callback": "true"}
"""The details of a helper's call of a function that it was handed."""


class Kind(StrEnum):
    SERVICE = "service"
    DATASTORE = "datastore"
    QUEUE = "queue"
    CLIENT = "client"
    EXTERNAL = "external"
    FOLDER = "folder"
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    CONSTANT = "constant"
    PACKAGE = "package"
    ROUTE = "route"
    PAGE = "page"
    JOB = "job"
    COMMAND = "command"
    TABLE = "table"
    TOPIC = "topic"
    # The rest are never parsed, only recorded.
    BOUNDARY = "boundary"
    CAPABILITY = "capability"
    ACTOR = "actor"
    ENTITY = "entity"
    TRANSITION = "transition"
    DEPENDENCY = "dependency"
    SIDE_EFFECT = "side_effect"
    ASYNC_PROCESS = "async_process"
    INVARIANT = "invariant"
    FAILURE_POINT = "failure_point"
    NOTE = "note"
    FLOW = "flow"
    PERSPECTIVE = "perspective"


SYSTEM_KINDS = frozenset({Kind.SERVICE, Kind.DATASTORE, Kind.QUEUE, Kind.CLIENT, Kind.EXTERNAL})
ENTRY_POINT_KINDS = (Kind.ROUTE, Kind.PAGE, Kind.JOB, Kind.COMMAND)
"""The ways in which a program's code is started from outside. Each `calls` its handler."""
DEFINITION_KINDS = (Kind.CLASS, Kind.FUNCTION, Kind.CONSTANT)
RECORDED_KINDS = tuple(Kind)[tuple(Kind).index(Kind.BOUNDARY) :]
ENTITY_KINDS = RECORDED_KINDS[: RECORDED_KINDS.index(Kind.NOTE)]


class Relation(StrEnum):
    CALLS = "calls"
    READS = "reads"
    WRITES = "writes"
    PUBLISHES = "publishes"
    CONSUMES = "consumes"
    DEPENDS_ON = "depends_on"
    EXTENDS = "extends"
    # The rest are never parsed, only recorded.
    CONTAINS = "contains"
    TRIGGERS = "triggers"
    GUARDS = "guards"
    EXPOSES = "exposes"
    ENTERS_AT = "enters_at"
    USES = "uses"
    DESCRIBES = "describes"
    VISITS = "visits"


RECORDABLE_RELATIONS = tuple(Relation)[: tuple(Relation).index(Relation.DESCRIBES)]
"""The relations that a recorded relationship may have. The other two come from notes and flows."""


class Basis(StrEnum):
    """Where a claim came from: code, configuration, a person, the classifier or an agent, in order of precedence."""

    PARSED = "parsed"
    CONFIGURED = "configured"
    PERSON = "person"
    CLASSIFIED = "classified"
    AGENT = "agent"


class Validity(StrEnum):
    CURRENT = "current"
    STALE = "stale"


class Classification(StrEnum):
    ACCEPTED = "accepted"
    TENTATIVE = "tentative"


@frozen
class Evidence:
    """The lines that support a claim, counted from 1 with both ends included. Folders and unread files have none."""

    path: str
    start_line: int | None = None
    end_line: int | None = None
    hash: str | None = None
    basis: Basis = Basis.PARSED


@frozen
class Node:
    """A thing on the map, such as a service, a file, a function or a table."""

    id: NodeId
    kind: Kind
    name: str
    parent: NodeId | None
    """The node that physically contains this one: a folder, module or definition, or the store of a table or topic."""
    path: str | None
    evidence: tuple[Evidence, ...]
    validity: Validity = Validity.CURRENT
    classification: Classification = Classification.ACCEPTED
    member_of: tuple[NodeId, ...] = ()
    """The services or clients that run a module or an entry point. Definitions share their module's."""
    details: Mapping[str, str] = field(factory=dict)
    """Short facts for display and filters, such as `language`, `technology`, or `role` (`test`, `development`)."""


@frozen
class Edge:
    """A relation between two nodes. It points from the code that acts to what it acts on."""

    id: EdgeId
    source: NodeId
    target: NodeId
    relation: Relation
    evidence: tuple[Evidence, ...]
    validity: Validity = Validity.CURRENT
    classification: Classification = Classification.ACCEPTED
    member_of: tuple[NodeId, ...] = ()
    """The services for which an edge from shared code holds. Empty means all that run its source."""
    details: Mapping[str, str] = field(factory=dict)


Element = Node | Edge


def is_recorded(id: str) -> bool:
    """Whether a node's id has a kind that only recorded facts give, such as `boundary` or `flow`."""
    return id.partition(":")[0] in RECORDED_KINDS


def is_entry_point(id: str) -> bool:
    """Whether a node's id is that of a route, page, job or command."""
    return id.partition(":")[0] in ENTRY_POINT_KINDS


def is_doubtful(element: Element) -> bool:
    return element.validity is Validity.STALE or element.classification is Classification.TENTATIVE


def is_for_development(element: Element) -> bool:
    """Whether a part, or an edge to one, exists only for development, tests or CI."""
    return element.details.get("role") == DEVELOPMENT


def is_type_only(edge: Edge) -> bool:
    return "type_only" in edge.details


def is_callback(edge: Edge) -> bool:
    """Whether a call is of a function that its source was handed. It holds only for the caller that passed that."""
    return "callback" in edge.details


def is_dispatched(edge: Edge) -> bool:
    return "dispatched" in edge.details


def is_method_of(edge: Edge) -> bool:
    return "method_of" in edge.details


def is_anonymous(node: Node) -> bool:
    """Whether a function has no name by which code could call it, so that it runs as part of the code around it."""
    return "anonymous" in node.details


def is_value_or_type(node: Node) -> bool:
    """Whether a definition holds no code of its own, being a constant, an enum's list of names or a type alias."""
    return node.kind is Kind.CONSTANT or node.details.get("role") == "type"


def short_name(node: Node) -> str:
    return node.name.rpartition(".")[2]


def author_of(element: Element) -> Basis | None:
    """Who recorded the element, a person or an agent. None if the parser or the classifier supports it too."""
    bases = {item.basis for item in element.evidence}
    if bases and bases <= {Basis.PERSON, Basis.AGENT}:
        return Basis.PERSON if Basis.PERSON in bases else Basis.AGENT
    return None


@frozen
class Claims:
    """The nodes and edges that one source, such as a file, asserts. The graph is the merge of all sources' claims."""

    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()

    @property
    def elements(self) -> tuple[Element, ...]:
        return (*self.nodes, *self.edges)


@frozen
class Snapshot:
    """A whole graph, nodes and edges each sorted by id."""

    revision: int
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
