"""Finds the commands that calls and decorators declare, and those that are named after their files."""

from collections.abc import Iterator, Mapping
from posixpath import splitext

from inflection import dasherize, underscore

from graphlin.core.facts.expressions import MODULE, Record
from graphlin.core.facts.file import Call
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import (
    Class,
    Foreign,
    Function,
    Literal,
    Module,
    Site,
    Value,
    Values,
    merge,
    trail,
)
from graphlin.core.system.call_values import argument_values, call_key, flattened
from graphlin.core.system.commands.findings import ChangedCommand, FoundCommand
from graphlin.core.system.commands.rules import CliCommandRule, CommandCallRule, CommandChangeRule, CommandFilesRule
from graphlin.core.system.definitions import (
    class_around,
    class_member,
    class_or_self,
    decorated_by_calls,
    decorator_sites,
    ids_of,
    library_bases,
    short_name,
)
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.guards import Guards, guards_of
from graphlin.core.system.nesting import Nested
from graphlin.core.system.packs.rules import NO_ARGUMENT, ArgumentPlace, matches
from graphlin.core.system.routes.handlers import unwrapped
from graphlin.core.system.strings import PartialString
from graphlin.model.ids import NodeId

CommandFinding = FoundCommand | ChangedCommand | Nested


def find_declared(context: FileContext) -> Iterator[CommandFinding]:
    found = [each for each in context.matching(CommandCallRule) if _is_imported(context, each.rule)]
    applied = _applied(context) if found else {}
    for match in found:
        site, rule = match.site, match.rule
        receiver = _key_of(context, match.callee.via)
        if isinstance(rule, CliCommandRule):
            yield from _made(context, rule, site, receiver, applied.get(site.call))
        elif isinstance(rule, CommandChangeRule) and receiver:
            yield from _changed(context, rule, site, receiver)


def _is_imported(context: FileContext, rule: CommandCallRule) -> bool:
    return not rule.imports or context.imports_any(rule.imports)


def _applied(context: FileContext) -> Mapping[Call, Value]:
    """Map each decorator, and each call whose result is called as in `command("a")(f)`, to what it is applied to."""
    file = context.file
    applied = {call: values[-1] for call, values in decorated_by_calls(context).items() if values}
    for index, definition in enumerate(file.definitions):
        applied |= {file.calls[at]: context.evaluator.defined(file, index) for at in definition.decorators}
    return applied


def _made(
    context: FileContext, rule: CliCommandRule, site: Site, receiver: str, target: Value | None
) -> Iterator[CommandFinding]:
    origin, key, default, guards = context.origin(site), call_key(context, site), "", Guards()
    given = context.argument(site, rule.handler)
    if isinstance(target, Function | Class):
        given = (target,)
        default = _dashed(short_name(target), rule.dropped_endings)
        if site in decorator_sites(target):
            key = code_id(target.file, target.index)
            guards = guards_of(context, target, (site.call,))
            receiver = receiver or _key_of(context, class_around(target))
    elif site.call.type_arguments and rule.methods and not given:
        given = context.evaluator.evaluate(site.file, site.call.type_arguments[-1])
    name, handlers = _name(context, site, rule.name), _handlers(context, given, rule.methods)
    is_subcommand = rule.is_subcommand or rule.returns_parent or bool(rule.program)
    yield FoundCommand(
        origin, key, name, handlers, guards, rule.program, rule.is_group, default, rule.needs_parent, is_subcommand
    )
    if receiver and receiver != key:
        yield Nested(origin, receiver, key)
    if rule.runs_caller:
        yield ChangedCommand(origin, key, dispatchers=(origin.owner,))
    for value in flattened(context, context.argument(site, rule.subcommands)):
        yield from _subcommands(context, site, key, value, ())


def _changed(context: FileContext, rule: CommandChangeRule, site: Site, key: str) -> Iterator[CommandFinding]:
    origin, name = context.origin(site), _name(context, site, rule.name)
    handlers = _handlers(context, context.argument(site, rule.handler), rule.methods)
    if name or handlers or rule.runs_caller:
        yield ChangedCommand(origin, key, name, handlers, (origin.owner,) if rule.runs_caller else ())
    given = merge(argument_values(context, site)) if rule.every_argument else context.argument(site, rule.subcommands)
    for value in flattened(context, given):
        yield from _subcommands(context, site, key, value, _name(context, site, rule.subcommand_name))


def _subcommands(context: FileContext, site: Site, parent: str, value: Value, name: PartialString) -> Iterator[Nested]:
    """Link a command to a subcommand, or to each in a record of them by name."""
    if type(value) is Literal and type(value.expression) is Record:
        for key in filter(None, value.expression.keys):
            for inner in context.evaluator.calls.produced(fields_of(context, (value,), key)):
                if child := _key_of(context, inner):
                    yield Nested(context.origin(site), parent, child, (key,))
    elif child := _key_of(context, value):
        yield Nested(context.origin(site), parent, child, name)


def _key_of(context: FileContext, value: Value | None) -> str:
    """Identify the command that a value is, or that it was last reached from. Give nothing if there is none."""
    for step in trail(value):
        if isinstance(code := class_or_self(step), Function | Class):
            return code_id(code.file, code.index)
        if (made := context.made_by(step, CliCommandRule)) is not None and not made.rule.returns_parent:
            return call_key(context, made.site)
        if type(step) is Foreign and step.name.endswith(".program"):
            return step.name
    return ""


def _name(context: FileContext, site: Site, wanted: ArgumentPlace) -> PartialString:
    return next(iter(context.strings(site, wanted)), ()) if wanted != NO_ARGUMENT else ()


def _handlers(context: FileContext, values: Values, methods: tuple[str, ...]) -> tuple[NodeId, ...]:
    found = [class_or_self(each) for each in values]
    own = (_methods(context, each, methods) if type(each) is Class else (each,) for each in found)
    return ids_of(unwrapped(context, merge(own)))


def _methods(context: FileContext, cls: Class, names: tuple[str, ...]) -> Values:
    """The methods that run a class's command. If it inherits them, the class itself does part of the work."""
    found = tuple(each for name in names for each in class_member(context, cls, name) if type(each) is Function)
    is_own = any((each.file, each.definition.parent) == (cls.file, cls.index) for each in found)
    return found if is_own else (cls, *found)


def _dashed(name: str, endings: tuple[str, ...]) -> str:
    stem, _, ending = name.rpartition("_")
    return dasherize(underscore(stem if stem and ending in endings else name))


def find_command_files(context: FileContext) -> Iterator[FoundCommand]:
    file = context.file
    for rule in context.rules.all(CommandFilesRule):
        _, found, place = f"/{splitext(file.path)[0]}".rpartition(f"/{rule.folder}/")
        if not found or place.startswith("_") or rule.export not in file.exports:
            continue
        for cls in (each for each in context.evaluator.members.of(Module(file), rule.export) if type(each) is Class):
            bases = library_bases(context, cls)
            if any(matches(each, rule.bases) for each in bases):
                origin = context.origin_at(MODULE, file.bindings[file.exports[rule.export][0]].line)
                name = place.removesuffix("/index").replace("/", ":")
                handlers = _handlers(context, (cls,), rule.methods)
                yield FoundCommand(origin, file.path, (name,), handlers, program=rule.program, is_subcommand=True)
