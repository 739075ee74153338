"""The parser as a source of claims: it links the changed files, going on from the results that the cache holds."""

from contextlib import suppress
from typing import TYPE_CHECKING

from graphlin.model.errors import UserError
from graphlin.workspace.cache import ScanCache
from graphlin.workspace.sources import ChangedFiles, ClaimSource, SourceUpdate
from graphlin.workspace.view import WorkspaceView

if TYPE_CHECKING:
    from graphlin.core.pipeline.linker import Linker

_CHANGES_PER_SAVE = 32
"""Saving the linker's state takes some milliseconds, and one that is a little behind serves nearly as well."""


class ParsedSource(ClaimSource):
    """Keeps a linker in memory. Its first update gives every file's claims, and later ones what an edit affects."""

    linker: "Linker | None" = None
    _cache: ScanCache
    _unsaved = 0

    def update(self, view: WorkspaceView, changed: ChangedFiles) -> SourceUpdate:
        # These take 130 ms to import, and a command that finds no file changed links nothing.
        from graphlin.core.pipeline.linker import Linker
        from graphlin.packs import load_rules
        from graphlin.workspace.pool import parallel_map

        rules, files, outdated = load_rules(changed.packs), changed.facts, set[str]()
        self._cache = view.cache
        if self.linker is None:
            others, outdated = view.parsed(view.artifacts.keys() - files.keys())
            now = {path: file for path, file in (*others.items(), *files.items()) if file}
            self.linker = Linker(self.project.name, rules, parallel_map, view.cache.results)
            view.cache.resume(self.linker, now)
            files = {**dict.fromkeys(self.linker.files), **now}
        linked = self.linker.update(files, rules)
        view.cache.add_results(linked.fresh)
        self._unsaved += linked.replaced
        if self._unsaved > _CHANGES_PER_SAVE:
            self._save()
        return SourceUpdate(linked.claims, linked.gaps, outdated)

    def reset(self) -> None:
        self.linker = None

    def close(self) -> None:
        with suppress(UserError):  # A full disk costs the next process a little time, and nothing else.
            self._save()

    def _save(self) -> None:
        if self.linker and self._unsaved:
            self._cache.save(self.linker)
            self._unsaved = 0
