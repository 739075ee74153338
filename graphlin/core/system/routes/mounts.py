"""Finds the calls that mount one router on another, or that hand a router to one of the project's functions."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import (
    Argument,
    Attribute,
    Element,
    Expression,
    Index,
    Items,
    Name,
    Record,
    Result,
)
from graphlin.core.facts.file import CallKind, FileFacts, Trait
from graphlin.core.link import containers
from graphlin.core.link.nodes import code_id
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Module, Site, Values
from graphlin.core.system.call_values import flattened
from graphlin.core.system.definitions import class_ids
from graphlin.core.system.dotted_names import module_named
from graphlin.core.system.file_context import FileContext, RuleMatch, listed
from graphlin.core.system.guards import guards_in_options
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, matches
from graphlin.core.system.routes.arguments import UNREADABLE, paths_at
from graphlin.core.system.routes.findings import NO_PREFIX, Mount, Router, named_key, passed_for
from graphlin.core.system.routes.handlers import unwrapped
from graphlin.core.system.routes.middleware import middleware_among
from graphlin.core.system.routes.routers import RouterHints, Routers, entry_key, parameter_key
from graphlin.core.system.routes.rules import MountRule, RouterRule, StripPrefixRule
from graphlin.core.system.strings import PartialStrings

_NAMES_A_PATH = re.compile("prefix|path$|url$|base$", re.IGNORECASE)


class Mounts:
    """Reads the ways in which one file puts routers below other routers."""

    def __init__(self, context: FileContext, routers: Routers) -> None:
        self._context = context
        self._routers = routers
        self._hints = context.rules.derived(RouterHints)

    def of_call(self, site: Site, rule: MountRule, receiver: Router) -> Iterator[Mount]:
        """Find what a call such as `app.use("/api", router)` mounts."""
        context, origin = self._context, self._context.origin(site)
        beside = site.call.arguments[2:] if rule.encloses else ()
        guards = (*guards_in_options(context, site), *middleware_among(context, site, beside))
        for name in context.strings(site, rule.route_name):
            paths = paths_at(context, site, rule.prefix)
            yield from (Mount(origin, receiver, named_key(name), path) for path in paths)
        for argument in site.call.arguments[:2] if rule.encloses else arguments_of(site.call):
            routers = self._routers.of(site.file, argument, site.frame)
            if rule.mounts_itself:
                yield from (Mount(origin, each, receiver.key) for each in routers if receiver.key)
                continue
            values = context.evaluator.evaluate(site.file, argument, site.frame)
            yield from self.stripped(site, values, receiver)
            children = self._children(site, rule, argument, routers, values)
            pairs = [*zip(children, self._prefixes(site, rule, argument, len(children)), strict=True)]
            others = [each.passed_key for each in routers if each.is_parameter]
            others += [code_id(each.cls.file, each.cls.index) for each in values if type(each) is Instance and children]
            pairs += [(each, self._prefixes(site, rule, None, 1)[0]) for each in others]
            is_unprefixed = any(type(each) is Foreign and matches(each.name, rule.unprefixed) for each in values)
            for child, prefixes in pairs:
                for prefix in NO_PREFIX if is_unprefixed else prefixes:
                    yield Mount(origin, receiver, child, prefix, rule.replaces_prefix and bool(prefix), guards=guards)

    def _children(
        self, site: Site, rule: MountRule, argument: Expression | None, routers: list[Router], values: Values
    ) -> list[str]:
        """The keys of the routers that one argument of a mounting call may be."""
        context = self._context
        children = [each.key for each in routers if each.key and each.is_known]
        if not children or routers[0].is_parameter:
            children = self._routers.member_keys(site.file, argument) or children
        if rule.calls_back and not children:
            exported = context.evaluator.members.of_all(
                tuple(each for each in values if type(each) is Module), "default"
            )
            functions = [
                each for each in unwrapped(context, flattened(context, values + exported)) if type(each) is Function
            ]
            children += class_ids(flattened(context, values))
            # A function with no parameter for the router may return one of its own.
            suppliers = tuple(each for each in functions if not each.definition.parameters)
            children += [*map(entry_key, functions), *self._keys(context.evaluator.calls.produced(suppliers))]
        if rule.dotted_names and isinstance(dotted := containers.constant(values), str):
            module, _, name = dotted.rpartition(".")
            with containers.unnamed_reads(context.evaluator, name):
                file = module_named(context, module)
                children = self._keys(context.evaluator.export(file, name) or ()) if file else []
        return children

    def _prefixes(self, site: Site, rule: MountRule, child: Expression | None, count: int) -> list[PartialStrings]:
        """The prefixes of each of the `count` routers that the argument `child` may be."""
        if not count:
            return []
        context = self._context
        given = context.argument(site, rule.prefix)
        written = [found for each in given if type(each) is Literal and (found := context.texts.of((each,)))]
        if len(written) > 1 and _varies(site.file, child):
            # A loop over a table of prefixes and routers gives both in the table's order.
            return written if len(written) == count else [UNREADABLE] * count
        prefixes, position = paths_at(context, site, rule.prefix), rule.prefix.position
        if prefixes == UNREADABLE and position is not None and position < len(site.call.arguments):
            # The prefix is optional, so what stands in its place may be a router or middleware.
            first = site.call.arguments[position]
            is_path = isinstance(first, Name | Attribute) and first is not child and _NAMES_A_PATH.search(first.name)
            prefixes = UNREADABLE if is_path else NO_PREFIX
        return [prefixes] * count

    def stripped(self, site: Site, values: Values, parent: Router) -> list[Mount]:
        """Find the routers that are passed inside a call which gives them a prefix, as `StripPrefix("/a", r)` does."""
        context = self._context
        return [
            Mount(context.origin(site), parent, child, prefix)
            for value in values
            if (made := context.made_by(value, StripPrefixRule)) and (count := len(made.site.call.arguments))
            for child in self._keys(context.argument(made.site, ArgumentPlace(count - 1)))
            for prefix in (paths_at(context, made.site, FIRST) if count > 1 else NO_PREFIX)
        ]

    def as_handler(self, site: Site, values: Values, parent: Router) -> list[Mount]:
        """Find the routers that are mounted by being passed as a route's handler, as in `Handle("/api/", router)`."""
        parent = replace(parent, prefixes=())  # Such a router is given the request's whole path.
        direct = [Mount(self._context.origin(site), parent, child) for child in self._keys(values)]
        return direct + self.stripped(site, values, parent)

    def of_creation(self, made: RuleMatch[RouterRule]) -> Iterator[Mount]:
        """Mount a new router below the one that it wraps, as in `Api(blueprint)`, and above those that it is given."""
        context, site = self._context, made.site
        if (router := self._routers.result_of(site, made.callee)) is None:
            return
        listed = context.evaluator.evaluate(site.file, Items(site.call.arguments)) if made.rule.lists_handlers else ()
        held = flattened(context, (*context.argument(site, made.rule.children), *listed))
        functions = (entry_key(each) for each in held if type(each) is Function)
        for child in (*self._keys(held), *functions, *class_ids(held)):
            yield Mount(context.origin(site), router, child)
        for parent in self._routers.of(site.file, site.call.arguments[0]) if site.call.arguments else ():
            if made.rule.served and not made.rule.application and parent.is_known:
                yield Mount(context.origin(site), parent, router.key)

    def _keys(self, values: Values) -> list[str]:
        return [router.key for router in map(self._routers.of_value, values) if router and router.key]

    def handed_on(self, own_calls: set[int], has_framework: bool) -> Iterator[Mount]:
        """Connect a router passed in a call, such as `add_routes(app)`, to the routes that the function adds to it."""
        for site in self._context.sites(sorted(own_calls if has_framework else self._may_hand_on())):
            yield from self._handed_on(site, self._context.callees(site), has_framework)

    def _may_hand_on(self) -> set[int]:
        """Find the calls that may pass a router to the project's own code, judging by names such as `app`."""
        calls, outline = self._context.file.calls, self._context.outline
        given_records = (at for at in outline.given_data if any(map(self._holds_router_name, arguments_of(calls[at]))))
        return {*given_records, *listed(outline.given_names, self._hints.variables.__contains__)}

    def _handed_on(self, site: Site, callees: Values, has_framework: bool) -> Iterator[Mount]:
        call = site.call
        passed: list[tuple[int | str, Expression | None]] = [*enumerate(call.arguments), *(call.keywords or {}).items()]
        is_extension = callees and type(callees[0]) is Function and callees[0].definition.traits & Trait.EXTENSION
        if is_extension and type(call.callee) is Attribute:
            passed = [(0, call.callee.base), *enumerate(call.arguments, 1)]
        for place, whole in passed if call.kind <= CallKind.NEW else ():
            fields = zip(whole.keys, whole.values, strict=True) if type(whole) is Record and self._hints.untyped else ()
            for suffix, argument in (("", whole), *((f".{key}", value) for key, value in fields)):
                is_likely = self._hints.names_router(argument) or suffix[1:] in self._hints.variables
                if not (is_likely or (has_framework and isinstance(argument, Name | Attribute | Result))):
                    continue
                for router in self._routers.of(site.file, argument):
                    for key in self._parameters(callees, place) if router.is_known or is_likely else ():
                        origin = self._context.origin(site)
                        yield Mount(origin, router, key + suffix, is_same_router=True)
                        if router.key and not router.prefixes:
                            yield Mount(
                                origin,
                                Router(passed_for(key + suffix), is_served=False, is_known=False),
                                router.passed_key,
                            )

    def _parameters(self, callees: Values, place: int | str) -> Iterator[str]:
        evaluator = self._context.evaluator
        for callee in callees:
            for function in evaluator.calls.constructors(Instance(callee)) if type(callee) is Class else [callee]:
                if type(function) is Function:
                    names = [parameter.name for parameter in function.definition.parameters]
                    position = place if isinstance(place, int) else names.index(place) if place in names else -1
                    yield parameter_key(function.file, function.index, position)

    def _holds_router_name(self, written: Expression | None) -> bool:
        return type(written) is Record and (
            not self._hints.variables.isdisjoint(written.keys) or any(map(self._hints.names_router, written.values))
        )


def _varies(file: FileFacts, expression: Expression | None) -> bool:
    """Whether an expression comes from a loop's variable or a callback's parameter."""
    seen = set()
    while expression not in seen and isinstance(expression, Name | Attribute | Index | Result):
        seen.add(expression)
        if isinstance(expression, Name):
            expression = file.bindings[expression.bindings[0]].value if expression.bindings else None
        else:
            expression = file.calls[expression.call].callee if isinstance(expression, Result) else expression.base
    return isinstance(expression, Element | Argument)
