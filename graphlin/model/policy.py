"""The privacy settings of a project."""

from attrs import frozen


@frozen
class Policy:
    """The four privacy switches. For each, on is the looser setting."""

    read_source: bool = True
    display_evidence: bool = True
    persist_evidence: bool = False
    send_source: bool = False

    @property
    def may_send(self) -> bool:
        return self.send_source and self.read_source
