"""Lists recorded facts for people, with why any is stale, and finds those that a person names."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from graphlin.core.graph.reader import GraphReader
from graphlin.core.recorded.claims import LOOK_AGAIN
from graphlin.core.recorded.local import LocalFacts
from graphlin.model.errors import UserError
from graphlin.model.graph import Basis, Evidence, Kind
from graphlin.model.ids import EdgeId, NodeId
from graphlin.model.recorded import (
    Confidence,
    Description,
    Fact,
    Flow,
    Relationship,
    references_of,
)

_MAX_NAMED = 3


@frozen
class ListedStep:
    node: str
    name: str
    label: str
    is_gone: bool


@frozen
class ListedFact:
    id: str
    kind: str
    """The kind of the fact's node, or `relationship`."""
    title: str
    description: str
    confidence: Confidence
    provenance: str
    recorded_by: str
    stale: str | None
    evidence: Sequence[Evidence]
    about: Sequence[str]
    """The ids of the nodes that the fact mentions."""
    steps: Sequence[ListedStep]


@frozen
class RecordedBatch:
    """The reply to recording several facts at once: those now on the map, and what was corrected or left out."""

    facts: Sequence[ListedFact]
    replaced: Sequence[str]
    """The ids of those that took the place of an earlier fact."""
    notes: Sequence[str]


def list_facts(facts: Iterable[Fact], graph: GraphReader) -> list[ListedFact]:
    return sorted((_listed(fact, graph) for fact in facts), key=lambda each: (each.kind, each.title, each.id))


def title_of(fact: Fact, graph: GraphReader) -> str:
    match fact:
        case Relationship():
            return f"{_name(fact.source, graph)} {fact.relation.replace('_', ' ')} {_name(fact.target, graph)}"
        case Description():
            return _name(fact.node, graph)
    return fact.name


def _listed(fact: Fact, graph: GraphReader) -> ListedFact:
    element = graph.node(NodeId(fact.id)) or graph.edge(EdgeId(fact.id))
    about = list(dict.fromkeys(references_of(fact)))
    gone = [id for id in about if not graph.node(NodeId(id))]
    stale = element.details.get(LOOK_AGAIN) if element else None
    if gone:
        more = f" and {len(gone) - _MAX_NAMED} more" if len(gone) > _MAX_NAMED else ""
        stale = f"no longer on the map: {', '.join(gone[:_MAX_NAMED])}{more}"
    steps = fact.steps if isinstance(fact, Flow) else ()
    return ListedFact(
        fact.id,
        "relationship" if isinstance(fact, Relationship) else fact.id.partition(":")[0],
        title_of(fact, graph),
        fact.description,
        fact.confidence,
        fact.provenance,
        fact.recorded_by,
        stale,
        [item for item in element.evidence if item.basis is Basis(fact.provenance)] if element else (),
        about,
        [ListedStep(step.node, _name(step.node, graph), step.label, step.node in gone) for step in steps],
    )


def _name(id: str, graph: GraphReader) -> str:
    if node := graph.node(NodeId(id)):
        return (node.kind in (Kind.MODULE, Kind.FOLDER) and node.path) or node.name
    return id.partition(":")[2].rpartition("#")[2]


def ids_named(facts: LocalFacts, graph: GraphReader, names: Sequence[str]) -> list[str]:
    """Gives the ids of the facts that have these ids or titles here, or had these ids when they were recorded."""
    known: dict[str, list[str]] = {}
    for id, fact in facts.shown.items():
        for name in {title_of(fact, graph), *(facts.stored[key].id for key in facts.keys[id])}:
            known.setdefault(name, []).append(id)
    return list(dict.fromkeys(name if name in facts.shown else _only(name, known.get(name, [])) for name in names))


def _only(name: str, ids: Sequence[str]) -> str:
    if len(ids) == 1:
        return ids[0]
    remedy = f"give one id of {', '.join(ids)}" if ids else "`graphlin facts` lists them, and parsed code is not one"
    raise UserError(f"{len(ids) or 'no'} recorded facts are called {name[:200]!r}; {remedy}")
