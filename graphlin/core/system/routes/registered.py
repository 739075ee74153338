"""Finds the calls such as `app.get("/a", f)` that add to routers, even inside the project's own wrappers."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE, Attribute, Defined, Index, Name, Number, Record, Template, Text
from graphlin.core.facts.file import Call
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, trail
from graphlin.core.system.call_values import making_calls
from graphlin.core.system.file_context import FileContext, ProgramStart, call_before, listed
from graphlin.core.system.guards import guards_called
from graphlin.core.system.routes.arguments import paths_at
from graphlin.core.system.routes.calls import RouteCalls
from graphlin.core.system.routes.findings import (
    ROOT,
    ChangedPrefix,
    FoundRoute,
    InheritedRoutes,
    Middleware,
    Mount,
    Router,
)
from graphlin.core.system.routes.lookalikes import Lookalikes
from graphlin.core.system.routes.middleware import middleware_of
from graphlin.core.system.routes.mounts import Mounts
from graphlin.core.system.routes.routers import RouterHints, Routers, entry_key
from graphlin.core.system.routes.rules import (
    MiddlewareRule,
    MountRule,
    RouterMethodRule,
    RouterRule,
    RouteRule,
    SetPrefixRule,
)
from graphlin.core.system.routes.tables import looped
from graphlin.core.system.strings import HOLE, plain

Step = FoundRoute | Mount | ChangedPrefix | Middleware


class Registrations:
    """Reads one file's calls on routers, and follows the routers that it hands to other functions."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._routers = Routers(context)
        self._mounts = Mounts(context, self._routers)
        self._calls = RouteCalls(context)
        self._hints = context.rules.derived(RouterHints)
        self._methods = context.rules.table(RouterMethodRule)
        self._has_framework = self._hints.has_framework(context.packages)
        self._first_calls: dict[Call, Call] = {}
        self._enclosing: set[Call] = set()
        """The calls such as `group("/a", () => …)`, whose prefix applies to the routes written inside them."""
        self._grouped: set[int] = set()
        """The file's functions that run inside such a call."""

    def find(self) -> Iterator[Step | ProgramStart | InheritedRoutes]:
        context = self._context
        for made in context.matching(RouterRule):
            if made.rule.application:
                yield ProgramStart(context.origin(made.site), made.rule.application)
            yield from self._mounts.of_creation(made)
        yield from self._routers.overriding() if self._has_framework else ()
        matched = context.matches(self._methods)
        self._enclosing = {each.site.call for each in matched if type(each.rule) is MountRule and each.rule.encloses}
        outline, read = context.outline, {each.site.call for each in matched}
        own = set(outline.classes).union(*outline.functions.values())
        yield from self._called_in_groups(own) if self._enclosing else ()
        for match in matched:
            yield from self._step(match.site, match.rule, match.callee)
        yield from self._mounts.handed_on(own, self._has_framework)
        for site in context.sites(sorted(own, reverse=True)) if matched else ():
            if len(site.call.arguments) == 1 and (router := self._routers.wrapped_at(site)):
                yield Middleware(context.origin(site), router.key, (), guards_called(context, site))
        written = listed(outline.written, lambda name: not name or name in self._methods.by_name)
        for site in context.sites(sorted(set(written) - own)):
            if site.call not in read and self._may_be_router(site.call):
                steps = list(self._unmatched(site))
                read.update(site.call for each in steps if type(each) is not FoundRoute or each.router.is_known)
                yield from steps
        lookalikes = Lookalikes(context)
        likely = {*outline.given_data, *listed(outline.functions, self._methods.by_name.__contains__)}
        for site in context.sites(sorted(own if self._hints.is_imported(context.packages) else likely)):
            if self._may_register(site) and not lookalikes.is_in_group(site.call):
                steps = [each for row in looped(context, site) for each in self._wrapped(row)]
                read.update([site.call] if steps else ())
                yield from steps
        yield from lookalikes.find(read)

    def _called_in_groups(self, own: set[int]) -> Iterator[Mount]:
        """Give a group's prefix to the functions that are called inside it. Those calls are taken out of `own`."""
        context = self._context
        given = (
            context.evaluator.evaluate(context.file, each) for call in self._enclosing for each in call.arguments[:2]
        )
        self._grouped = {
            each.index
            for values in given
            for each in values
            if type(each) is Function and each.file is context.file and not each.definition.parameters
        }
        for at in sorted(own):
            site = Site(context.file, context.file.calls[at])
            is_given_router = any(self._routers.of(site.file, each) for each in site.call.arguments[:1])
            if (is_given_router or not site.call.arguments) and (group := self._group_around(site, None)):
                own.remove(at)
                for callee in (each for each in context.callees(site) if type(each) is Function):
                    self._grouped.update([callee.index] if callee.file is site.file else ())
                    yield Mount(context.origin(site), group, entry_key(callee))

    def _may_be_router(self, call: Call) -> bool:
        first = call
        while first not in self._first_calls and (earlier := call_before(self._context.file, first)):
            first = earlier
        first = self._first_calls[call] = self._first_calls.get(first, first)
        base = first.callee.base if isinstance(first.callee, Attribute | Index) else None
        return self._hints.names_router(base) or (self._has_framework and type(base) is Name)

    def _unmatched(self, site: Site) -> Iterator[Step]:
        """Read a call on a router of unknown type, or one whose name is computed, as in `app[method](path, f)`."""
        context, written = self._context, site.call.callee
        if type(written) is not Index:
            rule = self._routers.rule_if_router(site)
            yield from self._step(site, rule, None) if rule else ()
        elif len(site.call.arguments) > 1:
            yield from (each for row in looped(context, site) for each in self._computed(row))

    def _computed(self, site: Site) -> Iterator[Step]:
        context, written = self._context, site.call.callee
        keys = context.evaluator.evaluate(site.file, written.keys[0], site.frame) if type(written) is Index else ()
        for name in (plain(each).lower() for each in context.texts.of(keys) if isinstance(written, Index)):
            named = replace(site, call=replace(site.call, name=name))
            if type(rule := self._routers.rule_if_router(named)) is RouteRule:
                yield from self._step(named, rule, None)

    def _may_register(self, site: Site) -> bool:
        """Whether a call of the project's own function is given a path, and something to serve at it."""
        context, call = self._context, site.call
        given = [part for each in arguments_of(call) for part in (each.values if type(each) is Record else (each,))]
        texts = [
            each.value if isinstance(each, Text) else each.pieces[0]
            for each in given
            if isinstance(each, Text | Template)
        ]
        rule = next(iter(self._methods.by_name.get(call.name, ())), None)
        is_named = isinstance(rule, RouteRule) and call.name[0].isupper()
        has_path = any(each and "/" in each[:8] for each in texts)
        if not (is_named or has_path or self._hints.is_imported(context.packages)):
            return False
        if self._calls.decorates(call):
            return bool(given)
        others = (each for each in given if not isinstance(each, Text | Template | Number))
        values = (value for each in others for value in context.evaluator.evaluate(site.file, each))
        return len(given) + is_named > 1 and any(
            isinstance(each, Function | Class) or self._routers.of_value(each) or (type(each) is Instance and each.site)
            for each in values
        )

    def _wrapped(self, site: Site) -> Iterator[Step]:
        """Find what a call of the project's own function, such as `add_route("/a", show)`, adds to routers."""
        context = self._context
        names = context.rules.once(Registrations, lambda: {"", *self._methods.by_name})
        reached = context.within(site, context.evaluator.calls.callees(site), names)
        for inner, callees in ((row, callees) for each, callees in reached for row in looped(context, each)):
            typed = [(self._methods.match(each.name), each) for each in callees if type(each) is Foreign]
            rule, callee = next((each for each in typed if each[0]), (None, None))
            if not callees:
                rule = self._routers.rule_if_router(inner)
            if type(inner.call.callee) is Index:
                steps = list(self._computed(inner))
            elif isinstance(rule, RouteRule | MountRule):
                steps = list(self._step(inner, rule, callee))
                steps = [] if self._is_plain(replace(inner, frame=None), rule, callee) else steps
            else:
                continue
            for step in steps:
                if isinstance(step, FoundRoute | Mount) and not (step.is_loose and _is_unreadable(step)):
                    cited = dict.fromkeys((*context.origin(site).evidence, *step.origin.evidence))
                    yield replace(step, origin=replace(context.origin(site), evidence=tuple(cited)), is_loose=False)

    def _is_plain(self, site: Site, rule: RouterMethodRule, callee: Foreign | None) -> bool:
        """Whether a call can be read without knowing its function's arguments, so that its own file reports it."""
        steps = [each for each in self._step(site, rule, callee) if isinstance(each, FoundRoute | Mount)]
        return bool(steps) and not any(each.is_loose for each in steps)

    def _step(self, site: Site, rule: RouterMethodRule, callee: Foreign | None) -> Iterator[Step]:
        context = self._context
        for row in looped(context, site) if type(rule) is RouteRule and site.frame is None else [site]:
            for receiver in self._receivers(row, rule, callee):
                if isinstance(rule, MountRule | MiddlewareRule):
                    yield from middleware_of(context, row, rule, receiver, callee, self._calls.decorated(row))
                if type(rule) is MountRule:
                    mounts = self._mounts.of_call(row, rule, receiver)
                    yield from (replace(each, is_loose=HOLE in plain(each.prefix)) for each in mounts)
                elif type(rule) is SetPrefixRule and receiver.key:
                    yield ChangedPrefix(context.origin(row), receiver.key, paths_at(context, row, rule.prefix))
                elif type(rule) is RouteRule:
                    mounted = self._mounts.as_handler(row, context.argument(row, rule.router), receiver)
                    yield from mounted or self._calls.routes(row, rule, receiver, callee)

    def _receivers(self, site: Site, rule: RouterMethodRule, callee: Foreign | None) -> list[Router]:
        """The routers that a call acts on."""
        context, written = self._context, site.call.callee
        if group := self._group_around(site, callee):
            return [group]
        receivers = (
            self._routers.of(site.file, written.base, site.frame) if isinstance(written, Attribute | Index) else []
        )
        if type(written) is Name and callee and callee.via:  # The router's method was passed as a value.
            receivers = list(filter(None, [self._routers.of_value(callee.via)]))
        if callee is not None and context.rules.table(RouterRule).match(callee.name):
            # As in `route(GET("/a"), handler)`, which makes a router too.
            receivers = list(filter(None, [self._routers.result_of(site, callee)]))
        if type(rule) is RouteRule and (place := rule.added_to.position) is not None:
            receivers = [
                each
                for given in site.call.arguments[place : place + 1]
                for each in self._routers.of(site.file, given, site.frame)
            ]
        needs_router = isinstance(rule, RouteRule) and rule.needs_router
        # Where the callee was reached from an instance, a class of the project's extends the framework's router.
        is_global = callee is not None and (not needs_router or type(callee.via) is Instance)
        return receivers or ([ROOT] if is_global else [])

    def _group_around(self, site: Site, callee: Foreign | None) -> Router | None:
        """The router of the group that a call is chained to, as in `group(f).prefix("/a")`, or is written inside."""
        file, owner = site.file, site.call.owner
        if not self._enclosing or file is not self._context.file:
            return None
        chained = (each.call for each in making_calls(trail(callee)))
        for call in (each for each in chained if each in self._enclosing):
            owner = next((each.definition for each in call.arguments if type(each) is Defined), owner)
        while owner != MODULE:
            if owner in self._grouped:
                own = self._routers.of_value(callee) if callee else None
                return Router(entry_key(Function(file, owner)), own.prefixes if own else ())
            owner = file.definitions[owner].parent
        return None


def _is_unreadable(step: FoundRoute | Mount) -> bool:
    """Whether a route has no handler, or no segment of a route's path or a mount's prefix is known."""
    segments = plain(step.path if isinstance(step, FoundRoute) else step.prefix).split("/")
    return all(HOLE in each for each in segments if each) or (isinstance(step, FoundRoute) and not step.handlers)
