"""Which router a value or an expression stands for."""

from collections.abc import Iterator

from attrs import evolve

from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Frame, Function, Instance, Site, Value, trail
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.routes.findings import ROOT, Mount, Router
from graphlin.core.system.routes.frameworks import CREATES, STEPS, UNTYPED
from graphlin.core.system.routes.rules import Groups, Mounts, Registers
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import HOLE, PartialString

MAX_CHAIN = 60


def parameter_key(file: FileFacts, function: int, position: int) -> str:
    return f"{code_id(file, function)}:{position}"


def entry_key(function: Function) -> str:
    return parameter_key(function.file, function.index, function.supplied)


def _parameter(file: FileFacts, expression: syntax.Expression | None) -> str:
    """The key of a parameter, or of a property of one, as in `({ app }) => …`."""
    base, name = (expression.base, f".{expression.name}") if type(expression) is syntax.Attribute else (expression, "")
    if name and type(base) is syntax.Name and base.bindings:
        base = file.bindings[base.bindings[0]].value
    return parameter_key(file, base.definition, base.position) + name if type(base) is syntax.Argument else ""


class Routers:
    def __init__(self, context: FileContext) -> None:
        self._context = context

    def of(self, file: FileFacts, expression: syntax.Expression | None, frame: Frame | None = None) -> list[Router]:
        """Those made by a known call; else the parameter that it comes from; else one known only by its type."""
        found = [self.of_value(value) for value in self._context.evaluator.evaluate(file, expression, frame)]
        routers = [router for router in found if router is not None]
        made = [router for router in routers if router.key]
        given = None if made else self._of_parameter(file, expression, routers[0] if routers else None)
        return list(dict.fromkeys(made or ([given] if given else routers[:1])))

    def of_value(self, value: Value) -> Router | None:
        prefixes: tuple[PartialString, ...] = ()
        for step in trail(value):
            if type(step) is not Foreign:
                break
            if step.name.endswith(">"):
                break  # A callback's parameter is joined by a mount, as any function's is.
            if not step.name.endswith("()"):
                continue
            name = step.name.removesuffix("()")
            if creates := CREATES.match(name):
                is_served = creates.is_served or bool(creates.program)
                if step.site is None:
                    return Router("", prefixes, is_served)
                self._context.evaluator.project.whole(step.site.file)
                key = f"{step.site.file.path}@{step.site.file.calls.index(step.site.call)}"
                return Router(key, prefixes, is_served, own_prefix=self.prefix(step.site, creates.prefix))
            if step.site is not None and type(rule := STEPS.match(name)) is Groups:
                prefixes = (self.prefix(step.site, rule.prefix), *prefixes)
        return ROOT if type(value) is Foreign and value.name == "net/http" else None

    def member_keys(self, file: FileFacts, expression: syntax.Expression | None) -> list[str]:
        """For `each.router`, where only the type of `each` is known: the key of that type's member."""
        if type(expression) is not syntax.Attribute:
            return []
        holders = self._context.evaluator.evaluate(file, expression.base)
        return [self._member_key(each.cls, expression.name) for each in holders if type(each) is Instance]

    def overriding(self) -> Iterator[Mount]:
        """A router that a class keeps in a member of its base or interface is mounted wherever that member is."""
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

    def prefix(self, site: Site, wanted: Argument | None) -> PartialString:
        """Empty if none is given, and a hole if one is given that cannot be read."""
        if wanted is None:
            return ()
        if phrases := self._context.phrases(site, wanted):
            return phrases[0]
        is_named = any(keyword in (site.call.keywords or ()) for keyword in wanted.keywords)
        return (HOLE,) if is_named else ()

    def step_of_untyped(self, site: Site) -> Groups | Mounts | Registers | None:
        receivers = UNTYPED.get(site.file.language or "", ())
        rules = [rule for receiver in receivers if (rule := STEPS.match(f"{receiver}.{site.call.name}"))]
        # One framework's `route("/a")` opens a group; another's `route({...})` adds a route.
        takes_options = bool(site.call.arguments) and type(site.call.arguments[0]) is syntax.Record
        return rules[-1 if takes_options else 0] if rules else None

    def _of_parameter(
        self, file: FileFacts, expression: syntax.Expression | None, typed: Router | None
    ) -> Router | None:
        prefixes: tuple[PartialString, ...] = ()
        for _ in range(MAX_CHAIN):
            if key := _parameter(file, expression):
                return evolve(typed or Router(key, prefixes, False, False), key=key, is_parameter=True)
            if type(expression) is syntax.Attribute and type(expression.base) is syntax.This:
                held = (file.definitions[expression.base.definition].members or {}).get(expression.name, ())
                expression = next(filter(None, (file.bindings[each].value for each in held)), None)
            elif type(expression) is syntax.Name and expression.bindings:
                expression = file.bindings[expression.bindings[0]].value
            elif (
                type(expression) is syntax.Result
                and type(callee := file.calls[expression.call].callee) is syntax.Attribute
            ):
                site = Site(file, file.calls[expression.call])
                if typed is None and type(rule := self.step_of_untyped(site)) is Groups:
                    prefixes = (self.prefix(site, rule.prefix), *prefixes)
                expression = callee.base
            else:
                break
        return None
