"""Links that configuration shows. They say that one part depends on another, never what it does there."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from graphlin.core.extract.expressions import Either, Expression, Template, Text
from graphlin.core.extract.facts import FileFacts
from graphlin.core.extract.mentions import mention_key
from graphlin.core.link.nodes import cite, code_id
from graphlin.core.link.values import Class, Foreign
from graphlin.core.system.addresses import LOOPBACK, is_address_setting, parse_address
from graphlin.core.system.aspect import Aspect
from graphlin.core.system.bound import find_bound
from graphlin.core.system.deployment.settings import LOADED_BY_CODE
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.phrases import Phrase, Variable, interpolated, plain, setting_key
from graphlin.core.system.proxied import proxied
from graphlin.core.system.scene import Bound, Scene, Spot
from graphlin.core.system.texts import LOOKUPS
from graphlin.core.system.world import Located, World
from graphlin.model.graph import Basis, Evidence, Relation

_READ_BY_LIBRARIES = re.compile("connectionstrings|pghost|celery|otel")
_READ_ON_THE_JVM = re.compile("spring|eureka|management|quarkus|micronaut|javaopts")
_JVM = ("java", "kotlin", "scala", "groovy")
_GATEWAY_ROUTE = re.compile(r"springcloudgateway.*uri$|zuulroutes|reverseproxyclusters|(re)?routes\d+downstreamhost")


@frozen
class Named:
    """An address, or a variable that may hold one, kept in a constant or a settings class."""

    spot: Spot
    phrase: Phrase


def _find(scene: Scene) -> Iterator[Named | Bound]:
    file, evaluator = scene.file, scene.evaluator
    for bound in find_bound(scene):
        yield from (bound, Named(bound.spot, bound.phrase))
    for match in scene.matches(LOOKUPS):
        for phrase in scene.texts.of((Foreign(f"{match.callee.name}()", match.callee, match.site),)):
            yield Named(scene.spot(match.site), phrase)
    for index in scene.outline.texts:
        binding = file.bindings[index]
        if binding.decorators or _may_be_address(file, binding.value):
            for phrase in scene.texts.of(evaluator.binding(file, index, None)):
                if "://" in plain(phrase) or any(isinstance(part, Variable) for part in phrase):
                    yield Named(
                        Spot(file.path, code_id(file, binding.owner), (cite(file, binding.line, binding.line),)), phrase
                    )
    for index in range(len(file.definitions) if any(each.startswith("pydantic") for each in scene.packages) else 0):
        cls = Class(file, index)
        for name, bindings in (cls.definition.members or {}).items() if evaluator.members.is_configured(cls) else ():
            defaults, line = (
                scene.texts.of(evaluator.members.own(cls, name, cls) or ()),
                file.bindings[bindings[0]].line,
            )
            spot = Spot(file.path, code_id(file, index), (cite(file, line, line),))
            yield Named(spot, (Variable(name, next(iter(defaults), None)),))


def _may_be_address(file: FileFacts, value: Expression | None) -> bool:
    if type(value) is Either:
        return bool(file.mentions)
    if type(value) is Template:
        return "://" in value.pieces[0]
    return type(value) is Text and "://" in (value.value or "")


def _draw(findings: Sequence[Named | Bound], world: World, drawing: Drawing) -> None:
    named = [each for each in findings if type(each) is Named]
    reads: dict[tuple[Part, str], Evidence] = {}
    for each in named:
        for runner in world.runners_of_file(each.spot.path):
            for variable in each.phrase:
                if isinstance(variable, Variable):
                    reads.setdefault((runner, setting_key(variable.name)), each.spot.evidence[0])
    for part in world.parts:
        code = [world.files[path] for path, runners in world.membership.modules.items() if part in runners]
        for host, evidence in part.needs.items():
            _link(drawing, part, world.part_at(parse_address(host)), (evidence,))
        for setting in world.settings(part).values():
            expanded = world.expand(interpolated(setting.value), part)
            address = parse_address(expanded.text)
            target = world.part_at(address) if is_address_setting(setting.name, expanded.text) else None
            if target is not None and (read := _reading(world, part, code, setting, reads)) is not None:
                relation = Relation.CALLS if _GATEWAY_ROUTE.match(setting_key(setting.name)) else Relation.DEPENDS_ON
                _link(drawing, part, target, (setting.evidence, *read), relation)
        _draw_unparsed(world, drawing, part, code)
    for proxy, behind in proxied(world):
        _link(drawing, proxy, behind.part, behind.evidence, Relation.CALLS)
    _draw_defaults(named, world, drawing)


def _link(
    drawing: Drawing,
    source: Part,
    target: Part | None,
    evidence: Sequence[Evidence],
    relation: Relation = Relation.DEPENDS_ON,
) -> None:
    if target is not None and source.is_drawn:
        cited = tuple(evolve(item, basis=Basis.CONFIGURED) for item in evidence)
        drawing.access(Spot(cited[0].path, source.id, cited), source, relation, Located(target))


def _reading(
    world: World, part: Part, code: Sequence[FileFacts], setting: Setting, reads: dict[tuple[Part, str], Evidence]
) -> tuple[Evidence, ...] | None:
    """The line at which the part reads a setting; nothing where it needs none; None if it never reads it."""
    key, mention = setting_key(setting.name), mention_key(setting.name)
    if (part, key) in reads:
        return (reads[part, key],)
    for file in code if key in part.environment else ():
        if line := file.mentions.get(mention):
            return (cite(file, line, line),)
    if LOADED_BY_CODE.search(setting.evidence.path) and key not in part.environment:
        return None
    reference = f"${{{setting.name}"
    needs_no_line = (
        all(file.language == "shell" for file in code)
        or part.environment.get(key) is not setting
        or _is_bound(world, part, code, setting)
        or setting.name in part.command
        or any(reference in other.value for other in world.settings(part).values() if other is not setting)
    )
    return () if needs_no_line else None


def _is_bound(world: World, part: Part, code: Sequence[FileFacts], variable: Setting) -> bool:
    """Whether a framework reads it by itself."""
    key = setting_key(variable.name)
    if _READ_ON_THE_JVM.match(key):
        return any(file.language in _JVM for file in code)
    return bool(_READ_BY_LIBRARIES.match(key)) or "__" in variable.name or key in world.file_settings(part)


def _draw_unparsed(world: World, drawing: Drawing, part: Part, code: Sequence[FileFacts]) -> None:
    for file in (each for each in code if each.unparsed):
        for target in world.parts:
            for line in filter(None, (file.mentions.get(mention_key(host, is_host=True)) for host in target.hosts)):
                spot = Spot(file.path, code_id(file), (cite(file, line, line, Basis.CONFIGURED),))
                drawing.access(spot, part, Relation.DEPENDS_ON, Located(target))


def _draw_defaults(named: Sequence[Named], world: World, drawing: Drawing) -> None:
    """An address in the code that no known client was seen to use."""
    for each in named:
        for runner in world.runners(each.spot):
            expanded = world.expand(each.phrase, runner)
            address = parse_address(expanded.text)
            name = next((part.name for part in each.phrase if isinstance(part, Variable)), "")
            is_address = address.host not in LOOPBACK and is_address_setting(name, expanded.text)
            target = world.part_at(address) if is_address else None
            if target is not None and target.deployed and (runner, target) not in drawing.connected:
                drawing.access(each.spot, runner, Relation.DEPENDS_ON, Located(target, expanded.evidence))


CONFIGURED = Aspect(_find, _draw)
