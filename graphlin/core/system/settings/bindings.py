"""Finds the settings that code defines: the fields of settings classes, and the keys of configuration factories."""

from collections.abc import Iterator
from posixpath import dirname

from graphlin.core.facts.expressions import Record
from graphlin.core.limits import Limit
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Values, trail
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, SettingInCode
from graphlin.core.system.packs.rules import ArgumentPlace, RuleSet, keyword
from graphlin.core.system.settings.fields import SettingsFields, field_key
from graphlin.core.system.settings.rules import ANY_KEY, NESTED, Filled, SettingsBindingRule, SettingsFieldsRule
from graphlin.core.system.strings import PartialString, SettingRef, plain

_KEYS = Limit(10_000, "keys of one settings class or factory")


def find_bindings(context: FileContext) -> Iterator[SettingInCode]:
    """The settings that the file defines, each with the value that it has unless the deployment sets it."""
    file = context.file
    for index, marks in context.annotated(SettingsBindingRule).items():
        for mark in (each for each in marks if each.rule.fills is Filled.ANNOTATED_CLASS):
            for prefix in _prefixes(context, mark) or [""]:
                yield from _of_class(context, context.origin(mark.site), Class(file, index), prefix)
    for match in context.matching(SettingsBindingRule):
        if match.rule.fills is Filled.TYPE_ARGUMENT:
            yield from _of_type_argument(context, match)
        elif match.rule.fills is Filled.FACTORY_RESULTS:
            yield from _of_factories(context, match)
        elif match.rule.fills is Filled.UPPER_CASE_ATTRIBUTES:
            yield from _of_attributes(context, match)
        elif match.rule.fills is Filled.PREFIXED_VARIABLES:
            for start in context.strings(match.site, match.rule.source):
                yield SettingInCode(context.origin(match.site), ANY_KEY + plain(start), start)
    for index, definition in enumerate(file.definitions if context.rules.derived(_tags) else ()):
        if definition.members and context.rules.derived(SettingsFields).is_settings_class(cls := Class(file, index)):
            yield from _of_class(context, context.origin_of(index), cls, "")


def _prefixes(context: FileContext, match: RuleMatch[SettingsBindingRule]) -> list[str]:
    return [*map(plain, context.strings(match.site, match.rule.prefix))] if match.rule.prefix else [""]


def _of_type_argument(context: FileContext, match: RuleMatch[SettingsBindingRule]) -> Iterator[SettingInCode]:
    typed = [context.evaluator.evaluate(context.file, each) for each in match.site.call.type_arguments]
    typed += (each.arguments[0] for each in trail(match.callee) if type(each) is Foreign and each.arguments)
    given = context.argument(match.site, match.rule.source)
    sections = [*map(plain, context.texts.of(given)), *map(context.texts.section, given)]
    for cls in (each for values in typed[:1] for each in values if type(each) is Class):
        yield from _of_class(context, context.origin(match.site), cls, next(filter(None, sections), ""))


def _of_factories(context: FileContext, match: RuleMatch[SettingsBindingRule]) -> Iterator[SettingInCode]:
    factories = context.argument(match.site, match.rule.source)
    for listed in (each for each in factories if type(each) is Literal):
        factories += containers.items(context.evaluator, context.resolver, listed)
    for prefix in _prefixes(context, match):
        entries = _entries(context, context.evaluator.calls.produced(factories), prefix)
        for key, string in entries:
            yield SettingInCode(context.origin(match.site), key, string)


def _of_attributes(context: FileContext, match: RuleMatch[SettingsBindingRule]) -> Iterator[SettingInCode]:
    for cls in (each for each in context.argument(match.site, match.rule.source) if type(each) is Class):
        for name in filter(str.isupper, context.evaluator.project.members(cls.file, cls.definition)):
            strings = context.texts.of(context.evaluator.members.of(cls, name))
            yield from (SettingInCode(context.origin(match.site), name, string) for string in strings[:1])


def _of_class(context: FileContext, origin: Origin, cls: Class, prefix: str) -> Iterator[SettingInCode]:
    is_settings_class = context.rules.derived(SettingsFields).is_settings_class
    for classes, path, string in _fields(context, cls, prefix):
        key = field_key(cls, ".".join(path))
        yield SettingInCode(origin, key, string)
        # Code may be handed a nested struct alone, whose variables still have the prefixes of the whole.
        inner = (at for at, each in enumerate(classes) if at and is_settings_class(each))
        if context.rules.derived(_tags) and (at := next(inner, 0)):
            yield SettingInCode(origin, NESTED + field_key(classes[at], ".".join(path[at:])), (SettingRef(key),))


def _tags(rules: RuleSet) -> list[ArgumentPlace]:
    """The struct tags, such as Go's `env:"PORT"`, that give a field's variable, key, default, prefix and path."""
    rule = rules.joined(SettingsFieldsRule)
    tags = (rule.variable_tags, rule.key_tags, rule.default_tags, rule.prefix_tags, rule.path_tags)
    return [keyword(*names) for names in tags] if any(tags) else []


def _fields(
    context: FileContext, outer: Class, prefix: str
) -> Iterator[tuple[tuple[Class, ...], tuple[str, ...], PartialString]]:
    """Each field of a settings class, nested ones too: the classes and names that lead to it, and its setting."""
    evaluator, wanted, count = context.evaluator, context.rules.derived(_tags), 0
    pending: list[tuple[tuple[Class, ...], tuple[str, ...], str, str]] = [((outer,), (), prefix, "")]
    for classes, path, key_prefix, variable_prefix in pending:
        file = classes[-1].file
        for name, indices in evaluator.project.members(file, classes[-1].definition).items():
            if not _KEYS.allows(count := count + 1):
                return
            binding = file.bindings[indices[0]]
            tags = [Site(file, file.calls[each]) for each in binding.decorators]
            given = [next((each for tag in tags for each in context.strings(tag, place)), ()) for place in wanted]
            variable, key, default, added, step = given or ((),) * 5
            own = variable_prefix + plain(variable) if variable else f"{key_prefix}.{plain(key) or name}"
            own, alone = own.partition(",")[0], ""
            if step and key_prefix:  # The variable is sought after the path to its struct first, and then alone.
                own, alone = f"{key_prefix}.{own}", own
            for inner in (each.cls for each in evaluator.instances(file, binding.declared) if type(each) is Instance):
                if inner not in classes and (tags or not wanted or _may_hold_settings(context, inner, outer)):
                    pending.append(((*classes, inner), (*path, name), own, variable_prefix + plain(added)))
            if binding.declared is not None and (tags or not wanted):
                initial = (default,) if default else context.texts.of(evaluator.evaluate(file, binding.value))
                fallback = next(iter(initial), None)
                yield classes, (*path, name), (SettingRef(own, (SettingRef(alone, fallback),) if alone else fallback),)


def _may_hold_settings(context: FileContext, inner: Class, outer: Class) -> bool:
    """Whether to look for tags within an untagged field. Others, such as a logger, lead all over the program."""
    is_beside = dirname(inner.file.path) == dirname(outer.file.path)
    return is_beside or context.rules.derived(SettingsFields).is_settings_class(inner)


def _entries(context: FileContext, records: Values, prefix: str) -> Iterator[tuple[str, PartialString]]:
    pending: list[tuple[Values, str, Values]] = [(records, prefix, ())]
    for values, path, outer in pending:
        for record in values:
            if type(record) is Literal and type(record.expression) is Record and record not in outer:
                for key in filter(None, record.expression.keys):
                    if not _KEYS.allows(len(pending)):
                        return
                    held = containers.field(context.evaluator, record, key) or ()
                    yield from ((f"{path}.{key}", string) for string in context.texts.of(held)[:1])
                    pending.append((held, f"{path}.{key}", (*outer, record)))
