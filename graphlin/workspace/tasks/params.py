"""The fields of a request to act on an agent's task, such as to open it, edit files, run its tests or approve it."""

from attrs import field, frozen

from graphlin.core.govern.edits import Edit
from graphlin.model.task import Author


@frozen
class TaskParams:
    """A request to act on an agent's task, such as to open or approve it. Each `action` reads the fields it needs."""

    action: str
    by: Author = field(factory=Author)
    id: str = ""
    title: str = ""
    roadmap_item: str = ""
    note: str = ""
    paths: tuple[str, ...] = ()
    token: str = ""
    edits: tuple[Edit, ...] = ()
    check: str = ""
    digest: str = ""
    """The hash of the check's command as the person was shown it, so that no other is approved."""
    confirmed: bool = False
    wait_s: float | None = None
    """How long `verify` waits before it says that the checks are still running. None waits until they end."""
