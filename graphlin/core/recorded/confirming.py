"""Ties a stale fact to the lines that stand today where its own stood, once a person says that it still holds."""

from collections.abc import Callable

from attrs import evolve, frozen

from graphlin.core.graph.reader import GraphReader
from graphlin.core.recorded.anchors import make_anchor, rewritten_span
from graphlin.core.recorded.claims import place_text
from graphlin.core.recorded.local import LocalFacts, renewed
from graphlin.core.recorded.validation import ProjectTexts, anchor_on
from graphlin.model.errors import UserError
from graphlin.model.graph import Evidence
from graphlin.model.ids import NodeId
from graphlin.model.recorded import Anchor, Entity, Fact, Perspective, anchors_of, references_of, with_anchors


@frozen
class ConfirmedFact:
    """A confirmed fact as it is to be stored, with the lines that it gains and the members that it does without."""

    fact: Fact
    anchors: list[Anchor]
    absent_members: list[str]


def confirmed(
    facts: LocalFacts, key: str, graph: GraphReader, texts: ProjectTexts, holds: Callable[[Anchor], bool]
) -> ConfirmedFact:
    """Renews each anchor of a stored fact that no longer `holds`. Refuses a fact that has nothing left to rest on."""
    stored, local = facts.stored[key], facts.adapted[key]
    nodes = {id: graph.node(NodeId(id)) for id in references_of(local)}
    absent = [id for id, node in nodes.items() if node is None]
    if absent:
        if not isinstance(stored, Entity | Perspective) or len(absent) == len(nodes):
            raise UserError(f"{absent[0]} is no longer on the map")
        optional = (id for id in stored.members if id in stored.optional_members or facts.node_of(stored, id) in absent)
        stored = evolve(stored, optional_members=tuple(optional))
    here = dict(zip(anchors_of(stored), anchors_of(local), strict=True))
    gained: list[Anchor] = []

    def renew(anchor: Anchor, about: str | None) -> Anchor:
        if holds(here[anchor]):
            return anchor
        if anchor.hash:
            subject = graph.node(facts.node_of(stored, about)) if about else None
            new = _lines_today(here[anchor], subject.evidence[0] if subject else None, texts)
        else:
            files = (Anchor(item.path) for node in nodes.values() if node for item in node.evidence)
            new = next(filter(holds, files), None)
        if new is None:
            raise UserError(f"nothing is left of what stood at {place_text(here[anchor])}")
        gained.append(new)
        return renewed(anchor, new)

    return ConfirmedFact(with_anchors(stored, renew), list(dict.fromkeys(gained)), absent)


def _lines_today(anchor: Anchor, subject: Evidence | None, texts: ProjectTexts) -> Anchor | None:
    """`subject` cites the node that the anchor is about, whose lines it takes unless its author quoted others."""
    readable = [(place, hashes) for place in anchor.places if (hashes := texts.hashes_of(place.path))]
    if subject and not anchor.around and (not readable or any(at.path == subject.path for at, _ in readable)):
        return anchor_on(Anchor(subject.path, subject.start_line, subject.end_line), texts)
    spans = ((place.path, hashes, rewritten_span(place, hashes)) for place, hashes in readable)
    return next((make_anchor(path, hashes, span, texts.line_hashes()) for path, hashes, span in spans if span), None)
