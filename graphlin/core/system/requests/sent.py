"""A request as one service sends it, with that service's settings filled in."""

from typing import NamedTuple

from graphlin.core.system.addresses import PLACEHOLDER, Address, parse_address, resolved_url
from graphlin.core.system.parts import Part
from graphlin.core.system.requests.findings import HttpRequest
from graphlin.core.system.requests.names import UrlVariable, host_variable
from graphlin.core.system.route_index import segments_of
from graphlin.core.system.strings import HOLE, is_known, plain
from graphlin.core.system.system_context import SystemContext
from graphlin.model.graph import Evidence


class SentRequest(NamedTuple):
    """A request, the service that sends it, and its address there."""

    request: HttpRequest
    runner: Part
    address: Address
    evidence: tuple[Evidence, ...]
    """The lines of the settings that gave the address."""
    variable: UrlVariable | None

    @property
    def segments(self) -> list[str]:
        return segments_of(self.address.path)

    @property
    def has_path(self) -> bool:
        return any(map(is_known, self.segments))


def as_sent(request: HttpRequest, runner: Part, system: SystemContext) -> SentRequest:
    url, base = system.expand(request.url, runner), system.expand(request.base, runner)
    is_whole = "://" in url.text or not base.text
    text = (url.text if is_whole else f"{base.text.rstrip('/')}/{url.text.lstrip('/')}").partition("?")[0]
    if request.resolves_url and not is_whole and not base.text.endswith(HOLE):
        text = plain(resolved_url((base.text,), (url.text.partition("?")[0],)))
    evidence = url.evidence if is_whole else (*base.evidence, *url.evidence)
    address = _address(PLACEHOLDER.sub(HOLE, text) if "%" in text else text, runner, system)
    variable = host_variable(request.url if is_whole else request.base, system.product_words)
    return SentRequest(request, runner, address, evidence, variable)


def _address(text: str, runner: Part, system: SystemContext) -> Address:
    """Parse a request's URL, which may be relative. Unknown text after a host (`http://api{}`) is read as a path."""
    address = parse_address(text)
    host = address.host.removesuffix(HOLE)
    if host != address.host and is_known(host) and not host.endswith(("-", ".")):
        return Address(address.scheme, host, address.port, f"/{HOLE}{address.path}")
    is_relative = not address.scheme and is_known(address.host) and address.port is None
    return Address(path=f"/{text}") if is_relative and system.part_at(address, runner) is None else address
