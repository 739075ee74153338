"""Finds the base URL to which a client's requests are relative."""

from collections.abc import Iterator

from attrs import frozen

from graphlin.core.facts.expressions import MODULE, Attribute, Result
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Site, Values, merge, trail
from graphlin.core.system.file_context import FIRST, FileContext, Origin
from graphlin.core.system.requests.rules import BasePropertyRule, HttpClientRule
from graphlin.core.system.strings import PartialString, PartialStrings, plain


@frozen
class RegisteredBase:
    """A finding that a dependency container gives this base URL to a client."""

    origin: Origin
    client: str
    """The id of the class or interface that is handed the client, or the client's name."""
    base: PartialString


def bases_of(context: FileContext, site: Site, clients: Values) -> PartialStrings:
    """The base URLs that the clients used at a call were made with or, failing that, assigned."""
    for value in (step for client in clients for step in trail(client)):
        made = context.made_by(value, HttpClientRule)
        if made and (found := context.strings(made.site, made.rule.base_url)):
            return found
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
            is_near = _class_around(file, file.bindings[store.binding].owner) == _class_around(
                site.file, site.call.owner
            )
            if (is_near or not rule.registered_by) and any(
                each in holders for each in evaluator.evaluate(file, store.base)
            ):
                yield evaluator.binding(file, store.binding, None)


def client_key(context: FileContext, site: Site, callee: Foreign) -> str:
    """What a container would know this call's client by: the name it was fetched with, or the class that uses it."""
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
            while (
                call.name not in rule.registered_by
                and type(call.callee) is Attribute
                and type(call.callee.base) is Result
            ):
                call = file.calls[call.callee.base.call]
            site = Site(file, call)
            clients = [*_types(context, site), *map(plain, context.strings(site, FIRST))]
            for base in context.strings(made, FIRST) if call.name in rule.registered_by else ():
                yield from (RegisteredBase(context.origin(made), client, base) for client in clients)


def _types(context: FileContext, site: Site) -> list[str]:
    values = (each for written in site.call.type_arguments for each in context.evaluator.evaluate(site.file, written))
    return [code_id(each.file, each.index) for each in values if type(each) is Class]
