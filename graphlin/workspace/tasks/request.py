"""What may be asked of a task. Each action reads the fields that it needs."""

from attrs import field, frozen

from graphlin.core.govern.edits import Edit
from graphlin.model.task import Author


@frozen
class Request:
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
    """Of the command that the person was shown."""
    confirmed: bool = False
