"""What the search for requests notes about a file."""

import re

from msgspec import Struct

from graphlin.core.system.file_context import Origin
from graphlin.core.system.strings import PartialString, plain

WHOLE_URL = re.compile(r"(https?|wss?)://(?!\{\}(/|$))")


class HttpRequest(Struct, frozen=True):
    """A finding that some code sends a request."""

    origin: Origin
    method: str
    """The HTTP method, or empty where it is not known."""
    url: PartialString
    base: PartialString = ()
    client: str = ""
    """The key by which a `RegisteredBase` may supply its base."""
    is_declared: bool = False
    """Whether an annotation declares it, so that it is sent only where the annotated method is called."""
    may_be_in_browser: bool = False
    resolves_url: bool = False
    """Whether its URL is joined to its base as a browser would, and not simply appended."""
    is_guess: bool = False
    """Whether the call only looks like a request, or the address was lost on its way to one."""
    address_name: str = ""
    """How the code refers to its address, such as `settings.gotify.url`, if its host is not known."""

    @property
    def has_host(self) -> bool:
        return any(WHOLE_URL.match(plain(each)) for each in (self.url, self.base))


class RegisteredBase(Struct, frozen=True):
    """A finding that dependency injection gives an HTTP client this base URL, as .NET's `AddHttpClient` does."""

    origin: Origin
    client: str
    """The id of the class or interface that is handed the client, or the client's name."""
    base: PartialString


class HeldUrl(Struct, frozen=True):
    """A finding that code holds the address of an outside service, which was not followed to a request."""

    origin: Origin
    url: PartialString
    senders: tuple[str, ...]
    """The files that may send requests to it: its own, and those of its class's ancestors."""
    is_api: bool
    """Whether it has the form of an API's address, so that any code of a server may be the sender."""


RequestFinding = HttpRequest | RegisteredBase | HeldUrl
