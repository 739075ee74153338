"""Finds tentative routes on a router that no pack describes: calls that look like `get("/a", handler)`."""

from collections.abc import Container, Iterator

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Items, Name, Record, Result, Template, Text
from graphlin.core.facts.file import Call, CallKind
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Site
from graphlin.core.system.call_values import written_values
from graphlin.core.system.definitions import class_member, own_lineage
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.guards import written_name
from graphlin.core.system.packs.rules import FIRST, matches
from graphlin.core.system.routes.answers import by_method, routes_of
from graphlin.core.system.routes.arguments import UNREADABLE, paths_at, readable, verb_of, verbs_of
from graphlin.core.system.routes.findings import ANY, FoundRoute, InheritedRoutes, Router
from graphlin.core.system.routes.handlers import Answer, Handler, HandlerSearch, verb_methods
from graphlin.core.system.routes.middleware import middleware_among
from graphlin.core.system.routes.rules import LookalikeRule
from graphlin.core.system.strings import plain

_UNKNOWN = Router("", is_served=False)


class Lookalikes:
    """Reads one file's calls, records and classes that join a path to a function which takes a request."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._rule = context.rules.joined(LookalikeRule)

    def find(self, read: Container[Call]) -> Iterator[FoundRoute | InheritedRoutes]:
        """The routes of the file's calls, except those that were `read` by a framework's rules."""
        context = self._context
        for site in context.named(self._rule.routes):
            if site.call not in read and site.call.arguments and type(site.call.callee) is Attribute:
                if matches(written_name(context.file, site.call.callee.base).lower(), self._rule.ignored_receivers):
                    continue
                start = "" if type(site.call.arguments[-1]) is Record else "/"
                has_path = len(site.call.arguments) > 1 and _is_text(site.call.arguments[0], start)
                if (groups := self._groups(site.call)) or has_path:
                    yield from self._routes(site, groups)
        if matches(context.file.path.lower(), self._rule.table_files):
            yield from self._of_records()
        for index, definition in enumerate(context.file.definitions if self._rule.classes else ()):
            if definition.bases and matches(definition.name, self._rule.classes):
                yield from self._of_class(Class(context.file, index))

    def _of_records(self) -> Iterator[FoundRoute]:
        """The routes of records such as `{method: "GET", path: "/a", handler: show}`, wherever they are used."""
        context, file = self._context, self._context.file
        sites = [Site(file, call) for call in file.calls if call.keywords and call.kind == CallKind.NEW]
        held = list(written_values(file))
        for written, owner, line in held:
            if type(written) is Record and None not in written.keys:
                fields = dict(zip(map(str, written.keys), written.values, strict=True))
                sites.append(Site(file, Call(None, (), fields, owner, line, line)))
            parts = written.items if type(written) is Items else written.values if type(written) is Record else ()
            held += [(each, owner, line) for each in parts if isinstance(each, Items | Record)]
        for site in sites:
            named = {key.lower(): value for key, value in (site.call.keywords or {}).items()}
            paths = [named[key] for key in self._rule.path_keys if _is_text(named.get(key), "/")]
            handler = next((value for key, value in named.items() if key.startswith("handle")), None)
            if paths and handler and "method" in named and not is_inline_test(file, site.call.owner):
                verbs = verbs_of(context, context.evaluator.evaluate(file, named["method"]))
                answers = HandlerSearch(context).of_written(file, handler, None)
                for path in context.texts.of(context.evaluator.evaluate(file, paths[0])) if answers else ():
                    route = FoundRoute(context.origin(site), _UNKNOWN, ANY, path, (), is_loose=True)
                    yield from routes_of(context, route, by_method(context, answers, verbs))

    def _of_class(self, view: Class) -> Iterator[FoundRoute | InheritedRoutes]:
        """The routes of a class such as `UserView`, whose methods are named after HTTP's and take a request."""
        context = self._context
        methods = {verb: each for verb, each in verb_methods(context, view).items() if self._takes_request(each)}
        bases = own_lineage(context, view)[1:] if methods else []
        yield from (InheritedRoutes(code_id(each.file, each.index)) for each in bases)
        given = (context.texts.of(class_member(context, view, name)) for name in self._rule.path_attributes if methods)
        paths = [each for texts in given for each in texts if plain(each).startswith("/")]
        router = Router(code_id(view.file, view.index), is_served=False)
        answers = {verb: [Answer(each)] for verb, each in methods.items()}
        for path in paths or UNREADABLE:
            route = FoundRoute(
                context.origin_of(view.index), router, ANY, path, (), is_template=not paths, is_loose=True
            )
            yield from routes_of(context, route, answers)

    def _takes_request(self, handler: Handler) -> bool:
        names = filter(None, (each.name.lstrip("_") for each in handler.definition.parameters))
        return matches(next(names, ""), self._rule.request_names)

    def is_in_group(self, call: Call) -> bool:
        return call.name in self._rule.routes and bool(self._groups(call))

    def _routes(self, site: Site, groups: list[Site]) -> Iterator[FoundRoute]:
        context, arguments = self._context, site.call.arguments
        answers = HandlerSearch(context).of_handler(site.file, arguments[-1], None)
        is_record = type(arguments[-1]) is Record  # It may be a client's options, unless it lists HTTP methods.
        if not any(each.verb or (not is_record and self._takes_request(each.handler)) for each in answers):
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
        if self._context.outline.written.keys().isdisjoint(self._rule.groups):
            return []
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
