"""The address to which a client's requests are relative."""

from collections.abc import Iterator

from attrs import frozen

from graphlin.core.facts.expressions import MODULE, Attribute, Result
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Site, Values, merge, trail
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.requests.clients import BASES, IMPLEMENTS, REGISTERS
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import PartialString, PartialStrings, plain

_BASE_ADDRESS = "BaseAddress"


@frozen
class Registered:
    """A base address that a dependency container gives to a client."""

    origin: Origin
    client: str
    """The id of the class or interface that is handed the client, or the client's name."""
    base: PartialString


def bases_of(context: FileContext, site: Site, clients: Values) -> PartialStrings:
    for value in (step for client in clients for step in trail(client)):
        if type(value) is Foreign and value.site is not None:
            rule = BASES.match(value.name.removesuffix("()"))
            if rule and (found := context.phrases(value.site, rule.base)):
                return found
    file, evaluator, members = context.file, context.evaluator, context.evaluator.members
    # All injected clients are one value, known by its type. So an assignment counts only within its class.
    assigned = merge(
        evaluator.binding(file, store.binding, None)
        for store in file.stores.get(_BASE_ADDRESS, ())
        if _class_around(file, file.bindings[store.binding].owner) == _class_around(site.file, site.call.owner)
        and any(each in clients for each in evaluator.evaluate(file, store.base))
    )
    return context.texts.of(assigned or members.stored(file, members.of_all(clients, "defaults"), "baseURL"))


def client_of(context: FileContext, site: Site, callee: Foreign) -> str:
    """What a container would know the client of this call by."""
    for value in trail(callee):
        if type(value) is Foreign and value.site is not None and value.name.endswith(".CreateClient()"):
            return next(map(plain, context.phrases(value.site, Argument(0))), "")
    return _class_around(site.file, site.call.owner)


def _class_around(file: FileFacts, owner: int) -> str:
    while owner != MODULE and not file.definitions[owner].traits & Trait.CLASS:
        owner = file.definitions[owner].parent
    return code_id(file, owner)


def find_registered(context: FileContext) -> Iterator[Registered]:
    file = context.file
    for match in context.matches(IMPLEMENTS):
        given = context.argument(match.site, Argument(0))
        for base in context.texts.of(given) or bases_of(context, match.site, given):
            yield from (Registered(context.origin(match.site), client, base) for client in _types(context, match.site))
    for binding in (file.bindings[store.binding] for store in file.stores.get(_BASE_ADDRESS, ())):
        passed_to = None if binding.owner == MODULE else file.definitions[binding.owner].passed_to
        if passed_to is None or type(binding.value) is not Result:
            continue
        call, made = file.calls[passed_to], Site(file, file.calls[binding.value.call])
        while call.name not in REGISTERS and type(call.callee) is Attribute and type(call.callee.base) is Result:
            call = file.calls[call.callee.base.call]
        site = Site(file, call)
        clients = [*_types(context, site), *map(plain, context.phrases(site, Argument(0)))]
        for base in context.phrases(made, Argument(0)) if call.name in REGISTERS else ():
            yield from (Registered(context.origin(made), client, base) for client in clients)


def _types(context: FileContext, site: Site) -> Iterator[str]:
    for written in site.call.type_arguments:
        for value in context.evaluator.evaluate(site.file, written):
            if type(value) is Class:
                yield code_id(value.file, value.index)
