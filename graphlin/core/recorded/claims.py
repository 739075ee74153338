"""Turns a recorded fact into claims: a node or an edge of its own, and edges to the nodes that it names."""

from collections.abc import Iterator, Mapping

from graphlin.core.graph.schema import MAX_ITEMS
from graphlin.core.graph.sentences import abridged
from graphlin.model.graph import Basis, Claims, Classification, Edge, Evidence, Kind, Node, Relation, Validity
from graphlin.model.ids import NodeId, edge_id
from graphlin.model.recorded import Anchor, Description, Fact, Flow, Relationship, anchors_of, references_of

LOOK_AGAIN = "look_again"
"""The key in `details` that says why a fact is stale."""

Places = Mapping[Anchor, Anchor | None]
"""Where each anchor stands now; None for one that no longer holds."""

_MAX_LINK_EVIDENCE = 3
_BEFORE_LABEL = "  — "


def claims_of(fact: Fact, places: Places) -> Claims:
    anchors = anchors_of(fact)
    lost = [anchor for anchor in anchors if places[anchor] is None]
    validity = Validity.STALE if lost else Validity.CURRENT
    classification = Classification.TENTATIVE if fact.is_guess else Classification.ACCEPTED

    def cite(cited: tuple[Anchor, ...]) -> tuple[Evidence, ...]:
        return tuple(dict.fromkeys(evidence_of(places[anchor] or anchor, fact) for anchor in cited))[:MAX_ITEMS]

    def edge(source: str, relation: Relation, target: str, cited: tuple[Anchor, ...], details: dict[str, str]) -> Edge:
        ends = NodeId(source), NodeId(target)
        id = edge_id(ends[0], relation, ends[1])
        return Edge(id, *ends, relation, cite(cited), validity, classification, details=details)

    details = {key: value for key, value in _details(fact, lost) if value}
    if isinstance(fact, Relationship):
        return Claims(edges=(edge(fact.source, fact.relation, fact.target, anchors, details),))
    evidence = cite(anchors)
    kind = Kind(fact.id.partition(":")[0])
    name = fact.name if not isinstance(fact, Description) else abridged(fact.description)
    path = evidence[0].path if evidence[0].start_line else None
    node = Node(NodeId(fact.id), kind, name, None, path, evidence, validity, classification, details=details)
    if isinstance(fact, Flow):
        links = (edge(fact.id, Relation.VISITS, step.node, step.anchors or anchors[:1], {}) for step in fact.steps)
    else:
        relation = Relation.DESCRIBES if kind is Kind.NOTE else Relation.CONTAINS
        in_full = {"description": fact.description} if kind is Kind.NOTE and name.endswith("…") else {}
        links = (edge(fact.id, relation, id, anchors[:_MAX_LINK_EVIDENCE], in_full) for id in references_of(fact))
    return Claims((node,), tuple(links))


def evidence_of(anchor: Anchor, fact: Fact) -> Evidence:
    return Evidence(anchor.path, anchor.start_line, anchor.end_line, anchor.hash, Basis(fact.provenance))


def steps_of(flow: Node) -> list[NodeId]:
    """The nodes that a flow (a recorded path through the system) visits, in order, read from the flow's own node."""
    steps = (text for key, text in sorted(flow.details.items()) if key.startswith("step "))
    return [NodeId(text.partition(_BEFORE_LABEL)[0]) for text in steps]


def place_text(anchor: Anchor) -> str:
    end = f"-{anchor.end_line}" if anchor.end_line and anchor.end_line != anchor.start_line else ""
    return f"{anchor.path}:{anchor.start_line}{end}" if anchor.start_line else anchor.path


def _details(fact: Fact, lost: list[Anchor]) -> Iterator[tuple[str, str]]:
    yield "description", fact.description
    yield "confidence", fact.confidence.value
    yield "recorded_by", fact.recorded_by
    yield "recorded_at", fact.recorded_at.isoformat(timespec="seconds") if fact.recorded_at else ""
    if lost:
        more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        yield LOOK_AGAIN, f"what stood at {place_text(lost[0])}{more} has changed or gone"
    if isinstance(fact, Flow):
        width = len(str(len(fact.steps)))
        for number, step in enumerate(fact.steps, 1):
            yield f"step {number:0{width}}", _BEFORE_LABEL.join(filter(None, (step.node, step.label)))
