"""The parameters of the `task` action."""

from attrs import field, frozen

from graphlin.core.govern.edits import Edit
from graphlin.model.task import Author


@frozen
class TaskParams:
    """One thing to do to a task. `action` says what, and each action reads the fields that it needs."""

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
