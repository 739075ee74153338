"""Nodes, edges and the evidence behind them."""

from collections.abc import Mapping
from enum import StrEnum

from attrs import field, frozen

from graphlin.model.ids import EdgeId, NodeId

GRAPH_FORMAT = 1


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
    PACKAGE = "package"
    ROUTE = "route"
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
"""Notes and flows bring the others."""


class Basis(StrEnum):
    """In order of precedence: where claims disagree, the earlier basis is believed."""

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
    """Lines count from 1, both ends included. Folders and unread files cite a path alone."""

    path: str
    start_line: int | None = None
    end_line: int | None = None
    hash: str | None = None
    basis: Basis = Basis.PARSED


@frozen
class Node:
    id: NodeId
    kind: Kind
    name: str
    parent: NodeId | None
    """Physical containment alone: folder, module, definition; a table or topic lies in its store."""
    path: str | None
    evidence: tuple[Evidence, ...]
    validity: Validity = Validity.CURRENT
    classification: Classification = Classification.ACCEPTED
    member_of: tuple[NodeId, ...] = ()
    """The services or clients that run a module or serve a route. Definitions share their module's."""
    details: Mapping[str, str] = field(factory=dict)
    """Short facts for display and filters, such as `language`, `technology`, or `role` (`test`)."""


@frozen
class Edge:
    """Points from the code that acts to what it acts on."""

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
    """Whether the id is that of a node which only an agent or a person can record."""
    return id.partition(":")[0] in RECORDED_KINDS


def is_doubtful(element: Element) -> bool:
    return element.validity is Validity.STALE or element.classification is Classification.TENTATIVE


def author_of(element: Element) -> Basis | None:
    """Whose word it rests on, if it is a recorded fact that nothing else supports."""
    bases = {item.basis for item in element.evidence}
    if bases and bases <= {Basis.PERSON, Basis.AGENT}:
        return Basis.PERSON if Basis.PERSON in bases else Basis.AGENT
    return None


@frozen
class Claims:
    """All that one source asserts. The graph is the merge of every source's claims."""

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
