"""The record that Graphlin keeps of each file in the worktree, to tell when it has changed."""

from enum import StrEnum

from attrs import frozen


class ReadOutcome(StrEnum):
    """How the last read of a file ended: whole, with a syntax error, or not at all. A missing file has no record."""

    PRESENT = "present"
    PARTIAL = "partial"
    UNAVAILABLE = "unavailable"


@frozen
class Artifact:
    path: str
    version: str
    """The hash of the file's content or, for a file that is not read, the reason why."""
    stamp: str | None
    """The file's size, times and inode, which spare a read while they stay the same. None if they are unreliable."""
    generation: int
    """A number that rises with each change to the file, and is never reused, so that late results can be refused."""
    outcome: ReadOutcome
