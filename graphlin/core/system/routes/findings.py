"""The types of finding about HTTP routes: a route on a router, and the mounting of one router below another."""

from msgspec import Struct

from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString
from graphlin.model.ids import NodeId

ANY = "ANY"


class Router(Struct, frozen=True):
    """A web framework's router: a key that identifies it across files, and the path prefixes added to it."""

    key: str
    prefixes: tuple[PartialString, ...] = ()
    is_served: bool = True
    """Whether it answers requests even if nothing mounts it."""
    is_known: bool = True
    """Whether it surely is a router. An untyped parameter is one only if a router is passed for it."""
    own_prefix: PartialString = ()
    """The prefix that it was made with. Some frameworks let a mount replace it."""
    is_parameter: bool = False

    @property
    def passed_key(self) -> str:
        """The id by which to attach this router to another. For a parameter, it means the caller's argument."""
        return passed_for(self.key) if self.is_parameter else self.key


def passed_for(parameter: str) -> str:
    return f"{parameter}<"


class FoundRoute(Struct, frozen=True):
    """A finding that a router answers one HTTP method at a path."""

    origin: Origin
    router: Router
    method: str
    path: PartialString
    handlers: tuple[NodeId, ...]


class Mount(Struct, frozen=True):
    """A finding that one HTTP router is attached to another, perhaps at a prefix, as by `app.use("/api", child)`."""

    origin: Origin
    parent: Router
    child: str
    prefix: PartialString = ()
    replaces: bool = False


ROOT = Router("")
