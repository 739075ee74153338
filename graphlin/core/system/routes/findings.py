"""The routes and mounts found in one file. A router is known by a key, by which other files' mounts join it."""

from msgspec import Struct

from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString
from graphlin.model.ids import NodeId

ANY = "ANY"


class Router(Struct, frozen=True):
    """A router, by its key, with the prefixes of any groups that were opened on it."""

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
        """The key to mount it by. For a parameter, that stands for whichever router is passed."""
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
    """A finding that the router with the key `child` lies below another, perhaps at a prefix."""

    origin: Origin
    parent: Router
    child: str
    prefix: PartialString = ()
    replaces: bool = False


ROOT = Router("")
