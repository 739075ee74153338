"""An immutable record of a project's current revision, privacy switches and file versions, for any thread to read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Self, TypeVar

from attrs import evolve, frozen

from graphlin.core.answers.status import MapSummary
from graphlin.model.artifact import Artifact, ReadOutcome
from graphlin.model.coverage import Coverage, FileGaps
from graphlin.model.policy import Policy
from graphlin.store.store import GraphStore, StoreSummary

T = TypeVar("T")

_Tally = Counter[tuple[str, str]]
"""Counts by a field of `Coverage` and, where that field has them, a reason."""


@frozen
class WorkspaceState:
    """The revision, the privacy switches, and each file's version and gaps. A commit replaces it whole."""

    revision: int
    policy: Policy
    summary: StoreSummary
    artifacts: Mapping[str, Artifact]
    gaps: Mapping[str, FileGaps]
    _tally: _Tally

    @classmethod
    def load(cls, store: GraphStore, policy: Policy) -> Self:
        artifacts, gaps = store.artifacts(), store.gaps()
        tally = _count(artifacts.values(), gaps.values())
        return cls(store.journal.latest(), policy, store.summary(), artifacts, gaps, tally)

    def with_files(self, artifacts: Mapping[str, Artifact | None], gaps: Mapping[str, FileGaps | None]) -> Self:
        before = _count(map(self.artifacts.get, artifacts), map(self.gaps.get, gaps))
        tally = self._tally - before + _count(artifacts.values(), gaps.values())
        return evolve(self, artifacts=_updated(self.artifacts, artifacts), gaps=_updated(self.gaps, gaps), tally=tally)

    def generation(self, path: str) -> int:
        """Give the number that rises with each change of a file, or 0 for a file that is not known."""
        artifact = self.artifacts.get(path)
        return artifact.generation if artifact else 0

    def map_summary(self) -> MapSummary:
        return MapSummary(
            self.revision,
            self.summary.nodes,
            self.summary.edges,
            self.coverage,
            self.policy,
            entry_points=self.summary.entry_points,
        )

    @property
    def coverage(self) -> Coverage:
        counts = sorted(self._tally.items())
        return Coverage(
            files=len(self.artifacts),
            skipped={reason: count for (field, reason), count in counts if field == "skipped"},
            unparsed={reason: count for (field, reason), count in counts if field == "unparsed"},
            damaged=self._tally["damaged", ""],
            unavailable=self._tally["unavailable", ""],
            unresolved_imports=self._tally["unresolved_imports", ""],
            unresolved_calls=self._tally["unresolved_calls", ""],
            limited={reason: count for (field, reason), count in counts if field == "limited"},
        )


def _count(artifacts: Iterable[Artifact | None], gaps: Iterable[FileGaps | None]) -> _Tally:
    tally = _Tally()
    tally["unavailable", ""] = sum(each.outcome is ReadOutcome.UNAVAILABLE for each in filter(None, artifacts))
    for found in filter(None, gaps):
        if found.skipped:
            tally["skipped", found.skipped] += 1
        if found.unparsed:
            tally["unparsed", found.unparsed] += 1
        for limit in found.limits:
            tally["limited", limit] += 1
        tally["damaged", ""] += bool(found.damaged_lines)
        tally["unresolved_imports", ""] += len(found.unresolved_imports)
        tally["unresolved_calls", ""] += sum(found.unresolved_calls.values())
    return tally


def _updated(known: Mapping[str, T], changes: Mapping[str, T | None]) -> Mapping[str, T]:
    updated = dict(known)
    for path, value in changes.items():
        if value is None:
            updated.pop(path, None)
        else:
            updated[path] = value
    return updated
