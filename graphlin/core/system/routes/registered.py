"""Finds the routes that calls such as `app.get("/a", f)` add to routers."""

import re
from collections.abc import Iterator
from functools import cached_property

from graphlin.core.facts.expressions import Attribute, Name, Result, Spread
from graphlin.core.facts.file import Call
from graphlin.core.link.values import Class, Foreign, Instance, Site, Values, trail
from graphlin.core.system.file_context import FileContext, ProgramStart, call_before, listed
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace
from graphlin.core.system.routes.arguments import (
    flattened,
    is_given,
    paths_at,
    readable,
    verb_of,
    verbs_in_arguments,
    verbs_of,
)
from graphlin.core.system.routes.findings import ANY, NO_PREFIX, ROOT, ChangedPrefix, FoundRoute, Mount, Router
from graphlin.core.system.routes.handlers import Handler, class_member, ids_of, last_handler, unwrapped, verb_methods
from graphlin.core.system.routes.mounts import Mounts
from graphlin.core.system.routes.routers import RouterHints, Routers
from graphlin.core.system.routes.rules import (
    HandlerClassRule,
    MethodFilterRule,
    MountRule,
    RouterMethodRule,
    RouterRule,
    RouteRule,
    SetPrefixRule,
)
from graphlin.core.system.strings import PartialString, PartialStrings, plain

Answers = dict[str, list[Handler]]
"""The handlers of one path, by HTTP method."""
_METHOD_AND_HOST = re.compile(r"(?:([A-Z]+)\s+)?([\w.:-]+(?=/))?")


class Registrations:
    """Reads one file's calls on routers, and follows the routers that it hands to other functions."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._routers = Routers(context)
        self._mounts = Mounts(context, self._routers)
        self._hints = context.rules.derived(RouterHints)
        self._has_framework = self._hints.has_framework(context.packages)
        self._first_calls: dict[Call, Call] = {}

    def find(self) -> Iterator[FoundRoute | Mount | ChangedPrefix | ProgramStart]:
        context, methods = self._context, self._context.rules.table(RouterMethodRule)
        for made in context.matching(RouterRule):
            if made.rule.application:
                yield ProgramStart(context.origin(made.site), made.rule.application)
            yield from self._mounts.of_creation(made)
        yield from self._routers.overriding() if self._has_framework else ()
        typed = set()
        for match in context.matches(methods):
            typed.add(match.site.call)
            yield from self._step(match.site, match.rule, match.callee)
        outline = context.outline
        own = set(outline.classes).union(*outline.functions.values())
        yield from self._mounts.handed_on(own, self._has_framework)
        for site in context.sites(sorted(set(listed(outline.written, methods.by_name.__contains__)) - own)):
            if site.call not in typed and self._may_be_router(site.call):
                rule = self._routers.step_of_untyped(site)
                yield from self._step(site, rule, None) if rule else ()

    def _may_be_router(self, call: Call) -> bool:
        first = call
        while first not in self._first_calls and (earlier := call_before(self._context.file, first)):
            first = earlier
        first = self._first_calls[call] = self._first_calls.get(first, first)
        base = first.callee.base if type(first.callee) is Attribute else None
        return self._hints.names_router(base) or (self._has_framework and type(base) is Name)

    def _step(
        self, site: Site, rule: RouterMethodRule, callee: Foreign | None
    ) -> Iterator[FoundRoute | Mount | ChangedPrefix]:
        context, written = self._context, site.call.callee
        receivers = self._routers.of(site.file, written.base) if type(written) is Attribute else []
        if callee is not None and context.rules.table(RouterRule).match(callee.name):
            # As in `route(GET("/a"), handler)`, which makes a router too.
            receivers = list(filter(None, [self._routers.result_of(site, callee)]))
        needs_router = type(rule) is RouteRule and rule.needs_router
        # Where the callee was reached from an instance, a class of the project's extends the framework's router.
        if not receivers and callee is not None and (not needs_router or type(callee.via) is Instance):
            receivers = [ROOT]
        for receiver in receivers:
            if type(rule) is MountRule:
                yield from self._mounts.of_call(site, rule, receiver)
            elif type(rule) is SetPrefixRule and receiver.key:
                yield ChangedPrefix(context.origin(site), receiver.key, paths_at(context, site, rule.prefix))
            elif type(rule) is RouteRule:
                mounted = self._mounts.as_handler(site, context.argument(site, rule.router), receiver)
                yield from mounted or self._routes(site, rule, receiver, callee)

    def _routes(self, site: Site, rule: RouteRule, router: Router, callee: Foreign | None) -> Iterator[FoundRoute]:
        context, call = self._context, site.call
        handlers = self._handlers(site, rule)
        paths = self._paths(site, rule) if rule.path != NO_ARGUMENT else NO_PREFIX
        has_no_handler = rule.handler == NO_ARGUMENT or len(call.arguments) + len(call.keywords or ()) < 2
        if not paths:
            paths = self._chained_paths(site, rule, router, callee)
        elif has_no_handler and not handlers and call not in self._decorated:
            return
        # In `app.cache.get("key", done)`, the receiver is only something that the application holds.
        holder = callee.via.name if callee and type(callee.via) is Foreign else ""
        is_router = (router.is_known or callee is not None) and (holder.endswith((")", ">")) or "()" not in holder)
        for written in readable(paths):
            method, path = _without_method(written, rule)
            if method or is_router or plain(path)[:1] in ("/", ""):
                path = () if rule.slash_is_prefix and path == ("/",) else path
                answers = {method: handlers} if method else self._answers(site, rule, handlers, callee)
                for verb, answering in answers.items():
                    origin, ids = context.origin(site), ids_of(answering)
                    yield FoundRoute(origin, router, verb, path, ids, rule.parameters, rule.framework)

    def _handlers(self, site: Site, rule: RouteRule) -> list[Handler]:
        context = self._context
        if site.call in self._decorated:
            return unwrapped(context, self._decorated[site.call])
        if rule.handler is not None:
            return unwrapped(context, context.argument(site, rule.handler))
        if not rule.takes_middleware:
            return last_handler(context, site)
        for argument in reversed(site.call.arguments):
            found = context.evaluator.evaluate(site.file, argument.base if type(argument) is Spread else argument)
            items = flattened(context, found)
            handlers = unwrapped(context, found if items == found else items[-1:])
            counts = {len(each.definition.parameters) for each in handlers}
            if not rule.error_handler_parameters or counts != {rule.error_handler_parameters}:
                return handlers
        return []

    def _paths(self, site: Site, rule: RouteRule) -> PartialStrings:
        """Read the paths of a call that may take a name before its path, or several paths in a row."""
        context, first = self._context, rule.path.position or 0
        paths = context.strings(site, rule.path)
        if rule.may_be_named:
            # In `get("old", /^\/a/, show)` the path is no string, and the name is still no path.
            second = ArgumentPlace(first + 1)
            is_name = len(site.call.arguments) > first + 2 and any(plain(each)[:1].isalpha() for each in paths)
            is_name = is_name and not unwrapped(context, context.argument(site, second))
            return context.strings(site, second) or (() if is_name else paths)
        further = range(first + 1, len(site.call.arguments) if rule.several_paths else 0)
        return (*paths, *(path for position in further for path in context.strings(site, ArgumentPlace(position))))

    def _chained_paths(self, site: Site, rule: RouteRule, router: Router, callee: Foreign | None) -> PartialStrings:
        """The paths of a call that is given none, as the last is in `route("/a").get(f)` and `get("/a", f).put(g)`."""
        context = self._context
        has_no_path = len(site.call.arguments) == 1 or bool(unwrapped(context, context.argument(site, FIRST)))
        if rule.optional_path and has_no_path:
            return NO_PREFIX
        if not rule.repeats_path:
            return NO_PREFIX if router.prefixes and (has_no_path or call_before(site.file, site.call)) else ()
        earlier = context.made_along((callee,), RouteRule) if callee and has_no_path else ()
        return next(filter(None, (context.strings(each.site, each.rule.path) for each in earlier)), ())

    def _answers(self, site: Site, rule: RouteRule, handlers: list[Handler], callee: Foreign | None) -> Answers:
        context = self._context
        given = context.argument(site, rule.methods)
        if routed := self._routed(given, handlers):
            return routed
        verbs = verbs_of(context, given) or self._filters(site, callee) or list(filter(None, [verb_of(site.call.name)]))
        classes = [view for view in handlers if type(view) is Class]
        if views := {verb: each for view in classes for verb, each in verb_methods(context, view).items()}:
            return {verb: [each] for verb, each in views.items() if verbs in ([], [ANY]) or verb in verbs}
        attributes = [each.methods_attribute for each in context.rules.all(HandlerClassRule) if each.methods_attribute]
        declared = tuple(each for view in classes for name in attributes for each in class_member(context, view, name))
        default = ANY if is_given(context, site, rule.methods) else rule.default_method
        return dict.fromkeys(verbs or verbs_of(context, declared) or [default], handlers)

    def _routed(self, given: Values, handlers: list[Handler]) -> Answers:
        """Pair the methods and handlers in a chain such as `get(list).post(create)` or `get().to(list).wrap(log)`."""
        context, answers = self._context, Answers()
        for value in given:
            waiting: list[str] = []
            steps = [(each.name, each.site) for each in trail(value) if type(each) is Foreign and each.site]
            for name, site in reversed(steps):
                waiting += filter(None, [verb_of(name)]) if verb_of(name) else verbs_in_arguments(context, site)
                if (found := last_handler(context, site)) and (waiting or not answers):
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
        return [verb for each in self._later_filters.get(site) or earlier for verb in verbs_in_arguments(context, each)]

    @cached_property
    def _later_filters(self) -> dict[Site, list[Site]]:
        """For each call, the filters of HTTP methods that are chained after it."""
        filters: dict[Site, list[Site]] = {}
        for match in self._context.matching(MethodFilterRule):
            for step in trail(match.callee):
                if type(step) is Foreign and step.site:
                    filters.setdefault(step.site, []).append(match.site)
        return filters

    @cached_property
    def _decorated(self) -> dict[Call, Values]:
        """What each call such as `app.get("/a")` is applied to, as a decorator or as in `app.get("/a")(show)`."""
        file, evaluator = self._context.file, self._context.evaluator
        applied = {
            file.calls[call.callee.call]: evaluator.evaluate(file, call.arguments[0])
            for call in file.calls
            if type(call.callee) is Result and call.arguments
        }
        return applied | {
            file.calls[callee.call]: (evaluator.defined(file, index),)
            for index, definition in enumerate(file.definitions)
            for decorator in definition.decorators
            if type(callee := file.calls[decorator].callee) is Result
        }


def _without_method(path: PartialString, rule: RouteRule) -> tuple[str, PartialString]:
    """Split a pattern such as `GET example.com/a` into its HTTP method and its path."""
    found = _METHOD_AND_HOST.match(path[0]) if path and isinstance(path[0], str) else None
    if found is None or not (found[1] or (found[2] and rule.may_have_host)):
        return "", path
    return found[1] or "", (found.string[found.end() :], *path[1:])
