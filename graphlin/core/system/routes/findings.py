"""The types of finding about HTTP routes: a route on a router, and what puts a prefix before it."""

from msgspec import Struct

from graphlin.core.system.file_context import Origin
from graphlin.core.system.guards import Guards
from graphlin.core.system.routes.paths import ParameterStyle
from graphlin.core.system.routes.rules import MiddlewareOrder
from graphlin.core.system.strings import PartialString, PartialStrings, plain
from graphlin.model.ids import NodeId

ANY = "ANY"
NO_PREFIX: PartialStrings = ((),)


class Router(Struct, frozen=True):
    """A web framework's router: a key that identifies it across files, and the path prefixes added to it."""

    key: str
    prefixes: tuple[PartialStrings, ...] = ()
    """For each group that was opened on it, the prefixes at which that group answers."""
    is_served: bool = True
    """Whether it answers requests even if nothing mounts it."""
    is_known: bool = True
    """Whether it surely is a router. An untyped parameter is one only if a router is passed for it."""
    own_prefixes: PartialStrings = NO_PREFIX
    """Those that it was made with. Some frameworks let a mount replace them."""
    is_parameter: bool = False
    groups: tuple[tuple[str, Guards], ...] = ()
    """A key for each group that was opened on it, with the guards that the group, or the router, was made with."""
    namespace: str = ""
    """What its routes' names are prefixed with, such as a Flask blueprint's name."""

    @property
    def innermost_key(self) -> str:
        """The key by which middleware is added to it."""
        return (self.groups[-1][0] if self.groups else "") or self.key

    @property
    def passed_key(self) -> str:
        """The id by which to attach this router to another. For a parameter, it means the caller's argument."""
        return passed_for(self.key) if self.is_parameter else self.key


def passed_for(parameter: str) -> str:
    return f"{parameter}<"


def named_key(name: PartialString) -> str:
    """Identify a route by the name that ties its path to its handlers, as in Pyramid."""
    return f"named:{plain(name)}"


class FoundRoute(Struct, frozen=True):
    """A finding that a router answers one HTTP method at a path."""

    origin: Origin
    router: Router
    method: str
    path: PartialString
    handlers: tuple[NodeId, ...]
    style: ParameterStyle = ParameterStyle.ANY
    framework: str = ""
    """The framework whose global prefix and versioning apply to it."""
    versions: PartialStrings = ()
    """The API versions that it declares. An empty one means that it is the same in all."""
    adds_slashes: bool = True
    """Whether a slash is put after each prefix that lacks one. Django only concatenates them."""
    is_template: bool = False
    """Whether its class only supplies routes to subclasses, so that it is not drawn if there are any."""
    tokens: tuple[tuple[str, str], ...] = ()
    """The names of its controller, action and area, if it has no path of its own and so follows the conventions."""
    parameters: tuple[str, ...] = ()
    """The names of such an action's parameters."""
    needs_convention: bool = False
    """Whether such an action has no annotation, so that only a convention shows it to be served."""
    guards: Guards = ()
    is_loose: bool = False
    """Whether it is incomplete, and so gives way to any whole route that cites its first line."""
    name: str = ""
    """The name by which code asks for its path, as with Django's `reverse`. By default that is its handler's."""
    namespaces: tuple[str, ...] = ()


class Mount(Struct, frozen=True):
    """A finding that one HTTP router is attached to another, perhaps at a prefix, as by `app.use("/api", child)`."""

    origin: Origin
    parent: Router
    child: str
    prefix: PartialString = ()
    replaces: bool = False
    excluded: tuple[tuple[str, PartialString], ...] = ()
    """For a framework's global prefix, the method and the path pattern of the routes that do not get it."""
    guards: Guards = ()
    is_loose: bool = False
    """Whether its prefix is unknown, so that it gives way to any other mount that cites its line."""
    is_same_router: bool = False
    """Whether the child is a function's parameter, for which the parent is passed."""
    namespaces: tuple[str, ...] = ()
    """What it prefixes the names of the child's routes with."""


class Middleware(Struct, frozen=True):
    """A finding that guards are put in front of a router's routes, or of some of them."""

    origin: Origin
    router: str
    paths: PartialStrings
    """The prefixes or patterns of the paths that it covers. With none, it covers all."""
    guards: Guards
    applies_to: MiddlewareOrder = MiddlewareOrder.ALL
    excluded: PartialStrings = ()


class ChangedPrefix(Struct, frozen=True):
    """A finding that a router's own prefix is set after it was made, as by Koa's `router.prefix("/api")`."""

    origin: Origin
    router: str
    prefixes: PartialStrings


class PathVersioning(Struct, frozen=True):
    """A finding that a framework puts each route's version in its path, after a prefix such as `v`."""

    origin: Origin
    framework: str
    prefix: PartialString
    defaults: PartialStrings


class RouteConvention(Struct, frozen=True):
    """A finding that actions with no path of their own answer at a pattern such as `{controller}/{action}/{id?}`."""

    origin: Origin
    pattern: PartialString
    defaults: tuple[tuple[str, str], ...]
    """The controller, action or area that it is for, where the pattern leaves that out."""


class InheritedRoutes(Struct, frozen=True):
    """A finding that a subclass takes over the annotated routes of this class or interface."""

    base: NodeId


ROOT = Router("")
