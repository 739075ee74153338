"""The answer to recording facts."""

from collections.abc import Sequence

from attrs import frozen

from graphlin.core.recorded.listing import ListedFact


@frozen
class RecordedBatch:
    """The facts that a batch added to the map, and notes on what was corrected or left out."""

    facts: Sequence[ListedFact]
    replaced: Sequence[str]
    """The ids of those that took the place of an earlier fact."""
    notes: Sequence[str]
