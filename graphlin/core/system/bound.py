"""The settings that code defines: the fields of settings classes, and the keys of configuration factories."""

import re
from collections.abc import Iterator
from itertools import islice

from graphlin.core.facts.expressions import Record
from graphlin.core.link import containers
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Values, trail
from graphlin.core.system.fields import field_key, is_settings_class
from graphlin.core.system.file_context import Bound, FileContext, Origin
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import PartialString, Variable, plain

MAX_NESTING = 4
MAX_FIELDS = 400
_ANNOTATIONS = RuleTable([Rule("*", "ConfigurationProperties")])
_CONFIGURES = RuleTable([Rule("*", "Configure"), Rule("*.AddOptions()*", "Bind BindConfiguration")])
_FACTORIES = RuleTable([Rule("@nestjs/config", "registerAs"), Rule("@nestjs/config.ConfigModule", "forRoot")])
_FROM_OBJECT = RuleTable([Rule("flask*.config quart*.config", "from_object")])
_VARIABLE_TAG = Argument(None, "env envconfig")
_KEY_TAG = Argument(None, "mapstructure koanf yaml json toml")
_DEFAULT_TAG = Argument(None, "default envDefault")
_OPTIONS = re.compile(",.*")


def find_bound(context: FileContext) -> Iterator[Bound]:
    for origin, cls, prefix in _classes(context):
        for path, phrase in islice(_fields(context, cls, prefix, 0), MAX_FIELDS):
            yield Bound(origin, field_key(cls, path), phrase)
    for match in context.matches(_FACTORIES):
        site, is_named = match.site, match.site.call.name == "registerAs"
        factories = context.argument(site, Argument(1) if is_named else Argument(None, "load"))
        for listed in (each for each in factories if type(each) is Literal):
            factories += containers.items(context.evaluator, context.evaluator.resolver(listed.file.language), listed)
        for prefix in map(plain, context.phrases(site, Argument(0)) if is_named else [()]):
            entries = _entries(context, context.evaluator.calls.produced(factories), prefix, 0)
            yield from (Bound(context.origin(site), key, phrase) for key, phrase in islice(entries, MAX_FIELDS))
    for match in context.matches(_FROM_OBJECT):
        for cls in (each for each in context.argument(match.site, Argument(0)) if type(each) is Class):
            for name in filter(str.isupper, context.evaluator.project.members(cls.file, cls.definition)):
                phrases = context.texts.of(context.evaluator.members.of(cls, name))
                yield from (Bound(context.origin(match.site), name, phrase) for phrase in phrases[:1])


def _classes(context: FileContext) -> Iterator[tuple[Origin, Class, str]]:
    """Those that a framework fills, each with the prefix of its keys."""
    file, evaluator = context.file, context.evaluator
    for site in (match.site for match in context.matches(_ANNOTATIONS)):
        for index, definition in enumerate(file.definitions):
            if any(file.calls[each] is site.call for each in definition.decorators):
                for prefix in context.phrases(site, Argument(0, "prefix value")) or ((),):
                    yield context.origin(site), Class(file, index), plain(prefix)
    for match in context.matches(_CONFIGURES):
        site = match.site
        typed = [evaluator.evaluate(file, each) for each in site.call.type_arguments]
        typed += (each.arguments[0] for each in trail(match.callee) if type(each) is Foreign and each.arguments)
        given = context.argument(site, Argument(0))
        sections = [plain(each) for each in context.texts.of(given)] + [context.texts.section(each) for each in given]
        for cls in (each for values in typed[:1] for each in values if type(each) is Class):
            yield context.origin(site), cls, next(filter(None, sections), "")
    for index, definition in enumerate(file.definitions if file.language == "go" else ()):
        if definition.members and is_settings_class(cls := Class(file, index)):
            yield context.origin_of(index), cls, ""


def _fields(context: FileContext, cls: Class, prefix: str, depth: int) -> Iterator[tuple[str, PartialString]]:
    """By the path of field names. A Go field's tags name its key and its default."""
    file, evaluator = cls.file, context.evaluator
    evaluator.project.whole(file)
    for name, indices in (cls.definition.members or {}).items() if depth < MAX_NESTING else ():
        binding = file.bindings[indices[0]]
        tags = [Site(file, file.calls[each]) for each in binding.decorators]
        variable, key, default = (
            next((each for tag in tags for each in context.phrases(tag, wanted)), None)
            for wanted in (_VARIABLE_TAG, _KEY_TAG, _DEFAULT_TAG)
        )
        own = _OPTIONS.sub("", plain(variable) if variable else f"{prefix}.{plain(key) if key else name}")
        for inner in evaluator.instances(file, binding.declared):
            if type(inner) is Instance:
                yield from ((f"{name}.{path}", each) for path, each in _fields(context, inner.cls, own, depth + 1))
        default = default or next(iter(context.texts.of(evaluator.evaluate(file, binding.value))), None)
        if binding.declared is not None and (tags or file.language != "go"):
            yield name, (Variable(own, default),)


def _entries(context: FileContext, records: Values, prefix: str, depth: int) -> Iterator[tuple[str, PartialString]]:
    for record in records if depth < MAX_NESTING else ():
        if type(record) is Literal and type(record.expression) is Record:
            for key in filter(None, record.expression.keys):
                values = containers.field(context.evaluator, record, key) or ()
                yield from ((f"{prefix}.{key}", phrase) for phrase in context.texts.of(values)[:1])
                yield from _entries(context, values, f"{prefix}.{key}", depth + 1)
