"""Finds the base URLs to which the requests of HTTP clients are relative."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Result
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Site, Values, merge, trail
from graphlin.core.system.file_context import FileContext, call_before
from graphlin.core.system.packs.rules import FIRST
from graphlin.core.system.requests.findings import RegisteredBase
from graphlin.core.system.requests.rules import (
    BasePropertyRule,
    HttpClientRule,
)
from graphlin.core.system.strings import PartialStrings, plain


def sender_of(context: FileContext, made: Site, names: tuple[str, ...]) -> Foreign | None:
    """Find the client's method that sends a request which was made apart, as in `client.SendAsync(request)`."""
    file, owner = made.file, made.call.owner
    body = context.evaluator.project.body(file, file.definitions[owner]) if names and owner != MODULE else ()
    for site in (Site(file, call, made.frame) for call in body if call.name in names):
        if any(type(each) is Foreign and each.site == made for each in context.argument(site, FIRST)):
            return next((each for each in context.evaluator.calls.callees(site) if type(each) is Foreign), None)
    return None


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
