"""Finds the requests that a file makes."""

import re
from collections.abc import Iterator

from attrs import frozen

from graphlin.core.facts.expressions import MODULE, Expression, Record, Template, Text
from graphlin.core.facts.file import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, Values
from graphlin.core.system.file_context import FileContext, Match, Origin
from graphlin.core.system.requests.bases import Registered, bases_of, client_of, find_registered
from graphlin.core.system.requests.clients import DECLARED_CLIENTS, DECLARED_REQUESTS, MAPPINGS, METHODS, SENDS, Sends
from graphlin.core.system.requests.generated import operation_key
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import HOLE, PartialString, Variable, interpolated, plain

_VERB = re.compile(rf"(?:Http|Method)?({'|'.join(METHODS)})", re.IGNORECASE)
_SCRIPTS = ("javascript", "typescript")


@frozen
class Request:
    origin: Origin
    method: str
    """Empty where it is not known."""
    url: PartialString
    base: PartialString = ()
    client: str = ""
    """See `Registered`."""
    is_declared: bool = False
    """By an annotation, so it is sent only where the method is called."""


def find_requests(context: FileContext) -> Iterator[Request | Registered]:
    yield from find_registered(context)
    for match in context.matches(SENDS):
        yield from _requests(context, match, context.origin(match.site))
    is_script = context.file.language in _SCRIPTS
    calls, outline = context.file.calls, context.outline
    given_paths = {at for at in outline.given_data for each in calls[at].arguments if _may_be_path(each, is_script)}
    for site in context.sites(sorted(given_paths.difference(outline.classes))):
        for match in context.matches_within(site, context.callees(site), SENDS):
            yield from _requests(context, match, context.origin(site, match.site))
    for site, callees in context.every_call() if is_script else ():
        if callees and type(callees[0]) is not Function:
            yield from _generated(context, site, callees)
    yield from _declared(context)


def _may_be_path(argument: Expression | None, is_script: bool) -> bool:
    if type(argument) is Record:
        return "url" in argument.keys
    if type(argument) is Template:
        return "/" in "".join(argument.pieces) or any(_may_be_path(hole, is_script) for hole in argument.holes)
    return type(argument) is Text and argument.value is not None and (is_script or "/" in argument.value)


def _requests(context: FileContext, match: Match[Sends], origin: Origin) -> Iterator[Request]:
    method, bases = (
        _method(context, match),
        bases_of(context, match.site, (match.callee.via,) if match.callee.via else ()),
    )
    client = client_of(context, match.site, match.callee) if context.file.language == "csharp" else ""
    for url in context.phrases(match.site, match.rule.url) or (((HOLE,),) if bases or client else ()):
        for base in bases or ((),):
            yield Request(origin, method, url, base, client)


def _method(context: FileContext, match: Match[Sends]) -> str:
    rule = match.rule
    if rule.method is None:
        names = match.callee.name.split(".")[:0:-1] or [match.callee.name]
    else:
        given = context.argument(match.site, rule.method)
        names = [plain(phrase) for phrase in context.texts.of(given)]
        names += [value.name.rpartition(".")[2] for value in given if type(value) is Foreign]
        if len(names) > 1:
            return ""
    return next((found[1].upper() for found in map(_VERB.match, names) if found), rule.default_method)


def _generated(context: FileContext, site: Site, callees: Values) -> Iterator[Request]:
    """Calls of a generated client's operations."""
    for callee in callees:
        if type(callee) is Foreign and callee.certain and "()" not in callee.name and "." in callee.name:
            operations = context.evaluator.project.lookup(operation_key(callee.name.rpartition(".")[2]))
            if len(operations) == 1 and callee.name.partition(".")[0] not in context.packages:
                method, _, path = operations[0].partition(" ")
                yield Request(context.origin(site), method, (path,))


def _declared(context: FileContext) -> Iterator[Request]:
    file = context.file
    clients = {match.site.call: match for match in context.matches(DECLARED_CLIENTS)}
    tables = (DECLARED_REQUESTS, MAPPINGS) if clients else (DECLARED_REQUESTS,)
    mappings = {match.site.call: match for table in tables for match in context.matches(table)}
    for index, method in enumerate(file.definitions if mappings else ()):
        interface = file.definitions[method.parent]
        client = next((clients[file.calls[each]] for each in interface.decorators if file.calls[each] in clients), None)
        mapping = next((mappings[file.calls[each]] for each in method.decorators if file.calls[each] in mappings), None)
        if mapping is None or method.traits & Trait.CLASS or method.parent == MODULE:
            continue
        if client is None and MAPPINGS.match(mapping.callee.name):
            continue
        verb = _method(context, Match(Sends("", "", method=Argument(None, "method")), mapping.site, mapping.callee))
        sites = (mapping.site, client.site) if client else (mapping.site,)
        origin = Origin(file.path, code_id(file, index), context.origin(*sites).evidence)
        prefix = next(iter(context.phrases(client.site, Argument(None, "path"))), ()) if client else ()
        name = next(iter(context.phrases(client.site, Argument(None, "name value"))), None) if client else None
        for base in (context.phrases(client.site, client.rule.base) if client else ()) or ((),):
            for url in context.phrases(mapping.site, mapping.rule.url) or ((),):
                path, known_as = (*prefix, "/", *url), code_id(file, method.parent)
                yield Request(
                    origin,
                    verb or _method(context, mapping),
                    path,
                    _or_else(interpolated(plain(base)), name),
                    known_as,
                    True,
                )


def _or_else(base: PartialString, name: PartialString | None) -> PartialString:
    """Where a declared client's URL is a setting that is not seen, the service that it names is meant."""
    given = [part for part in base if part]
    if name and len(given) == 1 and isinstance(given[0], Variable) and given[0].fallback is None:
        return (Variable(given[0].name, name),)
    return base
