"""Tries changes to files on a copy of the map, to see the graph of a git commit or of a proposed edit."""

from collections.abc import Mapping

from graphlin.core.facts.parsed import ParsedFile
from graphlin.core.graph.claim_index import NO_CLAIMS, PackedClaims
from graphlin.core.graph.damage import has_same_damage
from graphlin.core.graph.reconciler import Reconciler
from graphlin.core.pipeline.linker import SOURCE_PREFIXES, Linker
from graphlin.core.pipeline.linking import LinkedFile
from graphlin.core.system.packs.rules import RuleSet
from graphlin.model.artifact import ReadOutcome
from graphlin.model.coverage import FileGaps
from graphlin.model.ids import SourceId
from graphlin.model.patch import Patch

Outcomes = Mapping[str, ReadOutcome | None]


class MapTrial:
    """A copy of the map with the parser's claims alone, as a clean scan gives them. A change costs its own size."""

    def __init__(self, linker: Linker, reconciler: Reconciler) -> None:
        """Take over copies of the live map's linker and reconciler."""
        self._linker, self._reconciler = linker, reconciler
        self.graph = reconciler.graph
        self.files = dict(linker.files.parsed)
        """The worktree's files, whatever is tried."""
        others = {source: NO_CLAIMS for source in reconciler.claims if not source.startswith(SOURCE_PREFIXES)}
        self._apply(others, dict.fromkeys(reconciler.damaged_files, ReadOutcome.PRESENT))
        self._earlier_claims: dict[SourceId, PackedClaims] = {}
        self.gaps: Mapping[str, FileGaps | None] = {}
        """Those of the files that the last change linked."""

    def change(
        self, files: Mapping[str, ParsedFile | None], outcomes: Outcomes, rules: RuleSet | None = None
    ) -> list[LinkedFile]:
        """Change files or rule packs, and give the link results that are worth caching."""
        linked = self._linker.update(files, rules)
        self._earlier_claims = {source: self._reconciler.claims.get(source, NO_CLAIMS) for source in linked.claims}
        self._apply(linked.claims, outcomes)
        self.gaps = linked.gaps
        return linked.fresh

    def undo(self, outcomes: Outcomes) -> list[str]:
        """Take the last change back as if it were an edit, which ends the trial. Give the paths that it changed."""
        tried = self._linker.files.parsed
        paths = [path for path in sorted({*tried, *self.files}) if tried.get(path) is not self.files.get(path)]
        self._apply(self._earlier_claims, {path: outcomes.get(path) for path in paths})
        return paths

    def _apply(self, claims: Mapping[SourceId, PackedClaims], outcomes: Outcomes) -> None:
        tried = self._linker.files.parsed
        partial = (
            path for path in outcomes if outcomes[path] is ReadOutcome.PARTIAL and path in tried and path in self.files
        )
        old_damage = [path for path in partial if has_same_damage(tried[path].outline(), self.files[path].outline())]
        if operations := self._reconciler.update(claims, outcomes, old_damage):
            self.graph.apply(Patch(self.graph.revision, operations))
