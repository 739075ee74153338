"""Finds a file's calls to outside services, and the settings by which it has a framework call them."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from graphlin.core.facts.expressions import Items, Record, Result
from graphlin.core.facts.file import CallKind, Trait
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.values import Foreign, Literal, Site, Value, Values, merge, trail
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace
from graphlin.core.system.strings import PartialStrings, plain, setting_key
from graphlin.core.system.vendors.libraries import LibraryUse, VendorLibraries, fits, steps_of
from graphlin.core.system.vendors.rules import Vendor, VendorChoice, VendorServer, VendorSetting
from graphlin.model.graph import Relation

CHOICES = Limit(10, "calls that pass on one vendor's client")
_OPTIONS_DEPTH = 3
"""Options are seldom nested deeper than in `Client(Config(Endpoint(url)))`."""


class VendorCall(Struct, frozen=True):
    """A finding that code calls an outside service. Its origin also cites the lines that made the client."""

    origin: Origin
    host: str
    """The `host` of the service's rule."""
    library: str
    relation: Relation
    """What it does to a store. With `depends_on`, it only makes a client."""
    addresses: PartialStrings = ()
    client: str = ""
    """The same for all clients of one library and service, so that one known only by its type can be matched."""
    is_by_type: bool = False
    """Whether the client's type is all that is known, so that any which the program makes may be meant."""


class VendorInSetting(Struct, frozen=True):
    """A finding that a framework's setting names a service, to which calls into the library `serves` then go."""

    origin: Origin
    host: str
    serves: str
    for_requests: bool


class VendorServed(Struct, frozen=True):
    """A finding that the product's own code provides the service with this `host`."""

    origin: Origin
    host: str


VendorFinding = VendorCall | VendorInSetting | VendorServed


def find_vendors(context: FileContext) -> Iterator[VendorFinding]:
    libraries = context.rules.derived(VendorLibraries)
    reader = _CallReader(context, libraries)
    calls = {index for named in context.outline.foreign.values() for index, name in named if reader.knows(name)}
    for site in context.sites(sorted(calls)):
        yield from reader.calls_at(site)
    yield from _subclasses(context, libraries)
    yield from (VendorServed(context.origin(it.site), it.rule.host) for it in context.matching(VendorServer))
    for rule in context.rules.all(VendorSetting):
        for binding in _assignments(context, rule.names):
            texts = context.texts.of(tuple(_leaves(context, context.evaluator.binding(context.file, binding, None))))
            owner, line = context.file.bindings[binding].owner, context.file.bindings[binding].line
            named = filter(None, (libraries.named(plain(each)) for each in texts))
            for host in [rule.host] if rule.host else (each.host for each in named):
                yield VendorInSetting(context.origin_at(owner, line), host, rule.serves, rule.for_requests)


def _subclasses(context: FileContext, libraries: VendorLibraries) -> Iterator[VendorCall]:
    """The file's classes that extend a vendor's client, which a framework may make and call where that is not seen."""
    file = context.file
    for index, cls in enumerate(file.definitions if any(map(libraries.has_root, context.packages)) else ()):
        for base in (each for written in cls.bases for each in context.evaluator.evaluate(file, written)):
            if type(base) is Foreign and (use := libraries.use(base.name)) and not is_inline_test(file, index):
                yield VendorCall(context.origin_of(index), use.vendor.host, use.library, Relation.DEPENDS_ON)


def _assignments(context: FileContext, names: Sequence[str]) -> Iterator[int]:
    """The bindings of variables with these names, at the top of the file or in a class of a settings file."""
    file = context.file
    classes = (each for each in file.definitions if each.traits & Trait.CLASS) if "settings" in file.path else ()
    for scope in (file.exports, *(each.members or {} for each in classes)):
        yield from (binding for name in names for binding in scope.get(name, ()))


def _leaves(context: FileContext, values: Values) -> Iterator[Value]:
    """List values, with each list or record among them replaced by what it holds."""
    pending, seen = list(values), set(values)
    for value in pending:
        if type(value) is Literal and type(value.expression) in (Items, Record):
            held = [each for each in context.texts.items(value) if each not in seen]
            seen.update(held)
            pending += held
        else:
            yield value


class _Client(Struct, frozen=True):
    """A library's function as a call reaches it, with the calls that led there, the first one first."""

    use: LibraryUse
    sites: tuple[tuple[str, Site], ...]
    """Each has the last name of what it calls."""
    key: str
    is_by_type: bool = False


class _CallReader:
    """Reads the calls of one file that reach a vendor's library."""

    def __init__(self, context: FileContext, libraries: VendorLibraries) -> None:
        self._context = context
        self._libraries = libraries
        self._idioms = libraries.idioms
        self._opened = [each for each in context.resolver.opened(context.file) if libraries.has_root(each)]

    def knows(self, name: str) -> bool:
        return self._libraries.is_known(name) or bool(self._opened and self._use(name))

    def calls_at(self, site: Site) -> Iterator[VendorCall]:
        by_host: dict[str, list[_Client]] = {}
        for callee in self._context.callees(site):
            for client in self._clients(callee, site, 0) if type(callee) is Foreign else ():
                by_host.setdefault(client.use.vendor.host, []).append(client)
        # A variable gives its declared type beside its value, which says more.
        is_followed = any(not each.is_by_type for clients in by_host.values() for each in clients)
        for host, clients in by_host.items():
            for client in (each for each in clients if not (each.is_by_type and is_followed)):
                use, made = client.use, (each for _, each in client.sites)
                addresses = self._addresses(client)
                origin, relation = self._context.origin(site, *made), self._relation(use, site)
                is_by_type = client.is_by_type and not addresses
                yield VendorCall(origin, host, use.library, relation, addresses, client.key, is_by_type)

    def _use(self, name: str) -> LibraryUse | None:
        """Look a name up as it is, and then in each namespace that the file may use without naming it."""
        opened = self._opened if name[:1].isupper() else ()
        return next(filter(None, map(self._libraries.use, (name, *(f"{each}.{name}" for each in opened)))), None)

    def _clients(self, callee: Foreign, site: Site, depth: int) -> Iterator[_Client]:
        """The services that a call reaches: those that an argument picks, or else the one that its library is for."""
        results = [each for each in trail(callee) if type(each) is Foreign and each.name.endswith("()")][::-1]
        made = [(each.name[:-2], each.site) for each in results if each.site] + [(callee.name, site)]
        sites = tuple((name.rpartition(".")[2], each) for name, each in made)
        own, chosen = self._use(callee.name), list[_Client]()
        if (choice := self._libraries.choice_in(callee.name)) and CHOICES.allows(depth):
            rule, start = choice
            steps = steps_of(callee.name[len(start.rpartition(".")[0]) :])
            for at in (each for name, each in made if name == start):
                for vendor, given in self._chosen(rule, at, depth):
                    library = given.use.library if given else start
                    if use := self._libraries.followed(vendor, library, steps, rule.gives_client):
                        chosen.append(_Client(use, (*(given.sites if given else ()), *sites), _key(own or use)))
        yield from chosen
        if own and not chosen:
            is_by_type = len(own.steps) > 1 and not (results and results[0].site)
            yield _Client(own, sites[-len(own.steps) :], _key(own), is_by_type)

    def _chosen(self, rule: VendorChoice, site: Site, depth: int) -> Iterator[tuple[Vendor, _Client | None]]:
        """The services that an argument picks by a word or a record's keys, or by being a client or a function."""
        context, given = self._context, self._context.argument(site, rule.argument)
        lists = [each for each in given if type(each) is Literal and type(each.expression) is Items]
        values = merge([given, *map(context.texts.items, lists)])
        for value in (each for each in values if type(each) is Foreign):
            callee, at = (value.via, value.site) if value.site and type(value.via) is Foreign else (value, site)
            yield from ((each.use.vendor, each) for each in self._clients(callee, at, depth + 1))
        for text in (*_keys(context, values), *map(plain, context.texts.of(given))) if rule.group else ():
            words = (text, re.split("[/:]", text)[0], text.partition("-")[0])
            if vendor := next(filter(None, (self._libraries.catalogue.named(rule.group, it) for it in words)), None):
                yield vendor, None

    def _addresses(self, client: _Client) -> PartialStrings:
        """The addresses that a client was given when it was made, the latest of which counts."""
        vendor, sites = client.use.vendor, client.sites
        for name, site in reversed(sites if client.use.gives_client else sites[:-1]):
            if found := self._given_address(name, site, _OPTIONS_DEPTH):
                return found
        if vendor.has_own_host or client.is_by_type:
            return ()
        first = self._context.strings(sites[0][1], FIRST)
        return tuple(each for each in first if "://" in plain(each) or not all(type(it) is str for it in each))

    def _given_address(self, name: str, site: Site, depth: int) -> PartialStrings:
        """Find an address in a call's keywords and options, or in the calls that made its arguments."""
        context, names, call = self._context, self._idioms.addresses, site.call
        if found := context.strings(site, ArgumentPlace(0 if name in names else None, names)):
            return found
        calls = context.evaluator.calls
        given = [calls.argument(site, at) for at in range(len(call.arguments))]
        given += [calls.argument(site, None, keyword) for keyword in call.keywords or ()]
        for value in merge(given) if depth else ():
            if type(value) is Literal and type(value.expression) is Record:  # As in `configuration: { baseURL }`.
                nested = [each for each in context.texts.items(value) if type(each) is Literal]
                telling = [each for each in names if each != "url"]  # That may be a link, as in `appInfo: { url }`.
                fields = (containers.field(context.evaluator, each, it) or () for each in nested for it in telling)
                found = found or context.texts.of(merge(fields))
            for step in trail(value):
                if not found and type(step) is Foreign and step.site and _may_be_option(step, site):
                    stored = (context.evaluator.members.stored(site.file, (step,), each) for each in names)
                    maker = step.name[:-2].rpartition(".")[2]
                    found = context.texts.of(merge(stored)) or self._given_address(maker, step.site, depth - 1)
        return found

    def _relation(self, use: LibraryUse, site: Site) -> Relation:
        if use.gives_client:
            return Relation.DEPENDS_ON
        first = site.call.arguments[0] if site.call.arguments else None
        made = site.file.calls[first.call] if type(first) is Result else None
        command = made.name if made and made.kind == CallKind.NEW else ""  # As in `send(new PutObjectCommand())`.
        for name in map(setting_key, (site.call.name, command)):
            if fits(name, self._idioms.writes + use.vendor.writes):
                return Relation.WRITES
            if fits(name, self._idioms.reads):
                return Relation.READS
        return Relation.CALLS


def _may_be_option(value: Foreign, taker: Site) -> bool:
    """Whether a call's result may hold the taker's address. An HTTP client's or a proxy's address is its own."""
    return value.site != taker and not re.search("(?i)prox|agent|credential|dispatcher", value.name)


def _keys(context: FileContext, values: Values) -> Iterator[str]:
    """The keys of the records among some values, and of those that are spread into them."""
    pending = list(values)
    for value in pending:
        context.evaluator.spend(len(pending))
        if type(value) is Literal and type(record := value.expression) is Record:
            yield from filter(None, record.keys)
            spread = merge(context.evaluator.evaluate(value.file, each, value.frame) for each in record.bases)
            pending += [each for each in spread if each not in pending]


def _key(use: LibraryUse) -> str:
    return f"{use.library} {use.vendor.host}"
