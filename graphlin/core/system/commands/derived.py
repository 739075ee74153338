"""Finds the commands that a library such as clap derives from structs and enums, and the code that each one runs."""

import re
from collections.abc import Iterator

from inflection import dasherize, underscore

from graphlin.core.facts.expressions import ARM, Attribute, Name
from graphlin.core.facts.file import Call
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Site, Values, merge
from graphlin.core.system.commands.findings import ChangedCommand, FoundCommand
from graphlin.core.system.commands.rules import CommandDeriveRule
from graphlin.core.system.definitions import class_or_self, ids_of
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.nesting import Nested
from graphlin.core.system.packs.rules import keyword
from graphlin.core.system.strings import PartialString, plain

_HOLDS_SUBCOMMANDS = frozenset({"subcommand", "flatten"})


def find_derived(context: FileContext) -> Iterator[FoundCommand | ChangedCommand | Nested]:
    file = context.file
    for rule in context.rules.all(CommandDeriveRule):
        for cls in (Class(file, index) for index, each in enumerate(file.definitions) if each.decorators):
            if _derives(context, rule, cls):
                yield from _declared(context, rule, cls)
        for call in file.calls:
            if call.keywords and ARM in call.keywords:
                yield from _arm(context, rule, call)
            elif call.name in rule.parsers:
                yield from _parsed(context, rule, call)


def _derives(context: FileContext, rule: CommandDeriveRule, cls: Class) -> bool:
    marks = (cls.file.calls[each] for each in cls.definition.decorators)
    named = (each for call in marks if call.name == "derive" for each in call.arguments if type(each) is Name)
    return any(
        # A name that is written with its crate's is not imported, and so has no value.
        all(
            type(it) is Foreign and it.name.startswith(rule.library)
            for it in context.evaluator.evaluate(cls.file, each)
        )
        for each in named
        if each.name.rpartition("::")[2] in rule.derives
    )


def _declared(context: FileContext, rule: CommandDeriveRule, cls: Class) -> Iterator[FoundCommand | Nested]:
    file, key, origin = cls.file, code_id(cls.file, cls.index), context.origin_of(cls.index)
    # Only a type with no parent bears the name that it is given.
    yield FoundCommand(origin, key, program=plain(_attributes(context, rule, cls.definition.decorators)[0]))
    for member, (index, *_) in (cls.definition.members or {}).items():
        binding = file.bindings[index]
        variant, is_field, field = re.sub(r"^\W", "", member).partition(".")
        name, words = _attributes(context, rule, binding.decorators)
        at = context.origin_at(cls.index, binding.line)
        if member[:1].isupper() and not is_field and "external_subcommand" not in words:
            name = () if "flatten" in words else name or (dasherize(underscore(member)),)
            yield FoundCommand(at, f"{key}.{member}", name)
            yield Nested(at, key, f"{key}.{member}")
        elif field == "0" or words & _HOLDS_SUBCOMMANDS:
            for inner in _classes(context, context.evaluator.instances(file, binding.declared)):
                yield Nested(at, f"{key}.{variant}" if is_field else key, code_id(inner.file, inner.index))


def _attributes(
    context: FileContext, rule: CommandDeriveRule, marks: tuple[int, ...]
) -> tuple[PartialString, set[str]]:
    """The name that attributes such as `#[command(name = "a", flatten)]` give, and the bare words in them."""
    calls = [call for each in marks if (call := context.file.calls[each]).name in rule.attributes]
    names = (each for call in calls for each in context.strings(Site(context.file, call), keyword("name")))
    return next(names, ()), {each.name for call in calls for each in call.arguments if type(each) is Name}


def _classes(context: FileContext, values: Values) -> list[Class]:
    """The project's types among values, or within a wrapper such as `Option`."""
    inner = merge(each for value in values if type(value) is Foreign for each in value.arguments)
    found = (class_or_self(each) for each in (*values, *inner))
    return [each for each in found if type(each) is Class]


def _arm(context: FileContext, rule: CommandDeriveRule, arm: Call) -> Iterator[ChangedCommand]:
    """Take the functions that an arm of a `match` on a command calls for that command's handlers."""
    file = context.file
    for cls in _classes(context, context.evaluator.evaluate(file, arm.callee)):
        if _derives(context, rule, cls):
            lines = range(arm.start_line, arm.end_line + 1)
            sites = context.sites(at for at in file.definitions[arm.owner].calls if file.calls[at].start_line in lines)
            called = [each for site in sites for each in context.callees(site) if type(each) is Function]
            if sites:
                origin, key = context.origin(Site(file, arm)), f"{code_id(cls.file, cls.index)}.{arm.name}"
                yield ChangedCommand(origin, key, handlers=ids_of(called), dispatchers=(origin.owner,))


def _parsed(context: FileContext, rule: CommandDeriveRule, call: Call) -> Iterator[ChangedCommand]:
    """Find the function that reads a whole command line into a type, as by `Cli::parse()`."""
    site = Site(context.file, call)
    written = call.callee
    receiver = written.base if type(written) is Attribute else None
    for cls in _classes(context, context.evaluator.evaluate(context.file, receiver)):
        if _derives(context, rule, cls):
            origin = context.origin(site)
            yield ChangedCommand(origin, code_id(cls.file, cls.index), dispatchers=(origin.owner,))
