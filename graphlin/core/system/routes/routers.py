"""Traces a variable such as `app` in `app.get("/a", f)` to the web framework's router that it holds."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Argument, Attribute, Expression, Name, Record, Result, This
from graphlin.core.facts.file import Call, CallKind, FileFacts
from graphlin.core.link.calls import passed_at
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Frame, Function, Instance, Site, Value, trail
from graphlin.core.system.call_values import flattened
from graphlin.core.system.definitions import base_constructions, library_bases, own_lineage
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.guards import guards_in_options
from graphlin.core.system.outline import last_name
from graphlin.core.system.packs.rules import FIRST, RuleSet
from graphlin.core.system.routes.arguments import first_text, paths_at
from graphlin.core.system.routes.findings import NO_PREFIX, Mount, Router
from graphlin.core.system.routes.middleware import middleware_among
from graphlin.core.system.routes.rules import GroupRule, HandlerClassRule, RouterMethodRule, RouterRule, RouteRule

_USUAL_VARIABLES = frozenset({"app", "application", "api", "router", "server", "instance"})


def parameter_key(file: FileFacts, function: int, position: int) -> str:
    """Identify a router that a function receives as a parameter, by the function and the parameter's position."""
    return f"{code_id(file, function)}:{position}"


def entry_key(function: Function) -> str:
    """Identify the router that a framework passes to this callback, as Fastify does to a plugin."""
    return parameter_key(function.file, function.index, function.supplied)


def _parameter(file: FileFacts, expression: Expression | None) -> str:
    """Identify the router that an expression is, if it is a parameter or a part of one, as in `({ app }) => …`."""
    base, name = (expression.base, f".{expression.name}") if type(expression) is Attribute else (expression, "")
    if name and type(base) is Name and base.bindings:
        base = file.bindings[base.bindings[0]].value
    return parameter_key(file, base.definition, base.position) + name if type(base) is Argument else ""


class RouterHints:
    """Guesses cheaply, from imports and variable names such as `app`, where a file may be using routers."""

    def __init__(self, rules: RuleSet) -> None:
        routers = rules.all(RouterRule)
        patterns = (each for rule in rules.all(RouteRule) if rule.needs_router for each in rule.on)
        self.variables = _USUAL_VARIABLES.union(*(rule.variables for rule in routers))
        untyped = ((*(() if rule.bare else rule.on[:1]), *rule.calls[:1]) for rule in routers if rule.untyped)
        self.untyped = [".".join(names) + "()" for names in untyped]
        """The names of the routers that a parameter with no declared type is taken for."""
        self._libraries = {re.split(r"[.(*]", pattern.lstrip("*/"))[0] for pattern in patterns}
        self._needs_import = all(rule.needs_import for rule in routers)

    def has_framework(self, packages: frozenset[str]) -> bool:
        """Whether a file that imports these packages may use a web framework."""
        return not self._needs_import or self.is_imported(packages)

    def is_imported(self, packages: frozenset[str]) -> bool:
        return any(library in each for each in packages for library in self._libraries)

    def names_router(self, written: Expression | None) -> bool:
        is_variable = type(written) is Name or (type(written) is Attribute and type(written.base) is This)
        return is_variable and isinstance(written, Name | Attribute) and written.name in self.variables


class Routers:
    """Traces expressions in one file, such as `app` in `app.get("/a", f)`, to the HTTP routers that they hold."""

    def __init__(self, context: FileContext) -> None:
        self._context = context
        # These keep a long chain of calls from being traced anew for each of its links.
        self._by_value: dict[Value, Router | None] = {}
        self._by_expression: dict[tuple[Expression, bool], Router | None] = {}
        self._holders = [rule.holder for rule in context.rules.all(HandlerClassRule) if rule.holder]
        self._opened: set[Value] = set()
        self._positions: dict[FileFacts, dict[Call, int]] = {}

    def of(self, file: FileFacts, expression: Expression | None, frame: Frame | None = None) -> list[Router]:
        """Find the routers that an expression may be, preferring those whose creation can be traced."""
        if frame is not None and (passed := self._passed(file, expression, frame)):
            return passed
        values = flattened(self._context, self._context.evaluator.evaluate(file, expression, frame))
        self._context.evaluator.spend(2 * len(values))
        routers = [router for router in map(self.of_value, values) if router is not None]
        made = [router for router in routers if router.key and not router.key.startswith("class:")]
        given = None if made else self._of_parameter(file, expression, is_typed=bool(routers))
        if given and routers:
            given = replace(routers[0], key=given.key, is_parameter=True)
        return list(dict.fromkeys(made or ([given] if given else routers[:1])))

    def _passed(self, file: FileFacts, expression: Expression | None, frame: Frame | None) -> list[Router]:
        """The routers that a wrapper's caller gave it for a parameter, with the groups that it opens on them."""
        steps = dict[Expression, None]()
        while expression is not None and expression not in steps and type(expression) is not Argument:
            steps[expression] = None
            expression = self._source(file, expression)
        inner = frame
        while type(expression) is Argument and frame is not None and frame.definition != expression.definition:
            frame = frame.closure
        if type(expression) is not Argument or frame is None or (site := frame.site) is None:
            return []
        position = expression.position + frame.shift
        name = file.definitions[frame.definition].parameters[expression.position].name
        receiver = site.call.callee.base if type(site.call.callee) is Attribute else None
        routers = self.of(site.file, receiver if position < 0 else passed_at(site, position, name), site.frame)
        groups = self._context.rules.table(GroupRule)
        for call in (Site(file, file.calls[step.call], inner) for step in reversed(steps) if type(step) is Result):
            named = (
                groups.match(each.name) for each in self._context.evaluator.calls.callees(call) if type(each) is Foreign
            )
            if type(rule := next(filter(None, named), None) or self.rule_if_router(call)) is GroupRule:
                routers = [self._grouped(each, call, rule) for each in routers]
        return routers

    def of_value(self, value: Value) -> Router | None:
        """Trace a value such as `app.group("/v1")` back to its router, collecting the path prefixes on the way."""
        router, later = None, []
        for step in trail(value):
            if step in self._by_value:
                router = self._by_value[step]
                break
            if type(step) is Foreign and step.name.endswith(">"):
                break  # A callback's parameter is joined by a mount, as any function's is.
            if router := self._made(step):
                break
            later.append(step)
        for step in reversed(later):
            if router and (made := self._context.made_by(step, RouterMethodRule)) and type(made.rule) is GroupRule:
                router = self._grouped(router, made.site, made.rule)
            self._by_value[step] = router
        return router

    def result_of(self, site: Site, callee: Foreign) -> Router | None:
        """The router that a call returns."""
        return self.of_value(Foreign(f"{callee.name}()", callee, site))

    def _made(self, value: Value) -> Router | None:
        """The router that a value is, if it comes straight from a router's constructor or declared type."""
        context, table = self._context, self._context.rules.table(RouterRule)
        if type(value) is Foreign and value.name.endswith("()") and (rule := table.match(value.name[:-2])):
            is_served = rule.served or bool(rule.application)
            if value.site is None:
                return Router("", is_served=is_served)
            own, guards = paths_at(context, value.site, rule.prefix), guards_in_options(context, value.site)
            groups, name = (("", guards),) if guards else (), first_text(context, value.site, rule.namespace)
            return Router(self._key(value.site), (), is_served, own_prefixes=own, groups=groups, namespace=name)
        if wrapped := self._behind(value):
            return wrapped
        if type(value) is not Instance:
            return None
        if inner := self._embedded(value):
            return inner
        if rule := next(filter(None, map(table.match, library_bases(context, value.cls))), None):
            # What a subclass adds to itself is on a router that is named after the class.
            key = self._key(value.site) if value.site else code_id(value.cls.file, value.cls.index)
            is_served = rule.served or bool(rule.application) or value.site is None
            sites = [*base_constructions(context, value), *filter(None, [value.site])]
            prefixes = (paths_at(context, site, rule.prefix) for site in sites)
            own = next((each for each in prefixes if each != NO_PREFIX), NO_PREFIX)
            guards = tuple(name for site in sites for name in guards_in_options(context, site))
            return Router(key, (), is_served, own_prefixes=own, groups=(("", guards),) if guards else ())
        return None

    def wrapped_at(self, site: Site) -> Router | None:
        """The router that a call such as `auth(mux)` wraps, where the function takes a handler and returns one."""
        calls = self._context.evaluator.calls
        for callee in (each for each in calls.callees(site) if type(each) is Function and self._holders):
            types = [last_name(callee.file, each.declared) for each in callee.definition.parameters]
            returned = last_name(callee.file, callee.definition.declared)
            if returned in self._holders and returned in types:
                routers = map(self.of_value, calls.argument(site, types.index(returned)))
                return next((each for each in routers if each and each.key), None)
        return None

    def _behind(self, value: Value) -> Router | None:
        """The router behind the handler that a call such as `auth(mux)` returns."""
        if not self._holders or value in self._opened:
            return None
        inner = (
            self._context.argument(value.site, FIRST)
            if type(value) is Foreign and value.site and value.name.endswith("HandlerFunc()")
            else (value,)
        )
        sites = [each.closure.site for each in inner if type(each) is Function and each.closure and each.closure.site]
        self._opened.add(value)
        found = next(filter(None, map(self.wrapped_at, sites)), None)
        self._opened.remove(value)
        return found

    def _embedded(self, instance: Instance) -> Router | None:
        """The router that answers for an object which holds it, as a Go struct does by embedding `http.Handler`."""
        members, fields = self._context.evaluator.members, self._holders
        if instance in self._opened or not (fields and (site := instance.site or self._construction(instance.cls))):
            return None
        self._opened.add(instance)
        made = (Instance(instance.cls, replace(site, frame=None)),)
        held = (
            each for name in fields for each in (*members.of(instance, name), *members.stored(site.file, made, name))
        )
        routers = [self.of_value(each) for each in held if type(each) is Foreign and each.site]
        self._opened.remove(instance)
        return next((each for each in routers if each and each.key), None)

    def _construction(self, cls: Class) -> Site | None:
        """Where its own file makes an object that is known only by its type, as one that a container provides is."""
        evaluator = self._context.evaluator
        if not any(each.rpartition(".")[2] in self._holders for each in library_bases(self._context, cls)):
            return None
        file = evaluator.project.whole(cls.file)
        made = (each for each in file.calls if each.kind == CallKind.NEW and each.name == cls.definition.name)
        return next((Site(file, each) for each in made), None)

    def _key(self, site: Site) -> str:
        file = self._context.evaluator.project.whole(site.file)
        if file not in self._positions:
            self._positions[file] = {call: position for position, call in enumerate(file.calls)}
        return f"{file.path}@{self._positions[file].get(site.call)}"

    def _grouped(self, router: Router, site: Site, rule: GroupRule) -> Router:
        context, given = self._context, site.call.arguments[rule.prefix.position is not None :]
        guards = (
            *guards_in_options(context, site),
            *middleware_among(context, site, given if rule.takes_middleware else ()),
        )
        added = context.strings(site, rule.prefix) if rule.optional_prefix else paths_at(context, site, rule.prefix)
        prefixes = (*router.prefixes, added or NO_PREFIX)
        return replace(router, prefixes=prefixes, groups=(*router.groups, (self._key(site), guards)))

    def member_keys(self, file: FileFacts, expression: Expression | None) -> list[str]:
        """Make ids for an HTTP router kept in an object's field, as in `users.router`, from the class and the field."""
        if type(expression) is not Attribute:
            return []
        holders = self._context.evaluator.evaluate(file, expression.base)
        return [self._member_key(each.cls, expression.name) for each in holders if type(each) is Instance]

    def overriding(self) -> Iterator[Mount]:
        """Connect a router in a subclass's field to wherever code mounts that field of the base class."""
        file, members = self._context.file, self._context.evaluator.members
        for cls in (Class(file, index) for index, each in enumerate(file.definitions) if each.bases):
            origin = Origin(file.path, code_id(file, cls.index), ())
            for base in own_lineage(self._context, cls)[1:]:
                for name in cls.definition.members or ():
                    for router in map(self.of_value, members.own(cls, name, Instance(cls)) or ()):
                        if router is not None and router.key:
                            yield Mount(
                                origin,
                                Router(self._member_key(base, name), is_served=False, is_known=False),
                                router.key,
                            )

    def _member_key(self, cls: Class, name: str) -> str:
        return f"{code_id(cls.file, cls.index)}.{name}"

    def rule_if_router(self, site: Site) -> RouterMethodRule | None:
        """The rule that a call would match if its receiver, whose type is unknown, were a router."""
        table, receivers = self._context.rules.table(RouterMethodRule), self._context.rules.derived(RouterHints).untyped
        rules = [rule for receiver in receivers if (rule := table.match(f"{receiver}.{site.call.name}"))]
        # One framework's `route("/a")` opens a group; another's `route({...})` adds a route.
        takes_options = bool(site.call.arguments) and type(site.call.arguments[0]) is Record
        return rules[-1 if takes_options else 0] if rules else None

    def _of_parameter(self, file: FileFacts, expression: Expression | None, is_typed: bool) -> Router | None:
        """Trace an expression back to a function's parameter. Only for an untyped one are groups collected."""
        router, later = None, dict[Expression, None]()
        while expression is not None and expression not in later:
            if (expression, is_typed) in self._by_expression:
                router = self._by_expression[expression, is_typed]
                break
            if key := _parameter(file, expression):
                router = Router(key, is_served=False, is_known=False, is_parameter=True)
                break
            later[expression] = None
            expression = self._source(file, expression)
        for step in reversed(later):
            site = Site(file, file.calls[step.call]) if router and type(step) is Result and not is_typed else None
            if router and site and type(rule := self.rule_if_router(site)) is GroupRule:
                router = self._grouped(router, site, rule)
            self._by_expression[step, is_typed] = router
        return router

    def _source(self, file: FileFacts, expression: Expression) -> Expression | None:
        """What a field or variable was assigned, or the receiver of a method call."""
        if type(expression) is Attribute and type(expression.base) is This:
            cls = file.definitions[expression.base.definition]
            held = self._context.evaluator.project.member(file, cls, expression.name) or ()
            return next(filter(None, (file.bindings[each].value for each in held)), None)
        if type(expression) is Name and expression.bindings:
            return file.bindings[expression.bindings[0]].value
        callee = file.calls[expression.call].callee if type(expression) is Result else None
        return callee.base if type(callee) is Attribute else None
