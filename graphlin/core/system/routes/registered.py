"""Finds the routes that calls such as `app.get("/a", f)` add, and the calls that mount one router on another."""

from collections.abc import Iterator
from functools import cached_property

from graphlin.core.facts.expressions import Attribute, Expression, Name, Record, Result, This
from graphlin.core.facts.file import Call, CallKind, Trait
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Values, trail
from graphlin.core.system.file_context import FileContext, ProgramStart, call_before, listed
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, ArgumentPlace
from graphlin.core.system.routes.findings import ROOT, FoundRoute, Mount, Router, passed_for
from graphlin.core.system.routes.handlers import ids_of, last_handler, unwrapped, verb_methods, verb_of, verbs_of
from graphlin.core.system.routes.routers import RouterHints, Routers, entry_key, parameter_key
from graphlin.core.system.routes.rules import (
    MethodFilterRule,
    MountRule,
    RouterMethodRule,
    RouterRule,
    RouteRule,
    StripPrefixRule,
)
from graphlin.core.system.strings import HOLE, plain

Answers = dict[str, list[Function | Class]]
"""The handlers of one path, by HTTP method."""


class Registrations:
    """Reads one file's calls on routers, and follows the routers that it hands to other functions."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._routers = Routers(context)
        self._hints = context.rules.derived(RouterHints)
        self._has_framework = self._hints.has_framework(context.packages)

    def find(self) -> Iterator[FoundRoute | Mount | ProgramStart]:
        context, methods = self._context, self._context.rules.table(RouterMethodRule)
        for made in context.matching(RouterRule):
            if made.rule.application:
                yield ProgramStart(context.origin(made.site), made.rule.application)
            elif made.rule.served and made.site.call.arguments:
                yield from self._extension(made.site, made.callee)
        yield from self._routers.overriding() if self._has_framework else ()
        typed = set()
        for match in context.matches(methods):
            typed.add(match.site.call)
            yield from self._step(match.site, match.rule, match.callee)
        outline = context.outline
        own = set(outline.classes).union(*outline.functions.values())
        handing = own if self._has_framework else self._may_hand_on()
        for site in context.sites(sorted(handing)):
            yield from self._handed_on(site, context.callees(site))
        for site in context.sites(sorted(set(listed(outline.written, methods.by_name.__contains__)) - own)):
            if site.call not in typed and self._may_be_router(site.call):
                rule = self._routers.step_of_untyped(site)
                yield from self._step(site, rule, None) if rule else ()

    def _may_hand_on(self) -> set[int]:
        """Find the calls that may pass a router to the project's own code, judging by names such as `app`."""
        calls, outline = self._context.file.calls, self._context.outline
        given_records = (at for at in outline.given_data if any(map(self._holds_router_name, arguments_of(calls[at]))))
        return {*given_records, *listed(outline.given_names, self._hints.variables.__contains__)}

    def _may_be_router(self, call: Call) -> bool:
        while earlier := call_before(self._context.file, call):
            call = earlier
        base = call.callee.base if type(call.callee) is Attribute else None
        return self._has_router_name(base) or (self._has_framework and type(base) is Name)

    def _step(self, site: Site, rule: RouterMethodRule, callee: Foreign | None) -> Iterator[FoundRoute | Mount]:
        written = site.call.callee
        receivers = self._routers.of(site.file, written.base) if type(written) is Attribute else []
        if callee is not None and self._context.rules.table(RouterRule).match(callee.name):
            # As in `route(GET("/a"), handler)`, which makes a router too.
            receivers = list(filter(None, [self._routers.of_value(Foreign(f"{callee.name}()", callee, site))]))
        needs_router = type(rule) is RouteRule and rule.needs_router
        # Where the callee was reached from an instance, a class of the project's extends the framework's router.
        if not receivers and callee is not None and (not needs_router or type(callee.via) is Instance):
            receivers = [ROOT]
        for receiver in receivers:
            if type(rule) is MountRule:
                yield from self._mounts(site, rule, receiver)
            elif type(rule) is RouteRule:
                yield from self._mounted_handlers(site, rule, receiver) or self._routes(site, rule, receiver, callee)

    def _mounts(self, site: Site, rule: MountRule, parent: Router) -> Iterator[Mount]:
        context, call = self._context, site.call
        given = context.argument(site, rule.prefix)
        listed = [each for value in given if type(value) is Literal for each in context.texts.of((value,))[:1]]
        for argument in (*call.arguments, *(call.keywords or {}).values()):
            routers = self._routers.of(site.file, argument)
            for passed in (each.passed_key for each in routers if each.is_parameter):
                prefix = self._routers.prefix(site, rule.prefix)
                yield Mount(context.origin(site), parent, passed, prefix, rule.replaces_prefix and bool(prefix))
            children = [each.key for each in routers if each.key and each.is_known]
            if not children or routers[0].is_parameter:
                children = self._routers.member_keys(site.file, argument) or children
            if rule.calls_back and not children:
                functions = unwrapped(context, context.evaluator.evaluate(site.file, argument))
                children = [entry_key(each) for each in functions if type(each) is Function]
            if len(children) > 1 and len(listed) > 1:
                # A loop over a table of prefixes and routers gives both in the table's order.
                prefixes = listed if len(listed) == len(children) else [(HOLE,)] * len(children)
            else:
                prefixes = [self._routers.prefix(site, rule.prefix)] * len(children)
            for child, prefix in zip(children, prefixes, strict=True):
                yield Mount(context.origin(site), parent, child, prefix, rule.replaces_prefix and bool(prefix))

    def _mounted_handlers(self, site: Site, rule: RouteRule, parent: Router) -> list[Mount]:
        """Find the routers that are mounted by being passed as a route's handler, as in `Handle("/api/", router)`."""
        mounts = []
        for value in self._context.argument(site, rule.router):
            stripped = self._context.made_by(value, StripPrefixRule)
            prefix = self._routers.prefix(stripped.site, FIRST) if stripped else ()
            inner = self._context.argument(stripped.site, ArgumentPlace(1)) if stripped else (value,)
            children = [router.key for router in map(self._routers.of_value, inner) if router and router.key]
            mounts += [Mount(self._context.origin(site), parent, child, prefix) for child in children]
        return mounts

    def _routes(self, site: Site, rule: RouteRule, router: Router, callee: Foreign | None) -> Iterator[FoundRoute]:
        context, call = self._context, site.call
        handlers = self._decorated.get(call) or last_handler(context, site)
        paths = context.strings(site, rule.path) if rule.path != NO_ARGUMENT else ((),)
        if not paths and router.prefixes and call_before(site.file, call):
            paths = ((),)  # As in `route("/a").get(handler)`.
        elif not handlers and len(call.arguments) + len(call.keywords or ()) < 2:
            return
        for path in [each for each in paths if HOLE not in plain(each)] or paths:
            method, _, rest = plain(path).partition(" ")
            if rest and verb_of(method):
                yield FoundRoute(context.origin(site), router, method, (rest.strip(),), ids_of(handlers))
            elif router.is_known or callee is not None or plain(path)[:1] in ("/", ""):
                for method, answering in self._answers(site, rule, handlers, callee).items():
                    yield FoundRoute(context.origin(site), router, method, path, ids_of(answering))

    def _answers(
        self, site: Site, rule: RouteRule, handlers: list[Function | Class], callee: Foreign | None
    ) -> Answers:
        context = self._context
        given = context.argument(site, rule.methods)
        chained = [each for value in given for each in trail(value) if type(each) is Foreign and each.site is not None]
        # As in `get(list).post(create)`.
        routed = {verb: each.site for each in chained if (verb := verb_of(each.name)) and each.site}
        if routed:
            return {verb: last_handler(context, inner) or handlers for verb, inner in routed.items()}
        verbs = verbs_of(context, given) or self._filters(site, callee) or list(filter(None, [verb_of(site.call.name)]))
        classes = (view for view in handlers if type(view) is Class)
        views = {verb: [each] for view in classes for verb, each in verb_methods(context, view).items()}
        if views:
            return {verb: list(each) for verb, each in views.items() if not verbs or verb in verbs}
        return dict.fromkeys(verbs or [rule.default_method], handlers)

    def _filters(self, site: Site, callee: Foreign | None) -> list[str]:
        """Find the HTTP methods that a chained call restricts a route to, as in `HandleFunc(…).Methods("GET")`."""
        before = {each.site for each in trail(callee) if type(each) is Foreign}
        return [
            verb
            for match in self._context.matching(MethodFilterRule)
            if match.site in before or any(type(each) is Foreign and each.site == site for each in trail(match.callee))
            for position in range(len(match.site.call.arguments))
            for verb in verbs_of(self._context, self._context.argument(match.site, ArgumentPlace(position)))
        ]

    def _handed_on(self, site: Site, callees: Values) -> Iterator[Mount]:
        """Connect a router passed in a call, such as `add_routes(app)`, to the routes that the function adds to it."""
        call = site.call
        passed: list[tuple[int | str, Expression | None]] = [*enumerate(call.arguments), *(call.keywords or {}).items()]
        is_extension = callees and type(callees[0]) is Function and callees[0].definition.traits & Trait.EXTENSION
        if is_extension and type(call.callee) is Attribute:
            passed = [(0, call.callee.base), *enumerate(call.arguments, 1)]
        for place, whole in passed if call.kind <= CallKind.NEW else ():
            fields = zip(whole.keys, whole.values, strict=True) if type(whole) is Record and self._hints.untyped else ()
            for suffix, argument in (("", whole), *((f".{key}", value) for key, value in fields)):
                is_likely = self._has_router_name(argument) or suffix[1:] in self._hints.variables
                if not (is_likely or (self._has_framework and isinstance(argument, Name | Attribute | Result))):
                    continue
                for router in self._routers.of(site.file, argument):
                    for key in self._parameters(callees, place) if router.is_known or is_likely else ():
                        origin = self._context.origin(site)
                        yield Mount(origin, router, key + suffix)
                        if router.key and not router.prefixes:
                            yield Mount(origin, Router(passed_for(key + suffix), (), False, False), router.passed_key)

    def _parameters(self, callees: Values, place: int | str) -> Iterator[str]:
        evaluator = self._context.evaluator
        for callee in callees:
            for function in evaluator.calls.constructors(Instance(callee)) if type(callee) is Class else [callee]:
                if type(function) is Function:
                    names = [parameter.name for parameter in function.definition.parameters]
                    position = place if isinstance(place, int) else names.index(place) if place in names else -1
                    yield parameter_key(function.file, function.index, position)

    def _extension(self, site: Site, callee: Foreign) -> Iterator[Mount]:
        """Mount a new router below the one that it wraps, as in `Api(blueprint)`."""
        made = self._routers.of_value(Foreign(f"{callee.name}()", callee, site))
        for parent in self._routers.of(site.file, site.call.arguments[0]):
            if made is not None and parent.is_known:
                yield Mount(self._context.origin(site), parent, made.key)

    @cached_property
    def _decorated(self) -> dict[Call, list[Function | Class]]:
        """What each of the file's decorator calls, such as `app.get("/a")`, decorates."""
        file, evaluator = self._context.file, self._context.evaluator
        return {
            file.calls[callee.call]: [evaluator.defined(file, index)]
            for index, definition in enumerate(file.definitions)
            for decorator in definition.decorators
            if type(callee := file.calls[decorator].callee) is Result
        }

    def _has_router_name(self, written: Expression | None) -> bool:
        is_variable = type(written) is Name or (type(written) is Attribute and type(written.base) is This)
        return is_variable and isinstance(written, Name | Attribute) and written.name in self._hints.variables

    def _holds_router_name(self, written: Expression | None) -> bool:
        return type(written) is Record and (
            not self._hints.variables.isdisjoint(written.keys) or any(map(self._has_router_name, written.values))
        )
