"""The `[[http.*]]` rules of a pack, which describe HTTP clients. `docs/packs/requests.md` explains each key."""

from enum import StrEnum

from attrs import frozen

from graphlin.core.system.packs.calls import ArgumentPlace, CallRule


@frozen(kw_only=True)
class RequestRule(CallRule):
    """A call that sends an HTTP request."""

    url: ArgumentPlace = ArgumentPlace(0, ("url", "uri", "requestUri"))
    method: ArgumentPlace | None = None
    default_method: str = ""


@frozen(kw_only=True)
class HttpClientRule(CallRule):
    """A call that makes a client whose requests are relative to a base URL."""

    base_url: ArgumentPlace = ArgumentPlace(0, ("base_url", "baseUrl", "baseURL", "url"))
    implements_type: bool = False


@frozen(kw_only=True)
class BasePropertyRule:
    """A property of a client to which code assigns the base URL, perhaps as it registers the client in a container."""

    name: str
    registered_by: tuple[str, ...] = ()
    fetched_by: tuple[str, ...] = ()


@frozen(kw_only=True)
class HttpInterfaceRule(CallRule):
    """An annotation that marks an interface as a client, which a library then implements."""

    base_url: ArgumentPlace = ArgumentPlace(0, ("url", "value"))
    prefix: ArgumentPlace = ArgumentPlace()
    service: ArgumentPlace = ArgumentPlace()


@frozen(kw_only=True)
class RequestAnnotationRule(CallRule):
    """An annotation that makes an interface's method a request."""

    url: ArgumentPlace = ArgumentPlace(0, ("value", "path", "url"))
    method: ArgumentPlace = ArgumentPlace(None, ("method",))
    needs_interface: bool = False


class ClientGenerator(StrEnum):
    OPENAPI_TYPESCRIPT = "openapi-typescript"


@frozen(kw_only=True)
class GeneratedClientRule:
    """Has calls into a generated API client count as the requests that they send."""

    convention: ClientGenerator
