"""Draws the edges that configuration alone shows, such as a service whose settings hold another's address."""

from collections.abc import Container, Iterator, Sequence

from attrs import evolve
from msgspec import Struct

from graphlin.core.extract.mentions import mention_key
from graphlin.core.facts.expressions import Either, Expression, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import cite, code_id
from graphlin.core.link.values import Class, Foreign
from graphlin.core.system.addresses import LOOPBACK, is_address_setting, parse_address
from graphlin.core.system.deployment.rules import DeploymentNames
from graphlin.core.system.deployment.settings import LOADED_BY_CODE
from graphlin.core.system.drawing import Drawing
from graphlin.core.system.file_context import FileContext, Origin, SettingInCode
from graphlin.core.system.packs.rules import matches
from graphlin.core.system.parts import Part, Setting
from graphlin.core.system.proxied import proxied
from graphlin.core.system.settings.bindings import find_bindings
from graphlin.core.system.settings.rules import ANY_KEY, NESTED, AutomaticSettingRule, SettingReadRule
from graphlin.core.system.strings import PartialString, SettingRef, interpolated, plain, setting_key
from graphlin.core.system.system_context import ReachedPart, SystemContext
from graphlin.model.graph import Basis, Evidence, Kind, Relation

_Reads = dict[tuple[Part, str], dict[str, Evidence]]
"""The lines where each part reads each setting, by the exact name that they need, or else by the empty string."""


class AddressInCode(Struct, frozen=True):
    """A finding that code holds an address, or reads a variable that may be one."""

    origin: Origin
    string: PartialString
    key: str = ""
    """The setting that the code defines with this string, if any. Something else may replace it."""


def find_addresses(context: FileContext) -> Iterator[AddressInCode | SettingInCode]:
    file, evaluator = context.file, context.evaluator
    for bound in find_bindings(context):
        key = "" if bound.key.startswith((ANY_KEY, NESTED)) else bound.key
        yield from (bound, AddressInCode(bound.origin, bound.string, key))
    for match in context.matching(SettingReadRule):
        for string in context.texts.of((Foreign(f"{match.callee.name}()", match.callee, match.site),)):
            yield AddressInCode(context.origin(match.site), string)
    for index in context.outline.texts:
        binding = file.bindings[index]
        if binding.decorators or _may_be_address(file, binding.value):
            for string in context.texts.of(evaluator.binding(file, index, None)):
                if "://" in plain(string) or any(isinstance(part, SettingRef) for part in string):
                    yield AddressInCode(context.origin_at(binding.owner, binding.line), string)
    yield from _environment_fields(context)


def _environment_fields(context: FileContext) -> Iterator[AddressInCode]:
    """The fields of the file's classes that a base class, such as Pydantic's, fills from the environment."""
    file, members = context.file, context.evaluator.members
    libraries = tuple(base.partition(".")[0] for base in context.resolver.configured_bases)
    for index in range(len(file.definitions) if any(each.startswith(libraries) for each in context.packages) else 0):
        cls = Class(file, index)
        for name, bindings in (cls.definition.members or {}).items() if members.is_configured(cls) else ():
            values = (Foreign(f"<environment>.{name}", cls), *(members.own(cls, name, cls) or ()))
            for string in context.texts.of(values)[:1]:
                yield AddressInCode(context.origin_at(index, file.bindings[bindings[0]].line), string)


def _may_be_address(file: FileFacts, value: Expression | None) -> bool:
    if type(value) is Either:
        return bool(file.mentions)
    if type(value) is Template:
        return "://" in value.pieces[0]
    return type(value) is Text and "://" in (value.value or "")


def draw_configured(findings: Sequence[AddressInCode | SettingInCode], system: SystemContext, drawing: Drawing) -> None:
    named = [each for each in findings if type(each) is AddressInCode]
    reads: _Reads = {}
    for each in named:
        for runner in system.runners_of_file(each.origin.path):
            for variable in each.string:
                if isinstance(variable, SettingRef):
                    spellings = reads.setdefault((runner, setting_key(variable.name)), {})
                    spellings.setdefault(variable.name if variable.is_exact else "", each.origin.evidence[0])
    in_code = {(runner.folder, target) for runner, target in drawing.connected if target.kind is Kind.SERVICE}
    # Processes that share their code are given the same settings, so the code says best which of them uses a service.
    unused = {
        (part, it) for part in system.parts for folder, it in in_code if folder == part.folder and it.folder is None
    }
    unused -= drawing.connected
    for part in system.parts:
        code = [system.files[path] for path, runners in system.membership.modules.items() if part in runners]
        for host, evidence in part.needs.items():
            needed = system.part_at(parse_address(host), part)
            # A front end has nothing to ask of another that serves only pages.
            if needed is None or ({part, needed} <= drawing.with_pages and not drawing.endpoints[needed]):
                continue
            if not part.only_waits_for(needed) and (part, needed) not in unused:
                _link(drawing, part, Relation.DEPENDS_ON, needed, evidence)
        for setting in system.settings(part).values():
            expanded = system.expand(interpolated(setting.value), part)
            address = parse_address(expanded.text)
            target = system.part_at(address, part) if is_address_setting(setting.name, expanded.text) else None
            if target is None or (part, target) in unused:
                continue
            if address.host in LOOPBACK and _is_for_browsers(system, drawing, part, target, setting):
                continue
            if (read := _reading(system, part, code, setting, reads)) is not None:
                forwards = _is_among(setting, system.rules.joined(DeploymentNames).gateway_settings)
                relation = Relation.CALLS if forwards else Relation.DEPENDS_ON
                _link(drawing, part, relation, target, setting.evidence, *read)
        _draw_unparsed(system, drawing, part, code)
    for proxy, behind in proxied(system):
        _link(drawing, proxy, Relation.CALLS, behind.part, *behind.evidence)
    _draw_defaults(named, unused, system, drawing)
    _draw_stores(named, reads, system, drawing)


def _is_for_browsers(system: SystemContext, drawing: Drawing, part: Part, target: Part, setting: Setting) -> bool:
    """Whether a server or worker holds another program's `localhost` address only to write it into links.

    Inside a container that address leads nowhere. A bundler's variables do reach the browser, where it works.
    """
    is_contained = part.deployed and part.environment.get(setting_key(setting.name)) is setting
    is_bundled = matches(setting.name, system.rules.joined(DeploymentNames).build_variables)
    is_server = bool(drawing.endpoints[part]) or part.only_waits_for(target)
    return is_contained and is_server and target.folder is not None and not is_bundled


def _link(drawing: Drawing, source: Part, relation: Relation, target: Part | None, *evidence: Evidence) -> None:
    if target is not None and source.is_drawn:
        cited = tuple(evolve(item, basis=Basis.CONFIGURED) for item in evidence)
        drawing.access(Origin(cited[0].path, source.id, cited), source, relation, ReachedPart(target))


def _reading(
    system: SystemContext,
    part: Part,
    code: Sequence[FileFacts],
    setting: Setting,
    reads: _Reads,
) -> tuple[Evidence, ...] | None:
    """Find evidence that a service reads a setting: the line, `()` if it is read without one, or None if unread."""
    key, mention = setting_key(setting.name), mention_key(setting.name)
    spellings = reads.get((part, key), {})
    if read := spellings.get(setting.name) or spellings.get(""):
        return (read,)
    for file in code if key in part.environment and not spellings else ():
        if line := file.mentions.get(mention):
            return (cite(file, line, line),)
    if LOADED_BY_CODE.search(setting.evidence.path) and key not in part.environment:
        return None
    reference = f"${{{setting.name}"
    needs_no_line = (
        part.environment.get(key) is not setting
        or _is_read_by_framework(system, part, code, setting)
        or setting.name in part.command
        or any(reference in other.value for other in system.settings(part).values() if other is not setting)
    )
    return () if needs_no_line else None


def _is_read_by_framework(system: SystemContext, part: Part, code: Sequence[FileFacts], variable: Setting) -> bool:
    languages = {file.language for file in code}
    rules = [rule for rule in system.rules.all(AutomaticSettingRule) if _is_among(variable, rule.keys)]
    fitting = (rule for rule in rules if not rule.read_in or not languages.isdisjoint(rule.read_in))
    if any(not rule.only_in or languages.issubset(rule.only_in) for rule in fitting):
        return True
    overrides_a_file = "__" in variable.name or setting_key(variable.name) in system.file_settings(part)
    return overrides_a_file and not any(rule.read_in for rule in rules)


def _is_among(setting: Setting, patterns: tuple[str, ...]) -> bool:
    return matches(setting_key(setting.name), tuple("*".join(map(setting_key, each.split("*"))) for each in patterns))


def _draw_unparsed(system: SystemContext, drawing: Drawing, part: Part, code: Sequence[FileFacts]) -> None:
    """Draw `depends_on` to each part whose host name appears in a service's files that could not be parsed."""
    for file in (each for each in code if each.unparsed):
        for target in system.parts:
            for line in filter(None, (file.mentions.get(mention_key(host, is_host=True)) for host in target.hosts)):
                origin = Origin(file.path, code_id(file), (cite(file, line, line, Basis.CONFIGURED),))
                drawing.access(origin, part, Relation.DEPENDS_ON, ReachedPart(target))


def _draw_defaults(
    named: Sequence[AddressInCode], unused: Container[tuple[Part, Part]], system: SystemContext, drawing: Drawing
) -> None:
    """Draw `depends_on` for each address in a service's code that leads to a part it has no other edge to."""
    for each in named:
        for runner in system.runners(each.origin):
            expanded = system.expand((SettingRef(each.key),) if each.key else each.string, runner)
            address = parse_address(expanded.text)
            name = next((part.name for part in each.string if isinstance(part, SettingRef)), "")
            is_prose = " " in address.path  # As a user agent is: `Shop/1.0 (+https://shop.io)`.
            is_address = address.host not in LOOPBACK and not is_prose and is_address_setting(name, expanded.text)
            target = system.part_at(address, runner) if is_address else None
            is_settled = (runner, target) in drawing.connected or (runner, target) in unused
            if target is not None and target.deployed and not is_settled:
                drawing.access(each.origin, runner, Relation.DEPENDS_ON, ReachedPart(target, expanded.evidence))


def _draw_stores(named: Sequence[AddressInCode], reads: _Reads, system: SystemContext, drawing: Drawing) -> None:
    """Draw each cache, broker or the like that no known client shows, but a setting's `redis://` or `amqp://` does."""
    found = [
        (runner, each.string, each.origin)
        for each in named
        if each.key or any(isinstance(part, SettingRef) for part in each.string)
        for runner in system.runners(each.origin)
    ]
    for part in system.parts:
        for key, setting in system.file_settings(part).items():
            if (part, key) in reads or not LOADED_BY_CODE.search(setting.evidence.path):
                origin = Origin(setting.evidence.path, part.id, (setting.evidence,))
                found.append((part, (SettingRef(setting.name),), origin))
    shown = {(runner.folder, store.technology) for runner, store in drawing.connected}
    for runner, string, origin in found:
        expanded = system.expand(string, runner)
        scheme, is_url, _ = expanded.text.partition("://")
        known = system.technologies.of_scheme(scheme) if is_url and runner.kind is Kind.SERVICE else None
        if known and not (known.relational or known.needs_no_container or (runner.folder, known.name) in shown):
            store = system.store(runner, known.name, (string,))
            is_only_a_default = not (expanded.evidence or store.part.evidence)
            drawing.access(
                origin, runner, Relation.DEPENDS_ON, evolve(store, doubtful=store.doubtful or is_only_a_default)
            )
