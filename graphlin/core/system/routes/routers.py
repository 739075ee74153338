"""Which router a value or an expression stands for."""

from attrs import evolve

from graphlin.core.extract import expressions as syntax
from graphlin.core.extract.facts import FileFacts
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Frame, Function, Site, Value, trail
from graphlin.core.system.phrases import HOLE, Phrase
from graphlin.core.system.routes.findings import ROOT, Router
from graphlin.core.system.routes.frameworks import CREATES, STEPS, UNTYPED
from graphlin.core.system.routes.rules import Groups, Mounts, Registers
from graphlin.core.system.rules import Argument
from graphlin.core.system.scene import Scene

MAX_CHAIN = 60


def parameter_key(file: FileFacts, function: int, position: int) -> str:
    return f"{code_id(file, function)}:{position}"


def entry_key(function: Function) -> str:
    return parameter_key(function.file, function.index, function.supplied)


class Routers:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def of(self, file: FileFacts, expression: syntax.Expression | None, frame: Frame | None = None) -> list[Router]:
        """Those made by a known call; else the parameter that it comes from; else one known only by its type."""
        found = [self.of_value(value) for value in self._scene.evaluator.evaluate(file, expression, frame)]
        routers = [router for router in found if router is not None]
        made = [router for router in routers if router.key]
        given = None if made else self._of_parameter(file, expression, routers[0] if routers else None)
        return list(dict.fromkeys(made or ([given] if given else routers[:1])))

    def of_value(self, value: Value) -> Router | None:
        prefixes: tuple[Phrase, ...] = ()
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
                self._scene.evaluator.project.read_whole(step.site.file)
                key = f"{step.site.file.path}@{step.site.file.calls.index(step.site.call)}"
                return Router(key, prefixes, is_served, own_prefix=self.prefix(step.site, creates.prefix))
            if step.site is not None and type(rule := STEPS.match(name)) is Groups:
                prefixes = (self.prefix(step.site, rule.prefix), *prefixes)
        return ROOT if type(value) is Foreign and value.name == "net/http" else None

    def prefix(self, site: Site, wanted: Argument | None) -> Phrase:
        """Empty if none is given, and a hole if one is given that cannot be read."""
        if wanted is None:
            return ()
        if phrases := self._scene.phrases(site, wanted):
            return phrases[0]
        is_named = any(keyword in (site.call.keywords or ()) for keyword in wanted.keywords.split())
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
        prefixes: tuple[Phrase, ...] = ()
        for _ in range(MAX_CHAIN):
            if type(expression) is syntax.Argument:
                key = parameter_key(file, expression.definition, expression.position)
                return evolve(typed, key=key) if typed else Router(key, prefixes, is_served=False, is_known=False)
            if type(expression) is syntax.Name and expression.bindings:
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
