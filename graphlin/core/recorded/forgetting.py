"""Works out what else must change when recorded facts are deleted."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from graphlin.core.graph.reader import GraphReader
from graphlin.core.recorded.listing import title_of
from graphlin.model.errors import UserError
from graphlin.model.recorded import Entity, Fact, Perspective, Relationship


def forgetting(facts: Mapping[str, Fact], graph: GraphReader, names: Sequence[str]) -> dict[str, Fact | None]:
    """The facts to update, by id, with None for each to delete. A flow that loses a step stays, and becomes stale."""
    titled: dict[str, list[str]] = {}
    for id, fact in facts.items():
        titled.setdefault(title_of(fact, graph), []).append(id)
    gone = {name if name in facts else _by_title(name, titled.get(name, [])) for name in names}
    changes: dict[str, Fact | None] = dict.fromkeys(sorted(gone))
    for id in facts.keys() - gone:
        match fact := facts[id]:
            case Relationship() if gone & {fact.source, fact.target}:
                changes[id] = None
            case Entity() | Perspective() if gone.intersection(fact.members) and not gone.issuperset(fact.members):
                changes[id] = evolve(fact, members=tuple(each for each in fact.members if each not in gone))
    return changes


def _by_title(name: str, ids: Sequence[str]) -> str:
    if len(ids) == 1:
        return ids[0]
    remedy = f"give one id of {', '.join(ids)}" if ids else "what the parser found cannot be forgotten"
    raise UserError(f"Nothing was forgotten: {len(ids) or 'no'} recorded facts are called {name[:200]!r}; {remedy}")
