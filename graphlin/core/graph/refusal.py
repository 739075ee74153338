"""Why a reducer turns a patch down."""

from enum import StrEnum


class Reason(StrEnum):
    """In the order in which they are looked for."""

    MALFORMED = "malformed"
    WRONG_REVISION = "wrong_revision"
    OUT_OF_BOUNDS = "out_of_bounds"
    ABSENT = "absent"
    MISSING_PARENT = "missing_parent"
    IN_USE = "in_use"
    MISSING_ENDPOINT = "missing_endpoint"
    PARENT_CYCLE = "parent_cycle"


class PatchRefused(Exception):
    """The graph is as it was. `subject` is the id at fault, or empty where the whole patch is."""

    def __init__(self, reason: str, subject: str = "") -> None:
        super().__init__(reason, subject)
        self.reason = Reason(reason)
        self.subject = subject

    def __str__(self) -> str:
        return f"{self.reason}: {self.subject[:200]!r}" if self.subject else self.reason
