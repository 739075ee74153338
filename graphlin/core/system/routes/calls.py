"""Reads the paths, HTTP methods and handlers of a call that adds routes, such as `app.get("/a", f)`."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE, Expression, Name, Spread
from graphlin.core.facts.file import Call
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Function, Site, Values, merge, trail
from graphlin.core.system.call_values import making_calls
from graphlin.core.system.definitions import class_around, class_member, class_or_self, decorated_by_calls
from graphlin.core.system.file_context import FileContext, call_before
from graphlin.core.system.guards import Guards, guards_in_options
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace
from graphlin.core.system.routes.answers import ByMethod, by_method, routes_of
from graphlin.core.system.routes.arguments import (
    UNREADABLE,
    first_text,
    is_given,
    paths_given,
    readable,
    verb_of,
    verbs_in_arguments,
    verbs_of,
)
from graphlin.core.system.routes.dispatch import routes_within
from graphlin.core.system.routes.findings import ANY, NO_PREFIX, FoundRoute, Router
from graphlin.core.system.routes.handlers import Answer, HandlerSearch, unwrapped
from graphlin.core.system.routes.middleware import middleware_among, middleware_in
from graphlin.core.system.routes.paths import from_pattern
from graphlin.core.system.routes.rules import MethodFilterRule, MiddlewareRule, RouteRule
from graphlin.core.system.routes.tables import entries
from graphlin.core.system.strings import HOLE, PartialString, PartialStrings, plain

_METHOD_AND_HOST = re.compile(r"(?:([A-Z]+)\s+)?([\w.:-]+(?=/))?")
_ACTION = re.compile(r"([\w,*]+):(\w+)")


class RouteCalls:
    """Turns the calls that one file makes, itself or through wrappers, into routes."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._chained: dict[type, dict[Site, list[Site]]] = {}

    def routes(self, site: Site, rule: RouteRule, router: Router, callee: Foreign | None) -> Iterator[FoundRoute]:
        context = self._context
        route = FoundRoute(context.origin(site), router, ANY, (), (), rule.parameters, rule.framework)
        route = replace(route, name=name) if (name := first_text(context, site, rule.name)) else route
        if rule.entries != NO_ARGUMENT:
            for entry in entries(context, site, context.argument(site, rule.entries)):
                yield from self._routes(route, entry, rule, callee)
        if rule.tests_paths:
            yield from routes_within(context, route, HandlerSearch(context).among(site))
        elif rule.entries == NO_ARGUMENT and (not rule.needs_path or _has_prefix(router)):
            yield from self._routes(route, site, rule, callee)

    def decorates(self, call: Call) -> bool:
        return call in self._decorated

    def decorated(self, site: Site) -> Values:
        """What a call is applied to as a decorator. Inside a wrapper, that is what the wrapper's call is applied to."""
        outermost = site.frame.stack[0] if site.frame and site.frame.stack else site
        return self._decorated.get(outermost.call, ())

    def _routes(self, route: FoundRoute, site: Site, rule: RouteRule, callee: Foreign | None) -> Iterator[FoundRoute]:
        context, call, router = self._context, site.call, route.router
        (handlers, guards), described = self._handlers(site, rule), self._description(site, rule)
        paths = self._paths(described, rule) if rule.path != NO_ARGUMENT else NO_PREFIX
        has_no_handler = rule.handler == NO_ARGUMENT or len(call.arguments) + len(call.keywords or ()) < 2
        if not paths:
            is_route = router.is_known and handlers and not has_no_handler and not rule.optional_path
            paths = self._chained_paths(site, rule, router, callee) or (UNREADABLE if is_route else ())
        elif (rule.needs_handler or has_no_handler) and not handlers and not self.decorates(call):
            return
        # In `app.cache.get("key", done)`, the receiver is only something that the application holds.
        holder = callee.via.name if callee and type(callee.via) is Foreign else ""
        is_router = (router.is_known or callee is not None) and (holder.endswith((")", ">")) or "()" not in holder)
        later = [name for each in self._later(MiddlewareRule).get(site, ()) for name in self._on_route(each)]
        guards = (*guards_in_options(context, described), *guards, *later)
        for written in readable(paths):
            method, path = _without_method(written, rule)
            if method or is_router or plain(path)[:1] in ("/", ""):
                path = () if rule.slash_is_prefix and path == ("/",) else path
                answers = {method: handlers} if method else self._answers(described, rule, handlers, callee)
                is_loose = HOLE in plain(path) or not any(answers.values())
                found = replace(route, path=path, guards=guards, is_loose=is_loose)
                is_open = not method and plain(path)[-1:] in ("/", "*", "")
                within = list(routes_within(context, found, handlers)) if is_open else []
                yield from within
                if len(within) < 2:  # One test of the path is an exception to what the handler does.
                    yield from routes_of(context, found, answers, self._declaring)

    def _on_route(self, site: Site) -> Guards:
        rules = (
            self._context.rules.table(MiddlewareRule).match(each.name)
            for each in self._context.callees(site)
            if type(each) is Foreign
        )
        return next((middleware_in(self._context, site, rule) for rule in rules if rule and rule.on_route), ())

    def _description(self, site: Site, rule: RouteRule) -> Site:
        """The call that holds the path and the method, which is another one in `add(Operation{Path: "/a"}, f)`."""
        given = self._context.argument(site, rule.described_by)
        return next(iter(making_calls(given)), site)

    def _handlers(self, site: Site, rule: RouteRule) -> tuple[list[Answer], Guards]:
        """The handlers of a call, and the middleware that it is given beside them."""
        context, arguments = self._context, site.call.arguments
        search = HandlerSearch(context, site)
        if decorated := self.decorated(site):
            return search.of(decorated), ()
        if rule.own_handlers:
            cls = class_around(Function(site.file, site.call.owner)) if site.call.owner != MODULE else None
            methods = merge(class_member(context, cls, name) for name in rule.own_handlers) if cls else ()
            return search.of(methods), ()
        if rule.handler is not None:
            at = rule.handler.position
            written = arguments[at] if at is not None and at < len(arguments) else None
            given = context.argument(site, rule.handler)
            if rule.actions != NO_ARGUMENT:
                given = tuple(class_or_self(each) for each in given)
            found = search.of(given) or search.of_handler(site.file, written, site.frame)
            return found, middleware_among(context, site, arguments[at + 1 :] if at and rule.takes_middleware else ())
        if not rule.takes_middleware:
            return search.among(site), ()
        for at in reversed(range(len(arguments))):
            handlers = search.of_handler(site.file, arguments[at], site.frame)
            counts = {len(each.handler.definition.parameters) for each in handlers}
            if not rule.error_handler_parameters or counts != {rule.error_handler_parameters}:
                after_path = min(at, (rule.path.position or 0) + 1) if context.strings(site, rule.path) else 0
                before = middleware_among(context, site, arguments[after_path:at])
                if inline := self._inline_before(site, search, at):
                    return [*inline, *handlers], middleware_among(context, site, arguments[after_path : at - 1])
                return handlers, (*before, *self._before_last(site, arguments[at], handlers))
        return [], ()

    def _inline_before(self, site: Site, search: HandlerSearch, at: int) -> list[Answer]:
        """The handler that is written in place before a last step which several routes share, such as `respond`."""
        call, last = site.call, site.call.arguments[at]
        if at < 2 or type(last) is not Name or self._last_names[last.name] < 2:
            return []
        found = search.of_written(site.file, call.arguments[at - 1], site.frame)
        return [
            each for each in found if each.handler.file is site.file and each.handler.definition.passed_to is not None
        ]

    @cached_property
    def _last_names(self) -> Counter[str]:
        given = (call.arguments[-1] for call in self._context.file.calls if len(call.arguments) > 2)
        return Counter(each.name for each in given if type(each) is Name)

    def _before_last(self, site: Site, written: Expression | None, handlers: list[Answer]) -> Guards:
        """The middleware in a list whose last item is the handler."""
        evaluator = self._context.evaluator
        base = written.base if type(written) is Spread else written
        lists = (containers.laid_out(evaluator, each) for each in evaluator.evaluate(site.file, base, site.frame))
        placed = [each for items in lists if handlers for each in (items or [])[:-1]]
        return tuple(
            name
            for file, item, frame in placed
            for name in middleware_among(self._context, Site(file, site.call, frame), [item])
        )

    def _paths(self, site: Site, rule: RouteRule) -> PartialStrings:
        """Read the paths of a call that may take a name before its path, or several paths in a row."""
        context, first = self._context, rule.path.position or 0
        paths = paths_given(context, site, rule.path)
        if rule.regex:
            return tuple((from_pattern(plain(each)),) for each in paths)
        if rule.may_be_named:
            # In `get("old", /^\/a/, show)` the path is no string, and the name is still no path.
            second = ArgumentPlace(first + 1)
            is_name = len(site.call.arguments) > first + 2 and any(plain(each)[:1].isalpha() for each in paths)
            is_name = is_name and not unwrapped(context, context.argument(site, second))
            return context.strings(site, second) or (() if is_name else paths)
        further = site.call.arguments[first:] if rule.several_paths else ()
        given = (context.evaluator.evaluate(site.file, each, site.frame) for each in further)
        return tuple(dict.fromkeys((*paths, *(path for values in given for path in context.texts.of(values)))))

    def _chained_paths(self, site: Site, rule: RouteRule, router: Router, callee: Foreign | None) -> PartialStrings:
        """The paths of a call that is given none, as the last is in `route("/a").get(f)` and `get("/a", f).put(g)`."""
        context = self._context
        has_no_path = len(site.call.arguments) == 1 or bool(unwrapped(context, context.argument(site, FIRST)))
        if rule.optional_path and has_no_path:
            return NO_PREFIX
        if not rule.repeats_path:
            is_in_group = router.prefixes and _has_prefix(router)
            return NO_PREFIX if is_in_group and (has_no_path or call_before(site.file, site.call)) else ()
        earlier = context.made_along((callee,), RouteRule) if callee and has_no_path else ()
        return next(filter(None, (context.strings(each.site, each.rule.path) for each in earlier)), ())

    def _answers(self, site: Site, rule: RouteRule, handlers: list[Answer], callee: Foreign | None) -> ByMethod:
        context = self._context
        given = context.argument(site, rule.methods)
        if routed := self._routed(given, handlers) or self._actions(context.strings(site, rule.actions), handlers):
            return routed
        named = verb_of(site.call.name) or (verb_of(callee.name) if callee and type(site.call.callee) is Name else None)
        verbs = verbs_of(context, given) or self._filters(site, callee) or ([named] if named else [])
        verbs = verbs or (_verbs_along(context, callee) if rule.needs_path else [])
        return by_method(
            context, handlers, verbs, ANY if is_given(context, site, rule.methods) else rule.default_method
        )

    def _actions(self, texts: PartialStrings, handlers: list[Answer]) -> ByMethod:
        """Read a text such as `get,post:Login;delete:Logout`, which names the handler of each HTTP method."""
        context, answers = self._context, ByMethod()
        for verbs, name in (found for text in texts for found in _ACTION.findall(plain(text))):
            with containers.unnamed_reads(context.evaluator, name):
                methods = (
                    class_member(context, each.handler, name) for each in handlers if type(each.handler) is Class
                )
                found = [Answer(each) for values in methods for each in values if type(each) is Function]
            answers |= {verb_of(verb) or ANY: found for verb in verbs.split(",")}
        return answers

    def _routed(self, given: Values, handlers: list[Answer]) -> ByMethod:
        """Pair the methods and handlers in a chain such as `get(list).post(create)` or `get().to(list).wrap(log)`."""
        context, answers = self._context, ByMethod()
        for value in given:
            waiting: list[str] = []
            steps = [(each.name, each.site) for each in trail(value) if type(each) is Foreign and each.site]
            for name, site in reversed(steps):
                if rule := context.rules.table(MiddlewareRule).match(name.removesuffix("()")):
                    added = middleware_in(context, site, rule)
                    answers = {
                        verb: [each._replace(guards=(*added, *each.guards)) for each in found]
                        for verb, found in answers.items()
                    }
                    continue
                waiting += filter(None, [verb_of(name)]) if verb_of(name) else verbs_in_arguments(context, site)
                search = HandlerSearch(context)
                first = search.of(context.argument(site, FIRST)) if verb_of(name) else []
                if (found := first or search.among(site)) and (waiting or not answers):
                    answers |= dict.fromkeys(waiting or [ANY], found)
                    waiting = []
            answers |= dict.fromkeys(waiting, handlers)
        return answers

    def _filters(self, site: Site, callee: Foreign | None) -> list[str]:
        """Find the HTTP methods that a chained call restricts a route to, as in `HandleFunc(…).Methods("GET")`."""
        context = self._context
        if callee is None or not context.rules.all(MethodFilterRule):
            return []
        earlier = [each.site for each in context.made_along((callee,), MethodFilterRule)]
        later = self._later(MethodFilterRule).get(site) or self._later_in_wrapper(site)
        return [verb for each in later or earlier for verb in verbs_in_arguments(context, each)]

    def _later_in_wrapper(self, site: Site) -> list[Site]:
        names = self._context.rules.table(MethodFilterRule).by_name
        if site.frame is None or site.call.owner < 0:
            return []
        body = self._context.evaluator.project.body(site.file, site.file.definitions[site.call.owner])
        chained = (call for call in body if call.name in names and call_before(site.file, call) is site.call)
        return [replace(site, call=call) for call in chained]

    def _later(self, kind: type[MethodFilterRule | MiddlewareRule]) -> dict[Site, list[Site]]:
        """For each call, those of one kind that are chained after it."""
        if kind not in self._chained:
            later = self._chained[kind] = {}
            for match in self._context.matching(kind):
                for step in trail(match.callee):
                    if type(step) is Foreign and step.site:
                        later.setdefault(step.site, []).append(match.site)
        return self._chained[kind]

    @cached_property
    def _declaring(self) -> set[Call]:
        """The decorators that add a route, whether a framework's or the project's own."""
        context, names = self._context, self._context.rules.table(RouteRule).by_name
        paths = ((call, context.strings(Site(context.file, call), FIRST)) for call in self._decorated)
        return {call for call, texts in paths if call.name in names or any(plain(each)[:1] == "/" for each in texts)}

    @cached_property
    def _decorated(self) -> dict[Call, Values]:
        return decorated_by_calls(self._context)


def _verbs_along(context: FileContext, callee: Foreign | None) -> list[str]:
    """The HTTP methods that the earlier calls of a chain name, as in `get("/a").handler(f)` or `and(post())`."""
    sites = making_calls(trail(callee))
    return [
        verb for site in sites for verb in filter(None, [verb_of(site.call.name), *verbs_in_arguments(context, site)])
    ]


def _has_prefix(router: Router) -> bool:
    return any(plain(each) for prefixes in (router.own_prefixes, *router.prefixes) for each in prefixes)


def _without_method(path: PartialString, rule: RouteRule) -> tuple[str, PartialString]:
    """Split a pattern such as `GET example.com/a` into its HTTP method and its path."""
    if len(path) > 2 and path[1] == " " and isinstance(path[0], str):  # The method was joined to the path.
        return ANY if path[0] == HOLE else path[0], path[2:]
    found = _METHOD_AND_HOST.match(path[0]) if path and isinstance(path[0], str) else None
    if found is None or not (found[1] or (found[2] and rule.may_have_host)):
        return "", path
    return found[1] or "", (found.string[found.end() :], *path[1:])
