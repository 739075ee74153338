"""Which files cannot be read whole, and what stays on the map, stale, because of them.

A leftover names its file in `details`, so the stored graph alone carries it over a restart.
"""

from collections.abc import Collection, Iterable, Mapping

from attrs import evolve

from graphlin.core.facts.file import FileFacts
from graphlin.core.snippets import snippet_hash
from graphlin.model.artifact import ReadOutcome
from graphlin.model.graph import Basis, Element, Evidence, Validity

STALE_CAUSE = "stale_cause"


class Damage:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.unavailable: set[str] = set()
        self._freshly_hurt: set[str] = set()
        self._missing: set[str] = set()
        self._sole_change: str | None = None

    def note(self, outcomes: Mapping[str, ReadOutcome | None], old_damage: Collection[str]) -> None:
        """Takes the files that one update changed."""
        hurt = [path for path, outcome in outcomes.items() if outcome and outcome is not ReadOutcome.PRESENT]
        self.files = self.files.difference(outcomes).union(hurt)
        unreadable = [path for path in hurt if outcomes[path] is ReadOutcome.UNAVAILABLE]
        self.unavailable = self.unavailable.difference(outcomes).union(unreadable)
        self._missing = {path for path, outcome in outcomes.items() if outcome is None}
        fresh = [path for path in hurt if path not in old_damage]
        self._freshly_hurt = self._freshly_hurt.difference(outcomes).union(fresh)
        self._sole_change = min(fresh) if fresh and len(hurt) == len(outcomes) else None

    def leftover(self, lost: Element, ends: Iterable[Element | None]) -> Element | None:
        """What stays of an element that the files no longer give; None if no damage explains the loss.

        The cause is a newly damaged file that it cites, or one that left one of its ends stale, or else one that
        was all that changed: a broken barrel or compose file costs other files their edges.
        """
        evidence = tuple(item for item in lost.evidence if is_read(item) and item.path not in self._missing)
        suspects = [
            *(item.path for item in evidence if item.path in self._freshly_hurt),
            *(end.details.get(STALE_CAUSE) for end in ends if end),
            lost.details.get(STALE_CAUSE, self._sole_change),
        ]
        cause = next((path for path in suspects if path in self.files), None)
        return _stale(evolve(lost, evidence=evidence), cause) if evidence and cause else None

    def judge(self, element: Element) -> Element:
        """Stale if none of the files that it cites can be read."""
        paths = [item.path for item in element.evidence]
        return _stale(element, paths[0]) if paths and self.unavailable.issuperset(paths) else element


def has_same_damage(old: FileFacts, new: FileFacts) -> bool:
    """Whether the lines that do not parse read as they did. Syntax that a grammar lacks may stay for years."""
    was, now = ([snippet_hash(facts.digests, line, line) for line in facts.damaged_lines] for facts in (old, new))
    return bool(now) and was == now


def is_read(evidence: Evidence) -> bool:
    """Whether reading the file gave it. What people, agents and Jev claim is theirs to retract."""
    return evidence.basis is Basis.PARSED or evidence.basis is Basis.CONFIGURED


def _stale(element: Element, cause: str) -> Element:
    return evolve(element, validity=Validity.STALE, details={**element.details, STALE_CAUSE: cause})
