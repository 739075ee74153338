"""The type of finding about pages."""

from msgspec import Struct

from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString
from graphlin.model.ids import NodeId


class FoundPage(Struct, frozen=True):
    """A finding that a router shows some components at a path, or only groups other pages."""

    origin: Origin
    path: PartialString | None
    """None for a layout, which has no URL of its own."""
    handlers: tuple[NodeId, ...]
    key: str = ""
    guards: tuple[str, ...] = ()
    is_whole_app: bool = False
    """Whether it is the app's root, which counts as a page only where there is no other."""
