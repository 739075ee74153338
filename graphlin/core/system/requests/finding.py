"""Finds the requests that a file makes."""

import re
from collections.abc import Iterator

from attrs import frozen

from graphlin.core.facts.expressions import MODULE, Expression, Record, Template, Text
from graphlin.core.facts.file import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, Values
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch
from graphlin.core.system.packs.calls import ArgumentPlace
from graphlin.core.system.requests.bases import RegisteredBase, bases_of, client_key, find_registered
from graphlin.core.system.requests.generated import operation_key
from graphlin.core.system.requests.rules import (
    GeneratedClientRule,
    HttpInterfaceRule,
    RequestAnnotationRule,
    RequestRule,
)
from graphlin.core.system.routes.paths import VERBS
from graphlin.core.system.strings import HOLE, PartialString, SettingRef, interpolated, plain

_VERB = re.compile(rf"(?:Http|Method)?({'|'.join(VERBS)})", re.IGNORECASE)


@frozen
class HttpRequest:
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
        return "/" in "".join(argument.pieces) or any(_may_be_path(hole, in_browser) for hole in argument.holes)
    return type(argument) is Text and argument.value is not None and (in_browser or "/" in argument.value)


def _requests(context: FileContext, match: RuleMatch[RequestRule], origin: Origin) -> Iterator[HttpRequest]:
    rule, site, callee = match.rule, match.site, match.callee
    method = (
        _given_method(context, site, rule.method, rule.default_method)
        if rule.method
        else _named_method(callee) or rule.default_method
    )
    bases, client = bases_of(context, site, (callee.via,) if callee.via else ()), client_key(context, site, callee)
    for url in context.strings(site, rule.url) or (((HOLE,),) if bases or client else ()):
        for base in bases or ((),):
            yield HttpRequest(origin, method, url, base, client, may_be_in_browser=context.resolver.runs_in_browsers)


def _named_method(callee: Foreign) -> str:
    """The verb that begins the nearest name in a chain of calls, as `post` does in `client.post().uri(url)`."""
    names = callee.name.split(".")[:0:-1] or [callee.name]
    return next((found[1].upper() for found in map(_VERB.match, names) if found), "")


def _given_method(context: FileContext, site: Site, wanted: ArgumentPlace, default: str = "") -> str:
    """The HTTP method that an argument names, as text or as a constant. It is empty if there may be several."""
    given = context.argument(site, wanted)
    names = [
        *map(plain, context.texts.of(given)),
        *(each.name.rpartition(".")[2] for each in given if type(each) is Foreign),
    ]
    return "" if len(names) > 1 else next((found[1].upper() for found in map(_VERB.match, names) if found), default)


def _generated(context: FileContext, site: Site, callees: Values) -> Iterator[HttpRequest]:
    """The request that a call sends if it is to an operation of a generated client."""
    for callee in callees:
        if type(callee) is Foreign and callee.certain and "()" not in callee.name and "." in callee.name:
            operations = context.evaluator.project.lookup(operation_key(callee.name.rpartition(".")[2]))
            if len(operations) == 1 and callee.name.partition(".")[0] not in context.packages:
                method, _, path = operations[0].partition(" ")
                yield HttpRequest(
                    context.origin(site), method, (path,), may_be_in_browser=context.resolver.runs_in_browsers
                )


def _declared(context: FileContext) -> Iterator[HttpRequest]:
    """The requests that annotations declare on the methods of an interface."""
    file, clients = context.file, context.annotated(HttpInterfaceRule)
    for index, (mark, *_) in context.annotated(RequestAnnotationRule).items():
        method = file.definitions[index]
        client = clients[method.parent][0] if method.parent in clients else None
        if method.traits & Trait.CLASS or method.parent == MODULE or (mark.rule.needs_interface and client is None):
            continue
        verb = _given_method(context, mark.site, mark.rule.method) or _named_method(mark.callee)
        sites = (mark.site, client.site) if client else (mark.site,)
        origin = Origin(file.path, code_id(file, index), context.origin(*sites).evidence)
        prefix = next(iter(context.strings(client.site, client.rule.prefix)), ()) if client else ()
        service = next(iter(context.strings(client.site, client.rule.service)), None) if client else None
        for written in (context.strings(client.site, client.rule.base_url) if client else ()) or ((),):
            base = _or_else(interpolated(plain(written)), service)
            for url in context.strings(mark.site, mark.rule.url) or ((),):
                yield HttpRequest(
                    origin, verb, (*prefix, "/", *url), base, code_id(file, method.parent), is_declared=True
                )


def _or_else(base: PartialString, name: PartialString | None) -> PartialString:
    """The base URL, with the service's name for a fallback if it is only a setting that has none."""
    given = [part for part in base if part]
    if name and len(given) == 1 and isinstance(given[0], SettingRef) and given[0].fallback is None:
        return (SettingRef(given[0].name, name),)
    return base
