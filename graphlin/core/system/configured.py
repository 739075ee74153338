"""Links that configuration shows. They say that one part depends on another, never what it does there."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from graphlin.core.extract.mentions import mention_key
from graphlin.core.facts.expressions import Either, Expression, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import cite, code_id
from graphlin.core.link.values import Class, Foreign
from graphlin.core.system.addresses import LOOPBACK, is_address_setting, parse_address
from graphlin.core.system.bound import find_bound
from graphlin.core.system.deployment.settings import LOADED_BY_CODE
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import Bound, FileContext, Origin
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.proxied import proxied
from graphlin.core.system.recogniser import Recogniser
from graphlin.core.system.strings import PartialString, Variable, interpolated, plain, setting_key
from graphlin.core.system.system_context import Located, SystemContext
from graphlin.core.system.texts import LOOKUPS
from graphlin.model.graph import Basis, Evidence, Relation

_READ_BY_LIBRARIES = re.compile("connectionstrings|pghost|celery|otel")
_READ_ON_THE_JVM = re.compile("spring|eureka|management|quarkus|micronaut|javaopts")
_JVM = ("java", "kotlin", "scala", "groovy")
_GATEWAY_ROUTE = re.compile(r"springcloudgateway.*uri$|zuulroutes|reverseproxyclusters|(re)?routes\d+downstreamhost")


@frozen
class Named:
    """An address, or a variable that may hold one, kept in a constant or a settings class."""

    origin: Origin
    phrase: PartialString


def _find(context: FileContext) -> Iterator[Named | Bound]:
    file, evaluator = context.file, context.evaluator
    for bound in find_bound(context):
        yield from (bound, Named(bound.origin, bound.phrase))
    for match in context.matches(LOOKUPS):
        for phrase in context.texts.of((Foreign(f"{match.callee.name}()", match.callee, match.site),)):
            yield Named(context.origin(match.site), phrase)
    for index in context.outline.texts:
        binding = file.bindings[index]
        if binding.decorators or _may_be_address(file, binding.value):
            for phrase in context.texts.of(evaluator.binding(file, index, None)):
                if "://" in plain(phrase) or any(isinstance(part, Variable) for part in phrase):
                    yield Named(
                        Origin(file.path, code_id(file, binding.owner), (cite(file, binding.line, binding.line),)),
                        phrase,
                    )
    for index in range(len(file.definitions) if any(each.startswith("pydantic") for each in context.packages) else 0):
        cls = Class(file, index)
        for name, bindings in (cls.definition.members or {}).items() if evaluator.members.is_configured(cls) else ():
            defaults, line = (
                context.texts.of(evaluator.members.own(cls, name, cls) or ()),
                file.bindings[bindings[0]].line,
            )
            origin = Origin(file.path, code_id(file, index), (cite(file, line, line),))
            yield Named(origin, (Variable(name, next(iter(defaults), None)),))


def _may_be_address(file: FileFacts, value: Expression | None) -> bool:
    if type(value) is Either:
        return bool(file.mentions)
    if type(value) is Template:
        return "://" in value.pieces[0]
    return type(value) is Text and "://" in (value.value or "")


def _draw(findings: Sequence[Named | Bound], system: SystemContext, drawing: Drawing) -> None:
    named = [each for each in findings if type(each) is Named]
    reads: dict[tuple[Part, str], Evidence] = {}
    for each in named:
        for runner in system.runners_of_file(each.origin.path):
            for variable in each.phrase:
                if isinstance(variable, Variable):
                    reads.setdefault((runner, setting_key(variable.name)), each.origin.evidence[0])
    for part in system.parts:
        code = [system.files[path] for path, runners in system.membership.modules.items() if part in runners]
        for host, evidence in part.needs.items():
            _link(drawing, part, system.part_at(parse_address(host)), (evidence,))
        for setting in system.settings(part).values():
            expanded = system.expand(interpolated(setting.value), part)
            address = parse_address(expanded.text)
            target = system.part_at(address) if is_address_setting(setting.name, expanded.text) else None
            if target is not None and (read := _reading(system, part, code, setting, reads)) is not None:
                relation = Relation.CALLS if _GATEWAY_ROUTE.match(setting_key(setting.name)) else Relation.DEPENDS_ON
                _link(drawing, part, target, (setting.evidence, *read), relation)
        _draw_unparsed(system, drawing, part, code)
    for proxy, behind in proxied(system):
        _link(drawing, proxy, behind.part, behind.evidence, Relation.CALLS)
    _draw_defaults(named, system, drawing)


def _link(
    drawing: Drawing,
    source: Part,
    target: Part | None,
    evidence: Sequence[Evidence],
    relation: Relation = Relation.DEPENDS_ON,
) -> None:
    if target is not None and source.is_drawn:
        cited = tuple(evolve(item, basis=Basis.CONFIGURED) for item in evidence)
        drawing.access(Origin(cited[0].path, source.id, cited), source, relation, Located(target))


def _reading(
    system: SystemContext,
    part: Part,
    code: Sequence[FileFacts],
    setting: Setting,
    reads: dict[tuple[Part, str], Evidence],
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
        or _is_bound(system, part, code, setting)
        or setting.name in part.command
        or any(reference in other.value for other in system.settings(part).values() if other is not setting)
    )
    return () if needs_no_line else None


def _is_bound(system: SystemContext, part: Part, code: Sequence[FileFacts], variable: Setting) -> bool:
    """Whether a framework reads it by itself."""
    key = setting_key(variable.name)
    if _READ_ON_THE_JVM.match(key):
        return any(file.language in _JVM for file in code)
    return bool(_READ_BY_LIBRARIES.match(key)) or "__" in variable.name or key in system.file_settings(part)


def _draw_unparsed(system: SystemContext, drawing: Drawing, part: Part, code: Sequence[FileFacts]) -> None:
    for file in (each for each in code if each.unparsed):
        for target in system.parts:
            for line in filter(None, (file.mentions.get(mention_key(host, is_host=True)) for host in target.hosts)):
                origin = Origin(file.path, code_id(file), (cite(file, line, line, Basis.CONFIGURED),))
                drawing.access(origin, part, Relation.DEPENDS_ON, Located(target))


def _draw_defaults(named: Sequence[Named], system: SystemContext, drawing: Drawing) -> None:
    """An address in the code that no known client was seen to use."""
    for each in named:
        for runner in system.runners(each.origin):
            expanded = system.expand(each.phrase, runner)
            address = parse_address(expanded.text)
            name = next((part.name for part in each.phrase if isinstance(part, Variable)), "")
            is_address = address.host not in LOOPBACK and is_address_setting(name, expanded.text)
            target = system.part_at(address) if is_address else None
            if target is not None and target.deployed and (runner, target) not in drawing.connected:
                drawing.access(each.origin, runner, Relation.DEPENDS_ON, Located(target, expanded.evidence))


CONFIGURED = Recogniser(_find, _draw)
