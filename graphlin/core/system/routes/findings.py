"""What one file says of routes. Routers are known by keys, so that mounts in other files can be joined to them."""

from attrs import frozen

from graphlin.core.system.phrases import Phrase
from graphlin.core.system.scene import Spot
from graphlin.model.ids import NodeId

ANY = "ANY"


@frozen
class Router:
    """A place within a router: its key, and the prefixes of the groups that lead there."""

    key: str
    prefixes: tuple[Phrase, ...] = ()
    is_served: bool = True
    """Whether it answers requests even if nothing mounts it."""
    is_known: bool = True
    """False for a parameter of no declared type, which is a router only if one is passed for it."""
    own_prefix: Phrase = ()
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
    spot: Spot
    router: Router
    method: str
    path: Phrase
    handlers: tuple[NodeId, ...]


@frozen
class Mount:
    spot: Spot
    parent: Router
    child: str
    prefix: Phrase = ()
    replaces: bool = False


ROOT = Router("")
