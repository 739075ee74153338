"""Finds the middleware that calls such as `app.use(auth)` put in front of a router's routes."""

from collections.abc import Iterable, Iterator

from graphlin.core.facts.expressions import Expression, Record
from graphlin.core.link.values import Foreign, Function, Literal, Site, Values, trail
from graphlin.core.system.definitions import short_name
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.guards import Guards, guards_in_options, guards_named
from graphlin.core.system.packs.rules import FIRST
from graphlin.core.system.routes.arguments import paths_given
from graphlin.core.system.routes.findings import Middleware, Router
from graphlin.core.system.routes.rules import MiddlewareRule, MountRule, RouterRule, RouteRule
from graphlin.core.system.strings import plain

_ERROR_HANDLER_PARAMETERS = 4


def middleware_of(
    context: FileContext,
    site: Site,
    rule: MountRule | MiddlewareRule,
    router: Router,
    callee: Foreign | None,
    decorated: Values,
) -> Iterator[Middleware]:
    """The middleware that a call adds to a router. If the call is a decorator, that is the function `decorated`."""
    if isinstance(rule, MountRule):
        given = site.call.arguments[bool(paths_given(context, site, rule.prefix)) :]
        guards = middleware_among(context, site, given) if rule.takes_middleware else ()
    elif rule.on_route and callee and any(context.made_along((callee,), RouteRule)):
        return
    else:
        names = (short_name(each) for each in decorated if type(each) is Function)
        guards = tuple(names) or middleware_in(context, site, rule)
    key = rule.framework if isinstance(rule, MiddlewareRule) and rule.framework else router.innermost_key
    if guards and key:
        yield Middleware(context.origin(site), key, paths_given(context, site, rule.prefix), guards, rule.applies_to)


def middleware_in(context: FileContext, site: Site, rule: MiddlewareRule) -> Guards:
    """The middleware that a call such as `Use(auth)` is given, or the call's own name if it is the guard itself."""
    if rule.events and not any(plain(each) in rule.events for each in context.strings(site, FIRST)):
        return ()
    if rule.is_guard:
        return (site.call.name,)
    given = (*site.call.type_arguments, *site.call.arguments)
    return (*guards_in_options(context, site), *middleware_among(context, site, given))


def middleware_among(context: FileContext, site: Site, arguments: Iterable[Expression | None]) -> Guards:
    """Name those of a call's arguments that may be middleware: not paths, options, routers or handlers of errors."""
    values = ((each, context.evaluator.evaluate(site.file, each, site.frame)) for each in arguments)
    return guards_named(context, site, (each for each, found in values if _may_be_middleware(context, found)))


def _may_be_middleware(context: FileContext, values: Values) -> bool:
    steps = (step.name.removesuffix("()") for each in values for step in trail(each) if type(step) is Foreign)
    return not any(map(context.rules.table(RouterRule).match, steps)) and not any(
        (type(each) is Literal and type(each.expression) is Record)
        or (type(each) is Function and len(each.definition.parameters) == _ERROR_HANDLER_PARAMETERS)
        for each in values
    )
