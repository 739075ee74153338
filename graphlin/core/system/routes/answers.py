"""Sorts a path's handlers by the HTTP methods that they answer, and makes a route for each method."""

from collections.abc import Container, Iterator, Sequence

from msgspec.structs import replace

from graphlin.core.facts.expressions import Name, Result
from graphlin.core.facts.file import HTTP_METHODS, Call, RequestTest
from graphlin.core.link.values import Class, Function, Site
from graphlin.core.system.definitions import class_member, ids_of
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.guards import guards_of
from graphlin.core.system.routes.arguments import listed_verbs, verbs_of
from graphlin.core.system.routes.findings import ANY, FoundRoute
from graphlin.core.system.routes.handlers import Answer, Handler, HandlerSearch, verb_methods
from graphlin.core.system.routes.rules import HandlerClassRule, ViewDecoratorRule

ByMethod = dict[str, list[Answer]]
"""The handlers of one path, by HTTP method."""


def by_method(context: FileContext, answers: list[Answer], verbs: Sequence[str] = (), default: str = ANY) -> ByMethod:
    """Sort handlers by HTTP method. `verbs` are those that the route is declared with, if any."""
    stated = [verb for verb in verbs if verb != ANY]
    found: ByMethod = {}
    for answer in answers:
        own = _own_methods(context, answer, is_open=not stated and (bool(verbs) or default == ANY))
        fitting = {verb: each for verb, each in own.items() if not stated or verb in stated}
        for verb, answering in (fitting or {verb: [answer] for verb in verbs or [default]}).items():
            found.setdefault(verb, []).extend(answering)
    return found or {verb: [] for verb in verbs or [default]}


def routes_of(
    context: FileContext, route: FoundRoute, answers: ByMethod, declaring: Container[Call] = ()
) -> Iterator[FoundRoute]:
    """Complete a route for each HTTP method, with its handlers and guards, and the lines of their view classes."""
    for verb, answering in answers.items():
        own = [(*each.guards, *guards_of(context, each.handler, declaring)) for each in answering]
        guards = tuple(dict.fromkeys((*route.guards, *(name for names in own for name in names))))
        handlers = [found for each in answering for found in (each.handler, *_forwarded_to(context, each.handler))]
        lines = ((each.source.file, each.source.definition.start_line) for each in answering if each.source)
        cited = (*route.origin.evidence, *(context.cite(file, line, line) for file, line in lines))
        origin = replace(route.origin, evidence=tuple(dict.fromkeys(cited)))
        yield replace(route, origin=origin, method=verb, handlers=ids_of(handlers), guards=guards)


def _forwarded_to(context: FileContext, handler: Handler) -> list[Function]:
    """The function to which a handler written in place only passes the request: `(req) => users.list(req)`."""
    file, definition = handler.file, handler.definition
    if definition.passed_to is None or not definition.parameters:
        return []
    body, request = context.evaluator.project.body(file, definition), definition.parameters[0].name
    forwarding = [
        call for call in body[:2] if any(type(each) is Name and each.name == request for each in call.arguments)
    ]
    if len(body) > 2 or len(forwarding) != 1:
        return []
    return [
        each
        for each in context.evaluator.calls.callees(Site(file, forwarding[0], handler.closure))
        if type(each) is Function
    ]


def _own_methods(context: FileContext, answer: Answer, is_open: bool) -> ByMethod:
    """The HTTP methods that a handler is seen to answer. Its tests count only if the route `is_open` to all methods."""
    handler = answer.handler
    if answer.verb:
        return {answer.verb: [answer]}
    if isinstance(handler, Class):
        if views := verb_methods(context, handler):
            return {verb: [answer._replace(handler=each, source=handler)] for verb, each in views.items()}
        names = (each.methods_attribute for each in context.rules.all(HandlerClassRule) if each.methods_attribute)
        declared = tuple(each for name in names for each in class_member(context, handler, name))
        return {verb: [answer] for verb in verbs_of(context, declared)}
    tests = handler.definition.request_tests
    tested = {} if any(each.path for each in tests) else tested_methods(context, answer, tests)
    allowed = _restriction(context, handler)
    return {verb: tested.get(verb, [answer]) for verb in allowed} or (tested if is_open else {})


def tested_methods(context: FileContext, answer: Answer, tests: Sequence[RequestTest]) -> ByMethod:
    """The HTTP methods that a function answers, where its tests of the request's method make that plain."""
    found: ByMethod = {}
    for test in tests:
        for verb in verbs_tested(test):
            found[verb] = [*dict.fromkeys((*found.get(verb, [answer]), *delegates(context, answer, test)))]
    if only := next((each for each in tests if each.refuses_others), None):
        return {verb: found[verb] for verb in verbs_tested(only)}
    found.pop("OPTIONS", None)  # That is mostly a browser's preflight request.
    if any(each.is_closed for each in tests):
        return found
    return {"GET": [answer]} | found if "POST" in found else {}


def verbs_tested(test: RequestTest) -> list[str]:
    return [verb for bit, verb in enumerate(HTTP_METHODS) if test.methods >> bit & 1]


def delegates(context: FileContext, answer: Answer, test: RequestTest) -> list[Answer]:
    """The functions to which a branch hands the request, or else the handler that holds the branch."""
    file, calls = answer.handler.file, context.evaluator.calls
    found: list[Answer] = []
    for call in (file.calls[at] for at in test.call[-1:]):
        search, callees = HandlerSearch(context), calls.callees(Site(file, call))
        own = search.of(tuple(each for each in callees if type(each) is Function))
        found = search.of_written(file, call.callee, None) if type(call.callee) is Result else own
    return [each._replace(guards=(*answer.guards, *each.guards)) for each in found] or [answer]


def decorators_of(function: Function) -> Iterator[tuple[str, Site | None]]:
    """The name of each decorator on a function, with its call if it is written with arguments."""
    calls = function.file.calls
    for decorator in (calls[index] for index in function.definition.decorators):
        if type(decorator.callee) is Result:
            yield calls[decorator.callee.call].name, Site(function.file, calls[decorator.callee.call])
        else:
            yield decorator.name, None


def _restriction(context: FileContext, view: Function) -> Sequence[str]:
    """The HTTP methods to which a view's decorators restrict it, if they do."""
    for name, site in decorators_of(view):
        for rule in (each for each in context.rules.all(ViewDecoratorRule) if name in each.names):
            if verbs := (verbs_of(context, context.argument(site, rule.argument)) if site else ()) or rule.methods:
                return verbs
        if site and (verbs := listed_verbs(context, site)):
            return verbs
    return ()
