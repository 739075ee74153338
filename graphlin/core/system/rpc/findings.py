"""What is found of remote procedures. Whatever the protocol, one side serves a name and the other calls it."""

from msgspec import Struct

from graphlin.core.system.file_context import Origin, ProgramStart
from graphlin.core.system.strings import PartialStrings
from graphlin.model.ids import NodeId


class RpcServed(Struct, frozen=True):
    """A finding that some code answers a procedure."""

    origin: Origin
    protocol: str
    name: str
    handlers: tuple[NodeId, ...]
    guards: tuple[str, ...] = ()
    alias: str = ""
    """What its callers know it by, if that is not its name."""
    router: str = ""
    """The key of the router that holds it, whose own name comes before this one."""
    method: str = ""
    """If its name is a path that HTTP requests reach: their method, or `RPC` for gRPC."""
    doubtful: bool = False


class RpcInterceptors(Struct, frozen=True):
    """A finding that a function is passed interceptors, for the procedures that it registers."""

    function: NodeId
    guards: tuple[str, ...]


class RpcNesting(Struct, frozen=True):
    """A finding that one router holds another, under a prefix. With no parent, a server answers the child."""

    origin: Origin
    parent: str
    prefix: str
    child: str


class RpcCall(Struct, frozen=True):
    """A finding that some code calls a procedure."""

    origin: Origin
    protocol: str
    names: tuple[str, ...]
    """The procedures that it may be. With none, the code only connects to the protocol's server."""
    addresses: PartialStrings = ()
    is_local: bool = False
    """Whether it runs the procedure in its own process."""
    service: str = ""
    """The name that the server's part may bear, if its code is not read."""


class RpcOperation(Struct, frozen=True):
    """A finding that some code writes a GraphQL operation or, if it has no `fields`, sends the one of this name."""

    origin: Origin
    protocol: str
    name: str
    fields: tuple[str, ...] = ()


RpcFinding = RpcServed | RpcInterceptors | RpcNesting | RpcCall | RpcOperation | ProgramStart
