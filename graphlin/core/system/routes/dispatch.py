"""Finds the routes of a hand-written router: a handler that tests the request's path, or passes it to one that does."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Defined, Name
from graphlin.core.facts.file import PathMatch, RequestTest
from graphlin.core.link.values import Foreign, Function, Site
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import FIRST
from graphlin.core.system.routes.answers import delegates, routes_of, tested_methods, verbs_tested
from graphlin.core.system.routes.findings import FoundRoute
from graphlin.core.system.routes.handlers import Answer
from graphlin.core.system.routes.paths import from_pattern
from graphlin.core.system.strings import is_known, plain

_CALLS_DEEP = 2
"""A function that is further from the server's handler tests paths for some other reason than routing."""


def routes_within(context: FileContext, route: FoundRoute, answers: list[Answer]) -> Iterator[FoundRoute]:
    """The routes that a route's handlers tell apart below its path, as in `if (url.pathname === "/a")`."""
    prefix = plain(route.path).rstrip("*")
    for answer in _routers(context, answers):
        file, tests = answer.handler.file, answer.handler.definition.request_tests
        of_methods = [each for each in tests if not each.path]
        for test in tests:
            paths = [each for each in _paths(context, answer, test) if each.startswith(prefix)]
            inner = [each for each in tests if each is not test and _is_inside(each, test)]
            if not paths or any(each.path and each.start_line > test.start_line for each in inner):
                continue
            around = (verb for each in of_methods if _is_inside(test, each) for verb in verbs_tested(each))
            verbs, handlers = verbs_tested(test) or [*around], delegates(context, answer, test)
            found = dict.fromkeys(verbs, handlers) or _by_inner_tests(context, answer, inner, handlers)
            cited = (context.cite(file, test.start_line, test.end_line), *route.origin.evidence)
            for path in paths:
                located = replace(route, origin=replace(route.origin, evidence=cited), path=(path,), is_loose=False)
                yield from routes_of(context, located, found or {route.method: handlers})


def _by_inner_tests(
    context: FileContext, answer: Answer, inner: list[RequestTest], handlers: list[Answer]
) -> dict[str, list[Answer]]:
    """The HTTP methods that a path's branch tests for, or that the function to which it hands the request does."""
    if inner:
        return tested_methods(context, answer, [each for each in inner if not each.path])
    return tested_methods(
        context, handlers[0], handlers[0].handler.definition.request_tests if answer != handlers[0] else ()
    )


def _is_inside(inner: RequestTest, outer: RequestTest) -> bool:
    return outer.start_line <= inner.start_line < outer.end_line and inner.end_line <= outer.end_line


def _routers(context: FileContext, answers: list[Answer]) -> Iterator[Answer]:
    """The handlers, and the functions that they pass the request to which tell several paths apart."""
    yield from answers
    seen = {each.handler for each in answers}
    for _ in range(_CALLS_DEEP):
        passed = {callee: each for each in answers for callee in _passed_to(context, each) if callee not in seen}
        answers = [caller._replace(handler=callee) for callee, caller in passed.items()]
        seen.update(passed)
        yield from (each for each in answers if _tests_several(each))


def _tests_several(answer: Answer) -> bool:
    return len({each.start_line for each in answer.handler.definition.request_tests if each.path}) > 1


def _passed_to(context: FileContext, answer: Answer) -> Iterator[Function]:
    """The functions that a handler gives its parameters to. With none, they are the other methods of its object."""
    if type(handler := answer.handler) is not Function:
        return
    evaluator, names = context.evaluator, {each.name for each in handler.definition.parameters}
    body = evaluator.project.body(handler.file, handler.definition)
    callbacks = (
        handler.file.definitions[each.definition] for call in body for each in call.arguments if type(each) is Defined
    )
    for call in (*body, *(call for each in callbacks for call in evaluator.project.body(handler.file, each))):
        is_given = any(type(each) is Name and each.name in names for each in call.arguments)
        if is_given or (not names and type(call.callee) is Attribute and type(call.callee.base) is not Attribute):
            callees = evaluator.calls.callees(Site(handler.file, call))
            yield from (each for each in callees if type(each) is Function)


def _paths(context: FileContext, answer: Answer, test: RequestTest) -> list[str]:
    values = context.evaluator.evaluate(answer.handler.file, test.path)
    if test.match == PathMatch.REGEX:
        compiled = (context.argument(each.site, FIRST) for each in values if type(each) is Foreign and each.site)
        values += tuple(each for given in compiled for each in given)
    known = filter(is_known, map(plain, context.texts.of(values)))
    texts = map(from_pattern, known) if test.match == PathMatch.REGEX else known
    return [each + "*" * (test.match == PathMatch.PREFIX) for each in texts if each.startswith("/")]
