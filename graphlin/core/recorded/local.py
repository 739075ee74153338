"""Adapts the facts that a repository's worktrees share to one worktree, where code may lie elsewhere or be absent.

What is stored is never rewritten to suit one branch, so a fact holds wherever it held before.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from attrs import evolve

from graphlin.core.graph.reader import GraphReader
from graphlin.core.recorded.moves import MovedIds, path_of
from graphlin.model.graph import is_recorded
from graphlin.model.ids import NodeId
from graphlin.model.recorded import (
    Anchor,
    Description,
    Entity,
    Fact,
    Flow,
    Perspective,
    Relationship,
    anchors_of,
    with_anchors,
)

FactChanges = dict[str, Fact | None]
"""What to store under each key, with None to delete."""

_MAX_OTHER_PLACES = 20


class LocalFacts:
    """The stored facts as one worktree sees them. They are stored by key, and shown by an id that follows moves."""

    def __init__(self, stored: Mapping[str, Fact], ids: MovedIds, graph: GraphReader) -> None:
        self.stored = stored
        self._ids, self._graph = ids, graph
        self.adapted = {key: self._adapt(fact) for key, fact in stored.items()}
        self.keys: dict[str, list[str]] = {}
        """The keys of the facts that have each id here, oldest first. Moves can bring two facts to one id."""
        for key in sorted(stored, key=lambda key: _time(stored[key])):
            self.keys.setdefault(self.adapted[key].id, []).append(key)
        latest = {id: self.adapted[keys[-1]] for id, keys in self.keys.items()}
        notes = [fact for fact in latest.values() if isinstance(fact, Description) and fact.replaces]
        replaced = {node for note in notes if self._has(note.node) for node in note.replaces if not self._has(node)}
        self.shown = {
            id: fact for id, fact in latest.items() if not (isinstance(fact, Description) and fact.node in replaced)
        }

    def recording(self, facts: Iterable[Fact]) -> tuple[FactChanges, list[str]]:
        """Works out what to store for new facts, and gives the ids of those that replace an earlier one."""
        orphans: defaultdict[object, list[str]] = defaultdict(list)
        for fact in self.shown.values():
            if isinstance(fact, Description) and not self._has(fact.node):
                for mark in _marks(fact):
                    orphans[mark].append(fact.node)
        changes: FactChanges = {}
        replacing = []
        for fact in facts:
            old, keys = self.shown.get(fact.id), self.keys.get(fact.id, [])
            # The same words again confirm a fact here, and must not make it stale on other branches.
            if old and _words(old) == _words(fact):
                fact = rested_on(old, fact)
            alike = []
            if isinstance(fact, Description) and self._has(fact.node):
                alike = [orphans[mark][0] for mark in _marks(fact) if len(orphans[mark]) == 1]
                inherited = old.replaces if isinstance(old, Description) else ()
                fact = evolve(fact, replaces=tuple(dict.fromkeys((*alike, *inherited)))[:_MAX_OTHER_PLACES])
            key = fact.id
            while key in self.stored and key not in keys:
                key += "+"
            changes |= {**dict.fromkeys(keys), key: fact}
            replacing += [fact.id] if old or alike else []
        return changes, sorted(replacing)

    def forgetting(self, ids: Collection[str]) -> FactChanges:
        """Works out what deleting facts changes: an entity takes its relationships along, and leaves its groups."""
        gone = set(ids)
        changes: FactChanges = {key: None for id in sorted(gone) for key in self.keys[id]}
        for key in sorted(self.stored.keys() - changes.keys()):
            match fact := self.stored[key]:
                case Relationship() if gone & {fact.source, fact.target}:
                    changes[key] = None
                case Entity() | Perspective() if gone.intersection(fact.members) and not gone.issuperset(fact.members):
                    changes[key] = evolve(fact, members=tuple(each for each in fact.members if each not in gone))
        return changes

    def node_of(self, fact: Fact, id: str) -> NodeId:
        """The id here of a node that a stored fact names."""
        return self._ids.now(id, _time(fact))

    def _adapt(self, stored: Fact) -> Fact:
        fact = with_anchors(stored, lambda anchor, _: self._anchor(anchor, _time(stored)))
        match fact:
            case Relationship():
                return evolve(fact, source=self.node_of(fact, fact.source), target=self.node_of(fact, fact.target))
            case Description():
                replaces = tuple(self.node_of(fact, id) for id in fact.replaces)
                return evolve(fact, node=self.node_of(fact, fact.node), replaces=replaces)
            case Flow():
                return evolve(fact, steps=tuple(evolve(s, node=self.node_of(fact, s.node)) for s in fact.steps))
        ids = {id: self.node_of(fact, id) for id in fact.members}
        members = [now for id, now in ids.items() if id not in fact.optional_members or self._has(now)]
        fact = evolve(fact, members=tuple(dict.fromkeys(members or ids.values())))
        # A group with no lines of its own rests on its members' files, wherever they are now.
        nodes = (self._graph.node(id) for id in members if not is_recorded(id))
        path = next((item.path for node in nodes if node for item in node.evidence), None)
        return with_anchors(fact, lambda at, _: at if at.hash or not path else or_else(at, Anchor(path)))

    def _anchor(self, anchor: Anchor, named_at: float) -> Anchor:
        places = anchor.places
        moved = [evolve(at, path=path) for at in places if (path := self._ids.path_now(at.path, named_at)) != at.path]
        return or_else(*moved, *places) if moved else anchor

    def _has(self, id: str) -> bool:
        return self._graph.node(NodeId(id)) is not None


def or_else(*anchors: Anchor) -> Anchor:
    """Makes one anchor that holds where any of these does. The first is the one to show when none does."""
    first, *others = dict.fromkeys(place for anchor in anchors for place in anchor.places)
    return evolve(first, alternatives=tuple(others)) if others else first


def renewed(old: Anchor, new: Anchor) -> Anchor:
    """Puts a new anchor in the place of an old one, whose lines still count on the branches that have them."""
    others = (place for place in old.places if (place.path, place.hash) != (new.path, new.hash))
    return or_else(new, *list(others)[:_MAX_OTHER_PLACES])


def rested_on(old: Fact, new: Fact) -> Fact:
    earlier = dict(zip(anchors_of(new), anchors_of(old), strict=False))
    return with_anchors(new, lambda at, _: renewed(earlier[at], at) if at.hash and at in earlier else at)


def _words(fact: Fact) -> object:
    """What a fact says, without who said it, when, and on which lines."""
    steps = [(step.node, step.label) for step in fact.steps] if isinstance(fact, Flow) else ()
    return fact.description, steps


def _marks(note: Description) -> tuple[object, ...]:
    """What a description shares with its replacement after its node was renamed, or moved and rewritten."""
    kind, _, key = note.node.partition(":")
    name = key.removeprefix(path_of(note.node)) or key.rpartition("/")[2]
    return note.description, (kind, name)


def _time(fact: Fact) -> float:
    return fact.recorded_at.timestamp() if fact.recorded_at else 0
