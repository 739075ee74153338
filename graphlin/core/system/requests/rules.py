"""The `[[http.*]]` rules of a pack, which describe HTTP clients. `docs/packs/requests.md` explains each key."""

from graphlin.core.system.packs.rules import NO_ARGUMENT, ArgumentPlace, CallRule, Rule, keyword


class RequestRule(CallRule):
    """A call that sends an HTTP request."""

    url: ArgumentPlace = ArgumentPlace(0, ("url", "uri", "requestUri"))
    method: ArgumentPlace | None = None
    default_method: str = ""
    method_follows: bool = False
    base_url: ArgumentPlace = NO_ARGUMENT
    resolves_url: bool = False
    sent_by: tuple[str, ...] = ()
    option: str = ""
    default_url: str = ""
    default_scheme: str = ""
    url_is_key: bool = False
    url_is_receiver: bool = False
    path_follows: str = ""


class UntypedRequestRule(Rule):
    """A call that is written as a request is, such as `this.http.get(url)`, though what it calls is not known."""

    receivers: tuple[str, ...]
    names: tuple[str, ...]
    url: ArgumentPlace = ArgumentPlace(0, ("url", "uri"))
    url_is_receiver: bool = False
    constructs: bool = False
    default_method: str = ""
    packages: tuple[str, ...] = ()


class HttpClientRule(CallRule):
    """A call that makes a client whose requests are relative to a base URL."""

    base_url: ArgumentPlace = ArgumentPlace(0, ("base_url", "baseUrl", "baseURL", "url"))
    implements_type: bool = False
    changes_client: bool = False


class BasePropertyRule(Rule):
    """A rule that names the property in which an HTTP client keeps its base URL, such as `BaseAddress`."""

    name: str
    registered_by: tuple[str, ...] = ()
    fetched_by: tuple[str, ...] = ()


class HttpInterfaceRule(CallRule):
    """A rule for annotations such as `@FeignClient`, which make a library implement an interface as an HTTP client."""

    base_url: ArgumentPlace = ArgumentPlace(0, ("url", "value"))
    prefix: ArgumentPlace = NO_ARGUMENT
    service: ArgumentPlace = NO_ARGUMENT


class RequestAnnotationRule(CallRule):
    """A rule for annotations such as `@GetExchange("/a")`, which make an interface's method send an HTTP request."""

    url: ArgumentPlace = ArgumentPlace(0, ("value", "path", "url"))
    method: ArgumentPlace = keyword("method")
    needs_interface: bool = False


class GeneratedClientRule(Rule):
    """A rule that makes calls to an API client generated from OpenAPI count as HTTP requests."""
