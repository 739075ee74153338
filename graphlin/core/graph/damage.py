"""Keeps nodes and edges on the map, marked stale, while their file has a syntax error or cannot be read.

Such a leftover names the damaged file in its `details`, so it survives a restart with the stored graph alone.
"""

from collections.abc import Collection, Iterable, Mapping

from attrs import evolve

from graphlin.core.facts.file import FileFacts
from graphlin.core.snippets import snippet_hash
from graphlin.model.artifact import ReadOutcome
from graphlin.model.graph import Basis, Element, Evidence, Validity

STALE_CAUSE = "stale_cause"


class DamageTracker:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.unavailable: set[str] = set()
        self._newly_damaged: set[str] = set()
        self._missing: set[str] = set()
        self._sole_change: str | None = None

    def note(self, outcomes: Mapping[str, ReadOutcome | None], old_damage: Collection[str]) -> None:
        """Updates which files are broken or unreadable. `old_damage` names those whose syntax errors are not new."""
        damaged = [path for path, outcome in outcomes.items() if outcome and outcome is not ReadOutcome.PRESENT]
        self.files = self.files.difference(outcomes).union(damaged)
        unreadable = [path for path in damaged if outcomes[path] is ReadOutcome.UNAVAILABLE]
        self.unavailable = self.unavailable.difference(outcomes).union(unreadable)
        self._missing = {path for path, outcome in outcomes.items() if outcome is None}
        fresh = [path for path in damaged if path not in old_damage]
        self._newly_damaged = self._newly_damaged.difference(outcomes).union(fresh)
        self._sole_change = min(fresh) if fresh and len(damaged) == len(outcomes) else None

    def leftover(self, lost: Element, ends: Iterable[Element | None]) -> Element | None:
        """A stale copy of a node or edge that vanished because a file broke, or None if no broken file is to blame.

        The cause is a newly damaged file that it cites, or one that left one of its ends stale, or else one that was
        all that changed: a broken barrel or compose file costs other files their edges.
        """
        evidence = tuple(item for item in lost.evidence if is_read(item) and item.path not in self._missing)
        suspects = [
            *(item.path for item in evidence if item.path in self._newly_damaged),
            *(end.details.get(STALE_CAUSE) for end in ends if end),
            lost.details.get(STALE_CAUSE, self._sole_change),
        ]
        cause = next((path for path in suspects if path in self.files), None)
        return _stale(evolve(lost, evidence=evidence), cause) if evidence and cause else None

    def mark_unreadable(self, element: Element) -> Element:
        """Marks the element stale if none of the files that it cites can be read."""
        paths = [item.path for item in element.evidence]
        return _stale(element, paths[0]) if paths and self.unavailable.issuperset(paths) else element


def has_same_damage(old: FileFacts, new: FileFacts) -> bool:
    """Whether a file's syntax errors are the same before and after an edit, so the edit did not cause them."""
    was, now = ([snippet_hash(facts.digests, line, line) for line in facts.damaged_lines] for facts in (old, new))
    return bool(now) and was == now


def is_read(evidence: Evidence) -> bool:
    """Whether the evidence comes from parsing source or configuration, and not from a person, an agent or Jev."""
    return evidence.basis is Basis.PARSED or evidence.basis is Basis.CONFIGURED


def _stale(element: Element, cause: str) -> Element:
    return evolve(element, validity=Validity.STALE, details={**element.details, STALE_CAUSE: cause})
