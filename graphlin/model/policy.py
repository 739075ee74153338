"""The privacy settings of a project."""

from attrs import astuple, frozen


@frozen
class Policy:
    """The user's four privacy switches: whether source code may be read, shown, stored, and sent to the classifier."""

    read_source: bool = True
    display_evidence: bool = True
    persist_evidence: bool = False
    send_source: bool = False

    @property
    def may_send(self) -> bool:
        return self.send_source and self.read_source

    def tightened_by(self, other: "Policy") -> "Policy":
        """Give the switches that are on in both."""
        return Policy(*map(min, astuple(self), astuple(other)))
