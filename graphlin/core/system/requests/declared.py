"""Finds the requests of clients that a tool writes: from an annotated interface, or from OpenAPI."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import Trait
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Site, Values
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.packs.rules import NO_ARGUMENT
from graphlin.core.system.requests.findings import HttpRequest
from graphlin.core.system.requests.generated import operation_key
from graphlin.core.system.requests.methods import given_method, named_method
from graphlin.core.system.requests.rules import (
    HttpInterfaceRule,
    RequestAnnotationRule,
)
from graphlin.core.system.routes.rules import ControllerRule
from graphlin.core.system.strings import PartialString, SettingRef, interpolated, plain

_EXPORT_OR_METHOD = re.compile(r"[\w.-]+(\.\w*(Api|Client|Service|Factory)\(\)(\.\w+)?)?\.\w+")


def generated_requests(context: FileContext, site: Site, callees: Values) -> Iterator[HttpRequest]:
    """Find the HTTP request that a call sends, if it calls an API client that was generated from OpenAPI."""
    in_browser = context.resolver.runs_in_browsers
    for callee in callees:
        if type(callee) is Foreign and _may_be_generated(callee.name, context.packages):
            operations = context.evaluator.project.lookup(operation_key(callee.name.rpartition(".")[2]))
            if len(set(operations)) == 1:
                method, _, path = operations[0].partition(" ")
                yield HttpRequest(context.origin(site), method, (path,), may_be_in_browser=in_browser)


def _may_be_generated(name: str, packages: frozenset[str]) -> bool:
    """Whether a callee is in one of the project's files that were not parsed, or is a method of a class there."""
    return _EXPORT_OR_METHOD.fullmatch(name) is not None and name.partition(".")[0] not in packages


def declared_requests(context: FileContext) -> Iterator[HttpRequest]:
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
