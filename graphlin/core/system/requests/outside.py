"""Chooses the box for a request that leaves the product: by its host, or else by the names around it."""

from collections import defaultdict
from collections.abc import Iterable

from graphlin.core.system.addresses import domain_of
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.parts import Part
from graphlin.core.system.requests.forms import SCREENS, is_for_testing, service_host
from graphlin.core.system.requests.names import UrlVariable, integration_words, names_around, tells_nothing
from graphlin.core.system.requests.sent import SentRequest
from graphlin.core.system.requests.servers import rank
from graphlin.core.system.strings import HOLE, is_known, name_stem, setting_key, words_in
from graphlin.core.system.system_context import SystemContext
from graphlin.core.system.vendors.catalogue import VendorCatalogue
from graphlin.core.system.vendors.rules import Vendor
from graphlin.model.graph import Kind

_HOSTED = frozenset({"app", "cloud", "demo", "try"})
"""Before the product's name, these give the host at which its makers run the product itself."""


class OutsideServices:
    """The outside services that requests reach. Ask about the surest requests first, since a service gets one box."""

    def __init__(self, system: SystemContext, drawing: Drawing) -> None:
        self._system, self._drawing = system, drawing
        self._catalogue = system.rules.derived(VendorCatalogue)
        self._parts = {name_stem(each) for part in system.parts for each in (part.name, part.technology, *part.hosts)}
        self._reached = defaultdict[Part, set[Part]](set)
        for runner, part in drawing.connected:
            self._reached[runner].add(part)
        self._settled = set(drawing.vendor_callers)
        """The files whose service is known from a library or a host, so that their names add nothing."""
        self._domains = {domain_of(part.name) for _, part in drawing.connected if part.vendor}
        """The domains to which a request is sure to go."""
        self._boxes: dict[str, str] = {}

    def host_of(self, sent: SentRequest) -> str:
        """The name for the box of a request's host. Of a cloud's `sqs.{region}.amazonaws.com`, the start counts too."""
        written = self._system.network.outside_host(sent.address)
        host = service_host(written)
        if host == written or host not in self._catalogue.shared_domains or self._catalogue.at(host):
            return host
        vendor = self._catalogue.at(".".join(each for each in written.split(".") if HOLE not in each))
        return vendor.host if vendor else ""

    def is_own_default(self, sent: SentRequest) -> bool:
        """Whether a request's host is the product's public one, as the value of a variable such as `APP_URL`."""
        is_own = domain_of(sent.address.host).partition(".")[0] in self._system.product_words
        return is_own and sent.variable is not None and sent.variable.may_name_server

    def own_server_at(self, host: str, servers: Iterable[Part]) -> Part | None:
        """The server that a host is named after, beside the product: `search.shop.io` or `shop-search.fly.dev`."""
        product, label = self._system.product_words, host.partition(".")[0].split("-")
        words = [each for each in label if each not in product]
        is_own = words != label or domain_of(host).partition(".")[0] in product
        if not is_own or all(map(tells_nothing, words)) or self._catalogue.at(host):
            return None
        named = (it for it in servers if [each for each in words_in(it.name) if each not in product] == words)
        return min((each for each in named if each.folder is not None), key=rank, default=None)

    def at_host(self, sent: SentRequest) -> Part | None:
        """The box for a request's host. A sandbox gets none beside the real service's."""
        host = self.host_of(sent)
        self._settled.add(sent.request.origin.path)
        part = self._box_at(sent)
        if not part.vendor and is_for_testing(host) and (sent.request.is_guess or domain_of(host) in self._domains):
            return None
        self._reached[sent.runner].add(part)
        if not sent.request.is_guess:
            self._domains.add(domain_of(host))
        return part

    def is_new(self, held: SentRequest) -> bool:
        """Whether an address that code merely holds is that of a service which has no arrow yet."""
        host = self.host_of(held)
        first, second, *_ = f"{host}.".split(".")
        if not host or (first in _HOSTED and second in self._system.product_words):
            return False
        part, domain = self._box_at(held), domain_of(host)
        is_second_host = not part.vendor and domain in self._domains and domain not in self._catalogue.shared_domains
        if is_second_host or part in self._reached[held.runner]:
            self._settled.add(held.request.origin.path)
            return False
        return True

    def by_variable(self, sent: SentRequest, variable: UrlVariable) -> Part | None:
        """The known service that a request's variable is named for, or else a box that is named after the variable."""
        if not variable.may_name_server and self._is_drawn(sent.runner, "".join(variable.words), variable.service):
            return None
        if vendor := self._catalogue.called("".join(variable.words[:2])) or self._catalogue.called(variable.service):
            return self._system.external(vendor.host)
        # Beside a vendor's library, such a variable most likely gives that service another address.
        if not variable.names_a_service or sent.request.origin.path in self._drawing.vendor_callers:
            return self.by_names(sent, is_own_api=True)
        vendor = self._mentioned(variable.name)
        return self._system.external(
            vendor.host if vendor else self._boxes.setdefault(variable.service, variable.box_name)
        )

    def by_names(self, sent: SentRequest, is_own_api: bool) -> Part | None:
        """The service that a request's address, class or file is named for.

        `is_own_api` says that the file may be a client of the product itself, so that only a known service counts.
        """
        request, runner = sent.request, sent.runner
        origin = request.origin
        if origin.path in self._settled or origin.path.endswith(SCREENS):
            return None
        around = names_around(origin) if runner.kind is Kind.SERVICE else ()
        vendor = next(filter(None, map(self._mentioned, (request.address_name, *around))), None)
        words = integration_words(origin, request.address_name, self._system.product_words) if around else []
        name = "".join(words)
        vendor = vendor or self._catalogue.called(name)
        if vendor and vendor in map(self._mentioned, sent.segments[1:]):
            return None  # A path such as `/api/importers/jira` is about that service, on some other server.
        if vendor := self._catalogue.serving(sent.address.path) or vendor:
            is_deployed = not self._parts.isdisjoint(map(name_stem, (vendor.name, vendor.host)))
            return None if is_deployed or vendor.store else self._system.external(vendor.host)
        # Code that knows no path of the other side is no client of one service: it downloads, or calls any hook.
        if not (name and sent.has_path) or is_own_api or self._is_drawn(runner, name, words[0]):
            return None
        return self._system.external(self._boxes.setdefault(setting_key(name), name))

    def _box_at(self, sent: SentRequest) -> Part:
        return self._system.external(self.host_of(sent), is_known(sent.address.host) and not sent.evidence)

    def _mentioned(self, name: str) -> Vendor | None:
        return self._catalogue.mentioned([each for each in words_in(name) if each not in self._system.product_words])

    def _is_drawn(self, runner: Part, *names: str) -> bool:
        """Whether one of these names is that of a part, or of an outside host that a service reaches."""
        labels = {name_stem(label) for part in self._reached[runner] for label in part.name.split(".")[:-1]}
        return any(each in self._parts or each in labels for each in map(name_stem, names))
