"""Finds the classes whose methods or fields are procedures, such as a SignalR hub or a GraphQL `Query`."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import Result
from graphlin.core.facts.file import CallKind, Trait
from graphlin.core.link.values import Class, Function, Site
from graphlin.core.system.call_values import flattened
from graphlin.core.system.definitions import class_or_self, library_bases, short_name
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.guards import guards_in_options, guards_of
from graphlin.core.system.packs.rules import NO_ARGUMENT, keyword
from graphlin.core.system.rpc.findings import RpcServed
from graphlin.core.system.rpc.handlers import served
from graphlin.core.system.rpc.rules import RpcClassRule
from graphlin.core.system.rpc.values import full_name, handlers_in, names_in, origin_of, owner_given

_HIDDEN = Trait.CLASS | Trait.CONSTRUCTOR | Trait.PRIVATE | Trait.ANONYMOUS | Trait.TEST


def find_classes(context: FileContext) -> Iterator[RpcServed]:
    file, table, evaluator = context.file, context.rules.table(RpcClassRule), context.evaluator
    for index, definition in enumerate(file.definitions if table.by_name else ()):
        if definition.bases:
            bases = library_bases(context, Class(file, index))
            if rule := next(filter(None, map(table.match, bases)), None):
                yield from _members(context, rule, Class(file, index))
        # In Go, a method may lie in another file than its type, and so the type is known by name alone.
        elif (owner := definition.name.rpartition(".")[0]) in table.by_name and (rule := table.match(owner)):
            yield from _method(context, rule, Function(file, index), owner)
    for index, found in context.annotated(RpcClassRule).items():
        for match in found:
            owner = owner_given(context, match.site, (), match.rule.root)
            yield from _members(context, match.rule, Class(file, index), owner)
    for match in (each for each in context.matches(table) if each.rule.classes != NO_ARGUMENT):
        site = match.site
        types = (value for each in site.call.type_arguments for value in evaluator.evaluate(file, each))
        for value in (*types, *flattened(context, context.argument(site, match.rule.classes))):
            if type(cls := class_or_self(value)) is Class:
                yield from _members(context, match.rule, cls)


def _members(context: FileContext, rule: RpcClassRule, cls: Class, owner: str = "") -> Iterator[RpcServed]:
    file, owner = context.evaluator.project.whole(cls.file), owner or short_name(cls)
    if not full_name(context, rule, owner, owner):
        return
    declared = context.cite(file, cls.definition.start_line, cls.definition.start_line)
    for index, definition in enumerate(file.definitions):
        for found in _method(context, rule, Function(file, index), owner) if definition.parent == cls.index else ():
            yield replace(found, origin=replace(found.origin, evidence=(*found.origin.evidence, declared)))
    for name, indices in (cls.definition.members or {}).items() if rule.fields else ():
        binding = file.bindings[indices[-1]]
        if type(binding.value) is Result and binding.owner == cls.index and not name.startswith("_"):
            site = Site(file, file.calls[binding.value.call])
            if site.call.kind != CallKind.DECORATOR:
                handlers = handlers_in(context, context.evaluator.evaluate(file, binding.value))
                given, guards = _given_name(context, site) or rule.spelled(name), guards_in_options(context, site)
                yield from served(context, rule, context.origin(site), given, handlers, owner, guards)


def _method(context: FileContext, rule: RpcClassRule, method: Function, owner: str) -> Iterator[RpcServed]:
    definition = method.definition
    name = definition.name.rpartition(".")[2]
    is_hidden = definition.traits & _HIDDEN or name.startswith("_") or (rule.capitalised and not name[:1].isupper())
    if is_hidden or not rule.allows(name):
        return
    name = rule.spelled(name)
    guards = guards_of(context, method, [each.site.call for each in context.matching(RpcClassRule)])
    for decorator in (method.file.calls[each] for each in definition.decorators if rule.fields):
        if type(decorator.callee) is Result:  # It takes the same options as a field.
            site = Site(method.file, method.file.calls[decorator.callee.call])
            name, guards = _given_name(context, site) or name, guards + guards_in_options(context, site)
    yield from served(context, rule, origin_of(context, method), name, [method], owner, guards)


def _given_name(context: FileContext, field: Site) -> str:
    return next(iter(names_in(context, context.argument(field, keyword("name")))), "")
