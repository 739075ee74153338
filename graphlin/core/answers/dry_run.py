"""The answer of `graphlin classify --dry-run`."""

from collections.abc import Sequence

from attrs import frozen


@frozen
class PlannedRequest:
    """One request that `graphlin classify` would send for a file."""

    path: str
    stage: str
    tokens: int
    body: str


@frozen
class DryRun:
    """Every request that `graphlin classify` would send, and the address that they would go to."""

    url: str
    requests: Sequence[PlannedRequest]
