"""Keeps track of the lines that support each recorded fact as files are edited, by the hashes of those lines."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from graphlin.core.pipeline.extraction import Interest, interest
from graphlin.core.recorded.anchors import LineHashes, follow, make_anchor, may_hold
from graphlin.core.recorded.claims import claims_of
from graphlin.core.snippets import digest_lines
from graphlin.model.artifact import ReadOutcome
from graphlin.model.graph import Claims
from graphlin.model.ids import SourceId
from graphlin.model.recorded import Anchor, Fact, anchors_of
from graphlin.workspace.observation import declared_of
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable
from graphlin.worktree.listing import ancestors

DigestCache = dict[str, tuple[object, LineHashes | None]]
"""For each path, a version of the file and its line hashes at that version."""


def is_unscanned(view: WorkspaceView, path: str) -> bool:
    """Whether scans never read this file, such as a README, so that edits to it must be looked for separately."""
    return interest(path, declared_of(view.artifacts.get(path))) is not Interest.CONTENT


class FileDigests:
    """Gives the hash of each line of the project's files, for finding anchors. The caller keeps the cache."""

    def __init__(self, view: WorkspaceView, cache: DigestCache) -> None:
        self._view = view
        self._cache = cache
        self._all: dict[str, LineHashes] | None = None
        self._masked = lru_cache(None)(self._read_masked)

    def text(self, path: str) -> bytes | None:
        return self._view.text(path)

    def hashes_of(self, path: str) -> LineHashes | None:
        version = self._version(path)
        if version is None or self._cache.get(path, (None,))[0] != version:
            text = self.text(path)
            self._cache[path] = version, None if text is None else LineHashes(digest_lines(text))
        return self._cache[path][1]

    def line_hashes(self) -> Mapping[str, LineHashes]:
        """Give the line hashes of every file that scans read, from the store where it has them."""
        if self._all is None:
            state, self._all = self._view.state, {}
            for path, artifact in state.artifacts.items():
                if self._cache.get(path, (None,))[0] != artifact.generation:
                    if is_unscanned(self._view, path):
                        continue
                    is_stored = artifact.generation <= state.summary.generation
                    if is_stored and artifact.outcome is not ReadOutcome.UNAVAILABLE:
                        self._recall(path, artifact.generation)
                if hashes := self.hashes_of(path):
                    self._all[path] = hashes
        return self._all

    def by_patterns(self, anchor: Anchor, *, everywhere: bool = False) -> Anchor | None:
        """Find an anchor whose hashes cover a secret that patterns miss, as 0.1.0 made them, and hash it afresh.

        Without `everywhere`, it is looked for only in files that have its first line, unchanged by the new rules.
        """

        def others() -> dict[str, LineHashes]:
            files = self.line_hashes().items()
            return {path: self._masked(path) or each for path, each in files if everywhere or may_hold(each, anchor)}

        found = follow(anchor, self._masked(anchor.path), others)
        if found and found.start_line and found.end_line and (hashes := self.hashes_of(found.path)):
            return make_anchor(found.path, hashes, (found.start_line, found.end_line), self.line_hashes())
        return None

    def _read_masked(self, path: str) -> LineHashes | None:
        text = self._view.masked_text(path)
        return None if text is None else LineHashes(digest_lines(text))

    def exists(self, path: str) -> bool:
        known = self._view.artifacts
        return path in known or any(each.startswith(f"{path}/") for each in known) or self.hashes_of(path) is not None

    def _recall(self, path: str, generation: int) -> None:
        if (file := self._view.cache.outline(self._view.artifacts[path])) and file.digests:
            self._cache[path] = generation, LineHashes(file.digests)

    def _version(self, path: str) -> object:
        if (generation := self._view.state.generation(path)) and (
            self._cache.get(path, (None,))[0] == generation or not is_unscanned(self._view, path)
        ):
            return generation
        with suppress(Missing, Unavailable, NeverRead):
            return FileReader(self._view.project.root).stamp(path)
        return None


def place(anchor: Anchor, files: FileDigests) -> Anchor | None:
    """Find where an anchor, or else one of its alternatives, holds now."""

    def find(each: Anchor) -> Anchor | None:
        if each.hash is None:
            return each if files.exists(each.path) else None
        return follow(each, files.hashes_of(each.path), files.line_hashes) or files.by_patterns(each)

    return next(filter(None, map(find, anchor.places)), None)


class AnchorTracker:
    """Remembers where the lines of each recorded fact are now, and updates the fact's claims when they move."""

    def __init__(self) -> None:
        self.cache: DigestCache = {}
        self.facts: Mapping[str, Fact] = {}
        self._places: dict[Anchor, Anchor | None] = {}

    def reset(self, facts: Mapping[str, Fact], files: FileDigests) -> dict[SourceId, Claims]:
        """Locate afresh the lines that these recorded facts cite. Give their claims, and empty ones for those gone."""
        gone = {_source(id): Claims() for id in self.facts.keys() - facts.keys()}
        anchors = {anchor for fact in facts.values() for anchor in anchors_of(fact)}
        self.facts, self._places = facts, {anchor: place(anchor, files) for anchor in anchors}
        return gone | self._claims(facts.values())

    def advance(self, changed: Collection[str], files: FileDigests) -> dict[SourceId, Claims]:
        """Follow the anchors through a change to these files, and give the claims of the facts that moved."""
        touched = {each for path in changed for each in (path, *ancestors(path))}
        away = [anchor for anchor, now in self._places.items() if now is None or now.path != anchor.path]
        fresh = list(filter(None, map(files.hashes_of, changed))) if away else []
        suspects = {anchor for anchor, now in self._places.items() if _paths(anchor, now) & touched}
        suspects.update(anchor for anchor in away if any(may_hold(hashes, anchor) for hashes in fresh))
        moved = {anchor: now for anchor in suspects if (now := place(anchor, files)) != self._places[anchor]}
        if not moved:
            return {}
        self._places |= moved
        return self._claims(fact for fact in self.facts.values() if not moved.keys().isdisjoint(anchors_of(fact)))

    def _claims(self, facts: Iterable[Fact]) -> dict[SourceId, Claims]:
        return {_source(fact.id): claims_of(fact, self._places) for fact in facts}


def _paths(anchor: Anchor, now: Anchor | None) -> set[str]:
    return {each.path for each in (*anchor.places, now) if each}


def _source(id: str) -> SourceId:
    return SourceId(f"recorded:{id}")
