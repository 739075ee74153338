"""What one file says of routes. Routers are known by keys, so that mounts in other files can be joined to them."""

from attrs import frozen

from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString
from graphlin.model.ids import NodeId

ANY = "ANY"


@frozen
class Router:
    """A place within a router: its key, and the prefixes of the groups that lead there."""

    key: str
    prefixes: tuple[PartialString, ...] = ()
    is_served: bool = True
    """Whether it answers requests even if nothing mounts it."""
    is_known: bool = True
    """False for a parameter of no declared type, which is a router only if one is passed for it."""
    own_prefix: PartialString = ()
    """Given when it was made. Some frameworks let a mount replace it."""
    is_parameter: bool = False

    @property
    def passed_key(self) -> str:
        """Mounting a parameter mounts whichever router is passed for it."""
        return passed_for(self.key) if self.is_parameter else self.key


def passed_for(parameter: str) -> str:
    return f"{parameter}<"


@frozen
class Route:
    origin: Origin
    router: Router
    method: str
    path: PartialString
    handlers: tuple[NodeId, ...]


@frozen
class Mount:
    origin: Origin
    parent: Router
    child: str
    prefix: PartialString = ()
    replaces: bool = False


ROOT = Router("")
