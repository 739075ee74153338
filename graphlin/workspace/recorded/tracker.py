"""Follows the anchors of recorded facts, the lines that support them, as files are edited."""

from collections.abc import Collection, Iterable, Mapping

from graphlin.core.recorded.anchors import follow, may_hold
from graphlin.core.recorded.claims import claims_of
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId
from graphlin.model.recorded import Anchor, Fact, anchors_of
from graphlin.workspace.recorded.digests import DigestCache, FileDigests
from graphlin.worktree.listing import ancestors


def place(anchor: Anchor, files: FileDigests) -> Anchor | None:
    if anchor.hash is None:
        return anchor if files.exists(anchor.path) else None
    return follow(anchor, files.sheet(anchor.path), files.line_hashes)


class AnchorTracker:
    """Remembers where each anchor is now. That follows from the stored anchor and the files alone."""

    def __init__(self) -> None:
        self.cache: DigestCache = {}
        self._facts: Mapping[str, Fact] = {}
        self._places: dict[Anchor, Anchor | None] = {}

    @property
    def is_empty(self) -> bool:
        return not self._facts

    def reset(self, facts: Mapping[str, Fact], files: FileDigests) -> dict[SourceId, Claims]:
        """Start again with these facts. Give all their claims, and empty ones for facts that have gone."""
        gone = {_source(id): Claims() for id in self._facts.keys() - facts.keys()}
        anchors = {anchor for fact in facts.values() for anchor in anchors_of(fact)}
        self._facts, self._places = facts, {anchor: place(anchor, files) for anchor in anchors}
        return gone | self._claims(facts.values())

    def advance(self, changed: Collection[str], files: FileDigests) -> dict[SourceId, Claims]:
        """Follow the anchors through a change to these files, and give the claims of the facts that moved."""
        touched = {each for path in changed for each in (path, *ancestors(path))}
        away = [anchor for anchor, now in self._places.items() if now is None or now.path != anchor.path]
        fresh = list(filter(None, map(files.sheet, changed))) if away else []
        suspects = {anchor for anchor, now in self._places.items() if {anchor.path, now and now.path} & touched}
        suspects.update(anchor for anchor in away if any(may_hold(sheet, anchor) for sheet in fresh))
        moved = {anchor: now for anchor in suspects if (now := place(anchor, files)) != self._places[anchor]}
        if not moved:
            return {}
        self._places |= moved
        return self._claims(fact for fact in self._facts.values() if not moved.keys().isdisjoint(anchors_of(fact)))

    def _claims(self, facts: Iterable[Fact]) -> dict[SourceId, Claims]:
        return {_source(fact.id): claims_of(fact, self._places) for fact in facts}


def _source(id: str) -> SourceId:
    return SourceId(f"recorded:{id}")
