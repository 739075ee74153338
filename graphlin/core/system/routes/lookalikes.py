"""Finds tentative routes on a router that no pack describes: calls that look like `get("/a", handler)`."""

from collections.abc import Container, Iterator

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Name, Result, Template, Text
from graphlin.core.facts.file import Call
from graphlin.core.link.values import Function, Site
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import FIRST, matches
from graphlin.core.system.routes.answers import by_method, routes_of
from graphlin.core.system.routes.arguments import paths_at, readable, verb_of
from graphlin.core.system.routes.findings import ANY, FoundRoute, Router
from graphlin.core.system.routes.handlers import HandlerSearch
from graphlin.core.system.routes.middleware import middleware_among
from graphlin.core.system.routes.rules import LookalikeRule


class Lookalikes:
    """Reads one file's calls that are given a path and a function which takes a request."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._rule = context.rules.joined(LookalikeRule)

    def find(self, read: Container[Call]) -> Iterator[FoundRoute]:
        """The routes of the file's calls, except those that were `read` by a framework's rules."""
        context = self._context
        for site in context.named(self._rule.routes):
            if site.call not in read and site.call.arguments and type(site.call.callee) is Attribute:
                has_path = len(site.call.arguments) > 1 and _is_text(site.call.arguments[0], "/")
                if (groups := self._groups(site.call)) or has_path:
                    yield from self._routes(site, groups)

    def is_in_group(self, call: Call) -> bool:
        return call.name in self._rule.routes and bool(self._groups(call))

    def _routes(self, site: Site, groups: list[Site]) -> Iterator[FoundRoute]:
        context, arguments = self._context, site.call.arguments
        answers = HandlerSearch(context).of_written(site.file, arguments[-1], None)
        first = (each.handler.definition.parameters[:1] for each in answers if type(each.handler) is Function)
        if not any(matches(each.name.lstrip("_"), self._rule.request_names) for given in first for each in given):
            return
        guards = [name for each in (*groups, site) for name in self._middleware(each, each is site)]
        prefixes = tuple(paths_at(context, each, FIRST) for each in groups)
        router, verb = Router("", prefixes, is_served=False), verb_of(site.call.name) or ANY
        for path in readable(context.strings(site, FIRST)) or ((),):
            route = FoundRoute(context.origin(site), router, verb, path, (), guards=tuple(guards), is_loose=True)
            yield from routes_of(context, route, by_method(context, answers, [verb]))

    def _middleware(self, site: Site, ends_in_handler: bool) -> tuple[str, ...]:
        return middleware_among(self._context, site, site.call.arguments[: -1 if ends_in_handler else None])

    def _groups(self, call: Call) -> list[Site]:
        """The calls such as `Group("/a", …)` that a call is chained to or written inside, outermost first."""
        file, calls = self._context.file, dict[Call, None]()
        written, owner = call.callee, call.owner
        while isinstance(written, Attribute | Name | Result):
            if isinstance(written, Result):
                if file.calls[written.call] in calls:
                    break
                calls[file.calls[written.call]] = None
                written = file.calls[written.call].callee
            elif isinstance(written, Name):
                held = file.bindings[written.bindings[0]].value if written.bindings else None
                written = held if type(held) is Result else None
            else:
                written = written.base
        while owner != MODULE:
            if (passed_to := file.definitions[owner].passed_to) is not None:
                calls[file.calls[passed_to]] = None
            owner = file.definitions[owner].parent
        opening = (each for each in reversed(calls) if each.name in self._rule.groups and each.arguments)
        return [Site(file, each) for each in opening if _is_text(each.arguments[0], "")]


def _is_text(written: Expression | None, start: str) -> bool:
    text = written.value if type(written) is Text else written.pieces[0] if type(written) is Template else None
    return text is not None and text.startswith(start)
