"""What is known of one file of the worktree."""

from enum import StrEnum

from attrs import frozen


class ReadOutcome(StrEnum):
    """How the last read ended. The fourth outcome, missing, removes the artifact."""

    PRESENT = "present"
    PARTIAL = "partial"
    UNAVAILABLE = "unavailable"


@frozen
class Artifact:
    path: str
    version: str
    """The content's hash or, for a file that is not read, the reason."""
    stamp: str | None
    """Size, times and inode. None when they cannot vouch for the content, so the next look reads it again."""
    generation: int
    """Rises with each change. No generation is used twice in a project, even by a file that comes back."""
    outcome: ReadOutcome
