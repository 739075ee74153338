"""Routes that code adds to a router by calling it, and the mounts that join routers."""

from collections.abc import Iterator
from functools import cached_property

from graphlin.core.facts.expressions import Attribute, Expression, Name, Record, Result, This
from graphlin.core.facts.file import Call, CallKind, Trait
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Values, trail
from graphlin.core.system.file_context import FileContext, Program, listed
from graphlin.core.system.routes.findings import ANY, ROOT, Mount, Route, Router, passed_for
from graphlin.core.system.routes.frameworks import CREATES, STEPS, UNTYPED
from graphlin.core.system.routes.handlers import ids_of, last_handler, unwrapped, verb_methods, verb_of, verbs_of
from graphlin.core.system.routes.routers import Routers, entry_key, parameter_key
from graphlin.core.system.routes.rules import Groups, Mounts, Registers
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import HOLE, PartialString, plain

_ROUTER_NAMES = frozenset({"app", "application", "api", "router", "server", "fastify", "instance", "blueprint", "bp"})
"""Where a file shows no sign of a framework, only variables of these names are followed as routers."""
_METHOD_FILTERS = RuleTable([Rule("*/gorilla/mux.*", "Methods")])
_SIGNS = ("express", "fastify", "koa", "hono", "flask", "fastapi", "quart", "gin-gonic", "chi", "echo", "mux", "fiber")
_ALWAYS_TYPED = ("go", "csharp", "rust")

Answers = dict[str, list[Function | Class]]
"""Handlers by method."""


class Registrations:
    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._routers = Routers(context)

    def find(self) -> Iterator[Route | Mount | Program]:
        context = self._context
        has_framework = context.file.language in _ALWAYS_TYPED or any(
            sign in each for each in context.packages for sign in _SIGNS
        )
        for made in context.matches(CREATES):
            if made.rule.program:
                yield Program(context.origin(made.site), made.rule.program)
            elif made.rule.is_served and made.site.call.arguments:
                yield from self._extension(made.site, made.callee)
        yield from self._routers.overriding() if has_framework else ()
        typed = set()
        for match in context.matches(STEPS):
            typed.add(match.site.call)
            yield from self._step(match.site, match.rule, match.callee)
        outline = context.outline
        own = set(outline.classes).union(*outline.functions.values())
        handing = own if has_framework else self._may_hand_on()
        for site in context.sites(sorted(handing)):
            yield from self._handed_on(site, context.callees(site), has_framework)
        for site in context.sites(sorted(set(listed(outline.written, STEPS.by_name.__contains__)) - own)):
            if site.call not in typed and self._may_be_router(site.call.callee, has_framework):
                rule = self._routers.step_of_untyped(site)
                yield from self._step(site, rule, None) if rule else ()

    def _may_hand_on(self) -> set[int]:
        """The calls of the project's own code that are given something named like a router, perhaps in a record."""
        calls, outline = self._context.file.calls, self._context.outline
        given_records = (at for at in outline.given_data if any(map(_holds_router_name, arguments_of(calls[at]))))
        return {*given_records, *listed(outline.given_names, _ROUTER_NAMES.__contains__)}

    def _may_be_router(self, callee: Expression | None, has_framework: bool) -> bool:
        while type(callee) is Attribute and type(callee.base) is Result:
            callee = self._context.file.calls[callee.base.call].callee
        base = callee.base if type(callee) is Attribute else None
        return _has_router_name(base) or (has_framework and type(base) is Name)

    def _step(self, site: Site, rule: Groups | Mounts | Registers, callee: Foreign | None) -> Iterator[Route | Mount]:
        written = site.call.callee
        receivers = self._routers.of(site.file, written.base) if type(written) is Attribute else []
        if callee is not None and CREATES.match(
            callee.name
        ):  # As `route(GET("/a"), handler)`, which makes a router too.
            receivers = list(filter(None, [self._routers.of_value(Foreign(f"{callee.name}()", callee, site))]))
        if not receivers and callee is not None and (type(rule) is Mounts or _is_a_router_itself(callee)):
            receivers = [ROOT]
        for receiver in receivers:
            if type(rule) is Mounts:
                yield from self._mounts(site, rule, receiver)
            elif type(rule) is Registers:
                yield from self._stripped(site, receiver) or self._routes(site, rule, receiver, callee)

    def _mounts(self, site: Site, rule: Mounts, parent: Router) -> Iterator[Mount]:
        context, call = self._context, site.call
        given = context.argument(site, rule.prefix) if rule.prefix else ()
        listed = [each for value in given if type(value) is Literal for each in context.texts.of((value,))[:1]]
        for argument in (*call.arguments, *(call.keywords or {}).values()):
            routers = self._routers.of(site.file, argument)
            for passed in (each.passed_key for each in routers if each.is_parameter):
                prefix = self._routers.prefix(site, rule.prefix)
                yield Mount(context.origin(site), parent, passed, prefix, rule.replaces and bool(prefix))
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
                yield Mount(context.origin(site), parent, child, prefix, rule.replaces and bool(prefix))

    def _stripped(self, site: Site, parent: Router) -> list[Mount]:
        """Go mounts a router by giving it as a handler, perhaps behind `StripPrefix`."""
        mounts = []
        for value in self._context.argument(site, Argument(1)) if site.file.language == "go" else ():
            prefix: PartialString = ()
            inner: Values = (value,)
            if type(value) is Foreign and value.site is not None and value.name == "net/http.StripPrefix()":
                prefix, inner = (
                    self._routers.prefix(value.site, Argument(0)),
                    self._context.argument(value.site, Argument(1)),
                )
            children = [router.key for router in map(self._routers.of_value, inner) if router and router.key]
            mounts += [Mount(self._context.origin(site), parent, child, prefix) for child in children]
        return mounts

    def _routes(self, site: Site, rule: Registers, router: Router, callee: Foreign | None) -> Iterator[Route]:
        context, call = self._context, site.call
        handlers = self._decorated.get(call) or last_handler(context, site)
        paths = context.phrases(site, rule.path) if rule.path else ((),)
        if not paths and router.prefixes and type(call.callee) is Attribute and type(call.callee.base) is Result:
            paths = ((),)  # As in `route("/a").get(handler)`.
        elif not handlers and len(call.arguments) + len(call.keywords or ()) < 2:
            return
        for path in [each for each in paths if HOLE not in plain(each)] or paths:
            method, _, rest = plain(path).partition(" ")
            if rest and verb_of(method):
                yield Route(context.origin(site), router, method, (rest.strip(),), ids_of(handlers))
            elif router.is_known or callee is not None or plain(path)[:1] in ("/", ""):
                for method, answering in self._answers(site, rule, handlers, callee).items():
                    yield Route(context.origin(site), router, method, path, ids_of(answering))

    def _answers(
        self, site: Site, rule: Registers, handlers: list[Function | Class], callee: Foreign | None
    ) -> Answers:
        context = self._context
        given = context.argument(site, rule.methods) if rule.methods else ()
        chained = [each for value in given for each in trail(value) if type(each) is Foreign and each.site is not None]
        # As in `get(list).post(create)`.
        routed = {verb: each.site for each in chained if (verb := verb_of(each.name)) and each.site}
        if routed:
            return {verb: last_handler(context, inner) or handlers for verb, inner in routed.items()}
        verbs = verbs_of(context, given) or self._filters(site, callee) or list(filter(None, [verb_of(site.call.name)]))
        views = {
            verb: [each]
            for view in handlers
            if type(view) is Class
            for verb, each in verb_methods(context, view).items()
        }
        if views:
            return {verb: list(each) for verb, each in views.items() if not verbs or verb in verbs}
        return dict.fromkeys(verbs or [rule.default if rule.methods else ANY], handlers)

    def _filters(self, site: Site, callee: Foreign | None) -> list[str]:
        """The methods named by a call before or after this one in its chain."""
        before = {each.site for each in trail(callee) if type(each) is Foreign}
        return [
            verb
            for match in self._context.matches(_METHOD_FILTERS)
            if match.site in before or any(type(each) is Foreign and each.site == site for each in trail(match.callee))
            for position in range(len(match.site.call.arguments))
            for verb in verbs_of(self._context, self._context.argument(match.site, Argument(position)))
        ]

    def _handed_on(self, site: Site, callees: Values, has_framework: bool) -> Iterator[Mount]:
        """A router passed to one of the project's functions is the router of that parameter."""
        call = site.call
        passed: list[tuple[int | str, Expression | None]] = [*enumerate(call.arguments), *(call.keywords or {}).items()]
        if (
            type(call.callee) is Attribute
            and callees
            and type(callees[0]) is Function
            and callees[0].definition.traits & Trait.EXTENSION
        ):
            passed = [(0, call.callee.base), *enumerate(call.arguments, 1)]
        for place, whole in passed if call.kind <= CallKind.NEW else ():
            is_record = type(whole) is Record and site.file.language in UNTYPED
            fields = zip(whole.keys, whole.values, strict=True) if type(whole) is Record and is_record else ()
            for suffix, argument in (("", whole), *((f".{key}", value) for key, value in fields)):
                is_likely = _has_router_name(argument) or suffix[1:] in _ROUTER_NAMES
                if not (is_likely or (has_framework and isinstance(argument, Name | Attribute | Result))):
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
        """As `Api(blueprint)`: a router made around another."""
        made = self._routers.of_value(Foreign(f"{callee.name}()", callee, site))
        for parent in self._routers.of(site.file, site.call.arguments[0]):
            if made is not None and parent.is_known:
                yield Mount(self._context.origin(site), parent, made.key)

    @cached_property
    def _decorated(self) -> dict[Call, list[Function | Class]]:
        file, evaluator = self._context.file, self._context.evaluator
        return {
            file.calls[callee.call]: [evaluator.defined(file, index)]
            for index, definition in enumerate(file.definitions)
            for decorator in definition.decorators
            if type(callee := file.calls[decorator].callee) is Result
        }


def _has_router_name(written: Expression | None) -> bool:
    is_member = type(written) is Attribute and type(written.base) is This
    return (
        isinstance(written, Name | Attribute) and (is_member or type(written) is Name) and written.name in _ROUTER_NAMES
    )


def _holds_router_name(written: Expression | None) -> bool:
    if type(written) is not Record:
        return False
    return not _ROUTER_NAMES.isdisjoint(written.keys) or any(map(_has_router_name, written.values))


def _is_a_router_itself(callee: Foreign) -> bool:
    """Go's default one, or a class of the project's that extends a framework's."""
    return callee.name.startswith("net/http.") or type(callee.via) is Instance
