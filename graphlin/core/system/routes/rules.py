"""The kinds of rule from which a web framework's table is made."""

from attrs import frozen

from graphlin.core.system.rules import Argument, Rule

FIRST = Argument(0, "path rule pattern")


@frozen
class Creates(Rule):
    """Makes a router, or is the declared type of one."""

    program: str = ""
    """The framework, where this makes a whole application."""
    is_served: bool = False
    prefix: Argument | None = None


@frozen
class Groups(Rule):
    """Gives its receiver with a prefix added, as its result or to a callback."""

    prefix: Argument = FIRST


@frozen
class Mounts(Rule):
    """Puts the routers among its arguments below its receiver."""

    prefix: Argument | None = FIRST
    replaces: bool = False
    calls_back: bool = False
    """A function among its arguments is called with the receiver."""


@frozen
class Registers(Rule):
    """Adds a route. Its handler is the last function passed, or the one that it decorates."""

    path: Argument | None = FIRST
    methods: Argument | None = None
    """Without it, the method is the verb in the call's name."""
    default: str = "ANY"


@frozen
class Prefixes(Rule):
    """Sets a prefix for all of a framework's controllers."""

    router: str = ""
    prefix: Argument = FIRST


@frozen
class Controller(Rule):
    """An annotation that gives a class's routes their prefix. With no `prefix`, it says that they are no routes."""

    prefix: Argument | None = None
    router: str = ""


@frozen
class Handles(Rule):
    """An annotation that makes a method a route. Its method is in `methods`, or else in its name."""

    path: Argument | None = None
    methods: Argument | None = None
    router: str = ""
    root_escapes: bool = False
    """A path that begins at the root ignores the class's prefix."""


@frozen
class Starts(Rule):
    """Starts an application that has no router of its own."""

    program: str = ""
