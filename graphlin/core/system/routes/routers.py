"""Traces a variable such as `app` in `app.get("/a", f)` to the web framework's router that it holds."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Argument, Attribute, Expression, Name, Record, Result, This
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Value, trail
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.packs.rules import ArgumentPlace, RuleSet
from graphlin.core.system.routes.findings import Mount, Router
from graphlin.core.system.routes.rules import GroupRule, RouterMethodRule, RouterRule, RouteRule
from graphlin.core.system.strings import HOLE, PartialString

MAX_CHAIN = 60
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
        routers, patterns = rules.all(RouterRule), (each for rule in rules.all(RouteRule) for each in rule.on)
        self.variables = _USUAL_VARIABLES.union(*(rule.variables for rule in routers))
        untyped = ((*(() if rule.bare else rule.on[:1]), *rule.calls[:1]) for rule in routers if rule.untyped)
        self.untyped = [".".join(names) + "()" for names in untyped]
        """The names of the routers that a parameter with no declared type is taken for."""
        self._libraries = {re.split(r"[.(*]", pattern.lstrip("*/"))[0] for pattern in patterns}
        self._needs_import = all(rule.needs_import for rule in routers)

    def has_framework(self, packages: frozenset[str]) -> bool:
        """Whether a file that imports these packages may use a web framework."""
        return not self._needs_import or any(library in each for each in packages for library in self._libraries)


class Routers:
    """Traces expressions in one file, such as `app` in `app.get("/a", f)`, to the HTTP routers that they hold."""

    def __init__(self, context: FileContext) -> None:
        self._context = context

    def of(self, file: FileFacts, expression: Expression | None) -> list[Router]:
        """Find the routers that an expression may be, preferring those whose creation can be traced."""
        found = [self.of_value(value) for value in self._context.evaluator.evaluate(file, expression)]
        routers = [router for router in found if router is not None]
        made = [router for router in routers if router.key]
        given = None if made else self._of_parameter(file, expression, routers[0] if routers else None)
        return list(dict.fromkeys(made or ([given] if given else routers[:1])))

    def of_value(self, value: Value) -> Router | None:
        """Trace a value such as `app.group("/v1")` back to its router, collecting the path prefixes on the way."""
        prefixes: tuple[PartialString, ...] = ()
        for step in trail(value):
            if type(step) is not Foreign or step.name.endswith(">"):
                break  # A callback's parameter is joined by a mount, as any function's is.
            if not step.name.endswith("()"):
                continue
            if rule := self._context.rules.table(RouterRule).match(step.name.removesuffix("()")):
                is_served = rule.served or bool(rule.application)
                if step.site is None:
                    return Router("", prefixes, is_served)
                file = self._context.evaluator.project.whole(step.site.file)
                key = f"{file.path}@{file.calls.index(step.site.call)}"
                return Router(key, prefixes, is_served, own_prefix=self.prefix(step.site, rule.prefix))
            if (made := self._context.made_by(step, RouterMethodRule)) and type(made.rule) is GroupRule:
                prefixes = (self.prefix(made.site, made.rule.prefix), *prefixes)
        return None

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
            for base in (each for each in members.lineage(cls)[1:] if type(each) is Class):
                for name in cls.definition.members or ():
                    for router in map(self.of_value, members.own(cls, name, Instance(cls)) or ()):
                        if router is not None and router.key:
                            yield Mount(origin, Router(self._member_key(base, name), (), False, False), router.key)

    def _member_key(self, cls: Class, name: str) -> str:
        return f"{code_id(cls.file, cls.index)}.{name}"

    def prefix(self, site: Site, wanted: ArgumentPlace) -> PartialString:
        """Read the path prefix that a call is given. It is empty if there is none, and `{}` if it is unreadable."""
        if strings := self._context.strings(site, wanted):
            return strings[0]
        is_named = any(keyword in (site.call.keywords or ()) for keyword in wanted.keywords)
        return (HOLE,) if is_named else ()

    def step_of_untyped(self, site: Site) -> RouterMethodRule | None:
        """The rule that a call would match if its receiver, whose type is unknown, were a router."""
        table, receivers = self._context.rules.table(RouterMethodRule), self._context.rules.derived(RouterHints).untyped
        rules = [rule for receiver in receivers if (rule := table.match(f"{receiver}.{site.call.name}"))]
        # One framework's `route("/a")` opens a group; another's `route({...})` adds a route.
        takes_options = bool(site.call.arguments) and type(site.call.arguments[0]) is Record
        return rules[-1 if takes_options else 0] if rules else None

    def _of_parameter(self, file: FileFacts, expression: Expression | None, typed: Router | None) -> Router | None:
        prefixes: tuple[PartialString, ...] = ()
        for _ in range(MAX_CHAIN):
            if key := _parameter(file, expression):
                return replace(typed or Router(key, prefixes, False, False), key=key, is_parameter=True)
            if type(expression) is Attribute and type(expression.base) is This:
                cls = file.definitions[expression.base.definition]
                held = self._context.evaluator.project.member(file, cls, expression.name) or ()
                expression = next(filter(None, (file.bindings[each].value for each in held)), None)
            elif type(expression) is Name and expression.bindings:
                expression = file.bindings[expression.bindings[0]].value
            elif type(expression) is Result and type(callee := file.calls[expression.call].callee) is Attribute:
                site = Site(file, file.calls[expression.call])
                if typed is None and type(rule := self.step_of_untyped(site)) is GroupRule:
                    prefixes = (self.prefix(site, rule.prefix), *prefixes)
                expression = callee.base
            else:
                break
        return None
