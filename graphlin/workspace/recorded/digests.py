"""Gives the project's files as a hash for each line, by which the anchors of recorded facts are found."""

from collections.abc import Mapping
from contextlib import suppress

from graphlin.core.pipeline.extraction import Interest, interest
from graphlin.core.recorded.anchors import LineHashes
from graphlin.core.snippets import digest_lines
from graphlin.model.artifact import ReadOutcome
from graphlin.workspace.sources.parsed import stored_facts
from graphlin.workspace.view import WorkspaceView
from graphlin.worktree.files import FileReader, Missing, NeverRead, Unavailable

DigestCache = dict[str, tuple[object, LineHashes | None]]
"""For each path, a version of the file and its line hashes at that version."""


def is_unscanned(path: str) -> bool:
    """Whether scans skip this file, such as a README or a template, so that no commit tells of its changes."""
    return interest(path) is not Interest.CONTENT


class FileDigests:
    """Reads the line hashes of files as they are now, through a cache that outlives it."""

    def __init__(self, view: WorkspaceView, cache: DigestCache) -> None:
        self._view = view
        self._cache = cache
        self._all: dict[str, LineHashes] | None = None

    def text(self, path: str) -> bytes | None:
        return self._view.text(path)

    def sheet(self, path: str) -> LineHashes | None:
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
                    if is_unscanned(path):
                        continue
                    is_stored = artifact.generation <= state.summary.generation
                    if is_stored and artifact.outcome is not ReadOutcome.UNAVAILABLE:
                        self._recall(path, artifact.generation)
                if sheet := self.sheet(path):
                    self._all[path] = sheet
        return self._all

    def exists(self, path: str) -> bool:
        known = self._view.artifacts
        return path in known or any(each.startswith(f"{path}/") for each in known) or self.sheet(path) is not None

    def _recall(self, path: str, generation: int) -> None:
        if (encoded := self._view.store.facts_of(path)) and (digests := stored_facts(encoded).digests):
            self._cache[path] = generation, LineHashes(digests)

    def _version(self, path: str) -> object:
        if (generation := self._view.state.generation(path)) and (
            self._cache.get(path, (None,))[0] == generation or not is_unscanned(path)
        ):
            return generation
        with suppress(Missing, Unavailable, NeverRead):
            return FileReader(self._view.project.root).stamp(path)
        return None
