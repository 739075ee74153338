"""The `[[tests.*]]` rules of a pack, which describe test clients. `docs/packs/tests.md` explains each key."""

from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, CallRule, Rule


class RequestInTest(Rule):
    """The names of calls by which a test sends a request, whatever the type of its client."""

    calls: tuple[str, ...]
    default_method: str = ""
    opens_page: bool = False
    placeholders: tuple[str, ...] = ()
    unless_given: tuple[str, ...] = ()


class CommandInTest(Rule):
    """The names of calls by which a test runs a command of the project's own."""

    calls: tuple[str, ...]
    words: ArgumentPlace = FIRST


class RouteReversal(CallRule):
    """A call that gives the path of the route with a name, as Django's `reverse` does."""

    name: ArgumentPlace = ArgumentPlace(0, ("viewname", "endpoint"))


class NamesInTests(Rule):
    """The names that tell a test's requests to the product from calls that only look like them."""

    not_clients: tuple[str, ...] = ()
    own_hosts: tuple[str, ...] = ()
