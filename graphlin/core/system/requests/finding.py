"""Finds the requests that a file makes, and the base URLs to which they are relative."""

from collections.abc import Iterator

from msgspec import Struct

from graphlin.core.facts.expressions import MODULE, Expression, Record, Result, Template, Text
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Literal, Site, Values, merge, trail
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, call_before
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace
from graphlin.core.system.requests.generated import operation_key
from graphlin.core.system.requests.methods import given_method, method_of, named_method
from graphlin.core.system.requests.rules import (
    BasePropertyRule,
    GeneratedClientRule,
    HttpClientRule,
    HttpInterfaceRule,
    RequestAnnotationRule,
    RequestRule,
)
from graphlin.core.system.routes.arguments import is_given
from graphlin.core.system.routes.rules import ControllerRule
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, SettingRef, interpolated, plain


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


class RegisteredBase(Struct, frozen=True):
    """A finding that dependency injection gives an HTTP client this base URL, as .NET's `AddHttpClient` does."""

    origin: Origin
    client: str
    """The id of the class or interface that is handed the client, or the client's name."""
    base: PartialString


def find_requests(context: FileContext) -> Iterator[HttpRequest | RegisteredBase]:
    """The requests that a file sends: directly, through the project's wrappers, or by generated or declared clients."""
    yield from find_registered(context)
    table = context.rules.table(RequestRule)
    for match in context.matches(table):
        yield from _requests(context, match, context.origin(match.site))
    calls, outline, in_browser = context.file.calls, context.outline, context.resolver.runs_in_browsers
    given_paths = {at for at in outline.given_data for each in calls[at].arguments if _may_be_path(each, in_browser)}
    for site in context.sites(sorted(given_paths.difference(outline.classes))):
        for match in context.matches_within(site, context.callees(site), table):
            yield from _requests(context, match, context.origin(site, match.site))
    for site, callees in context.every_call() if context.rules.all(GeneratedClientRule) else ():
        if callees and type(callees[0]) is not Function:
            yield from _generated(context, site, callees)
    yield from _declared(context)


def _may_be_path(argument: Expression | None, in_browser: bool) -> bool:
    if type(argument) is Record:
        return "url" in argument.keys
    if type(argument) is Template:
        return _is_path("".join(argument.pieces), False) or any(
            _may_be_path(hole, in_browser) for hole in argument.holes
        )
    return type(argument) is Text and argument.value is not None and _is_path(argument.value, in_browser)


def _is_path(text: str, in_browser: bool) -> bool:
    return (in_browser or "/" in text) and " " not in text.partition("?")[0]


def _requests(context: FileContext, match: RuleMatch[RequestRule], origin: Origin) -> Iterator[HttpRequest]:
    rule, site, callee = match.rule, match.site, match.callee
    if any(earlier.site.call.arguments for earlier in context.made_along((callee,), RequestRule)):
        return  # In `get(url).json().get("name")`, the second `get` reads the response.
    method, in_browser = method_of(context, match), context.resolver.runs_in_browsers
    callee = _sender(context, site, rule.sent_by) or callee
    bases = context.strings(site, rule.base_url) or bases_of(context, site, (callee.via,) if callee.via else ())
    client = client_key(context, site, callee)
    for url in _urls(context, site, rule.url) or (((HOLE,),) if bases or client else ()):
        for base in bases or ((),):
            yield HttpRequest(
                origin, method, url, base, client, may_be_in_browser=in_browser, resolves_url=rule.resolves_url
            )


def _sender(context: FileContext, made: Site, names: tuple[str, ...]) -> Foreign | None:
    """Find the client's method that sends a request which was made apart, as in `client.SendAsync(request)`."""
    file, owner = made.file, made.call.owner
    body = context.evaluator.project.body(file, file.definitions[owner]) if names and owner != MODULE else ()
    for site in (Site(file, call, made.frame) for call in body if call.name in names):
        if any(type(each) is Foreign and each.site == made for each in context.argument(site, FIRST)):
            return next((each for each in context.evaluator.calls.callees(site) if type(each) is Foreign), None)
    return None


def _urls(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialStrings:
    """Read a request's address. Where one is passed by position, a field named `url` belongs to the request's body."""
    positional = ArgumentPlace(wanted.position)
    given = context.argument(site, positional)
    is_options = any(type(each) is Literal and type(each.expression) is Record for each in given)
    return context.strings(site, positional if is_given(context, site, positional) and not is_options else wanted)


def _generated(context: FileContext, site: Site, callees: Values) -> Iterator[HttpRequest]:
    """Find the HTTP request that a call sends, if it calls an API client that was generated from OpenAPI."""
    in_browser = context.resolver.runs_in_browsers
    for callee in callees:
        if type(callee) is Foreign and callee.certain and "()" not in callee.name and "." in callee.name:
            operations = context.evaluator.project.lookup(operation_key(callee.name.rpartition(".")[2]))
            if len(operations) == 1 and callee.name.partition(".")[0] not in context.packages:
                method, _, path = operations[0].partition(" ")
                yield HttpRequest(context.origin(site), method, (path,), may_be_in_browser=in_browser)


def _declared(context: FileContext) -> Iterator[HttpRequest]:
    """Find the HTTP requests of clients that are written as an annotated interface, as with `@FeignClient`."""
    file, clients = context.file, context.annotated(HttpInterfaceRule)
    marked = context.annotated(ControllerRule).items()
    controllers = {index for index, marks in marked if any(each.rule.prefix == NO_ARGUMENT for each in marks)}
    for index, (mark, *_) in context.annotated(RequestAnnotationRule).items():
        method = file.definitions[index]
        client = clients[method.parent][0] if method.parent in clients else None
        if method.traits & Trait.CLASS or method.parent == MODULE or (mark.rule.needs_interface and client is None):
            continue
        if method.parent in controllers:
            continue
        verb = given_method(context, mark.site, mark.rule.method) or named_method(mark.callee)
        sites = (mark.site, client.site) if client else (mark.site,)
        origin = Origin(file.path, code_id(file, index), context.origin(*sites).evidence)
        prefix = next(iter(context.strings(client.site, client.rule.prefix)), ()) if client else ()
        service = next(iter(context.strings(client.site, client.rule.service)), None) if client else None
        for written in (context.strings(client.site, client.rule.base_url) if client else ()) or ((),):
            base = _or_else(interpolated(plain(written)), service)
            for url in context.strings(mark.site, mark.rule.url) or ((),):
                path = (*prefix, "/", *url)
                yield HttpRequest(origin, verb, path, base, code_id(file, method.parent), is_declared=True)


def _or_else(base: PartialString, name: PartialString | None) -> PartialString:
    """Give a base URL such as `${orders.url}` the target service's name as a default, if it has no default."""
    given = [part for part in base if part]
    if name and len(given) == 1 and isinstance(given[0], SettingRef) and given[0].fallback is None:
        return (SettingRef(given[0].name, name),)
    return base


def bases_of(context: FileContext, site: Site, clients: Values) -> PartialStrings:
    """Find the base URLs of the HTTP clients used at a call: those given when they were made, or assigned later."""
    for made in context.made_along(clients, HttpClientRule):
        if found := context.strings(made.site, made.rule.base_url):
            return found
    if any(rule.changes_client for rule in context.rules.all(HttpClientRule)):
        held = {step for client in clients for step in trail(client)}
        for later in context.matching(HttpClientRule):
            if later.rule.changes_client and later.callee.via in held:
                return context.strings(later.site, later.rule.base_url)
    return context.texts.of(merge(_assigned(context, site, clients)))


def _assigned(context: FileContext, site: Site, clients: Values) -> Iterator[Values]:
    file, evaluator = context.file, context.evaluator
    for rule in context.rules.all(BasePropertyRule):
        *way, name = rule.name.split(".")
        holders = clients
        for step in way:
            holders = evaluator.members.of_all(holders, step)
        for store in file.stores.get(name, ()):
            # All injected clients are one value, known by its type. So an assignment counts only within its class.
            around = _class_around(file, file.bindings[store.binding].owner)
            counts = not rule.registered_by or around == _class_around(site.file, site.call.owner)
            if counts and any(each in holders for each in evaluator.evaluate(file, store.base)):
                yield evaluator.binding(file, store.binding, None)


def client_key(context: FileContext, site: Site, callee: Foreign) -> str:
    """Identify a call's injected HTTP client, to look up its base URL: by its name, or the class that uses it."""
    rules = [rule for rule in context.rules.all(BasePropertyRule) if rule.registered_by]
    fetches = tuple(f".{name}()" for rule in rules for name in rule.fetched_by)
    for value in trail(callee):
        if type(value) is Foreign and value.site is not None and value.name.endswith(fetches):
            return next(map(plain, context.strings(value.site, FIRST)), "")
    return _class_around(site.file, site.call.owner) if rules else ""


def _class_around(file: FileFacts, owner: int) -> str:
    while owner != MODULE and not file.definitions[owner].traits & Trait.CLASS:
        owner = file.definitions[owner].parent
    return code_id(file, owner)


def find_registered(context: FileContext) -> Iterator[RegisteredBase]:
    """The base URLs that the file sets up for clients that other code will use."""
    file = context.file
    for match in (each for each in context.matching(HttpClientRule) if each.rule.implements_type):
        given = context.argument(match.site, match.rule.base_url)
        for base in context.texts.of(given) or bases_of(context, match.site, given):
            yield from (RegisteredBase(context.origin(match.site), each, base) for each in _types(context, match.site))
    for rule in context.rules.all(BasePropertyRule):
        # As in `AddHttpClient<Cart>(client => client.BaseAddress = new Uri(url))`.
        for binding in (file.bindings[store.binding] for store in file.stores.get(rule.name, ())):
            passed_to = None if binding.owner == MODULE else file.definitions[binding.owner].passed_to
            if passed_to is None or type(binding.value) is not Result:
                continue
            call, made = file.calls[passed_to], Site(file, file.calls[binding.value.call])
            while call.name not in rule.registered_by and (earlier := call_before(file, call)):
                call = earlier
            site = Site(file, call)
            clients = [*_types(context, site), *map(plain, context.strings(site, FIRST))]
            for base in context.strings(made, FIRST) if call.name in rule.registered_by else ():
                yield from (RegisteredBase(context.origin(made), client, base) for client in clients)


def _types(context: FileContext, site: Site) -> list[str]:
    values = (each for written in site.call.type_arguments for each in context.evaluator.evaluate(site.file, written))
    return [code_id(each.file, each.index) for each in values if type(each) is Class]
