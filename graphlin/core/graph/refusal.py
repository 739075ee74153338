"""The error that a reducer raises for an invalid patch."""

from enum import StrEnum


class Reason(StrEnum):
    """What is wrong with a patch, in the order in which the reducer checks."""

    MALFORMED = "malformed"
    WRONG_REVISION = "wrong_revision"
    OUT_OF_BOUNDS = "out_of_bounds"
    ABSENT = "absent"
    MISSING_PARENT = "missing_parent"
    IN_USE = "in_use"
    MISSING_ENDPOINT = "missing_endpoint"
    PARENT_CYCLE = "parent_cycle"


class PatchRefused(Exception):
    """A patch was invalid, and the graph is unchanged. `subject` is the id at fault, if there is one."""

    def __init__(self, reason: str, subject: str = "") -> None:
        super().__init__(reason, subject)
        self.reason = Reason(reason)
        self.subject = subject

    def __str__(self) -> str:
        return f"{self.reason}: {self.subject[:200]!r}" if self.subject else self.reason
