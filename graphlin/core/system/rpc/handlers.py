"""Finds the procedures that a call or a decorator registers, such as `socket.on("join", join)`."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Attribute, Name
from graphlin.core.facts.file import Call, CallKind, Trait
from graphlin.core.link.values import Foreign, Function, Site, Values, merge
from graphlin.core.system.definitions import ids_of, short_name
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch
from graphlin.core.system.guards import guards_in_options, guards_of
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, matches
from graphlin.core.system.routes.handlers import Handler
from graphlin.core.system.rpc.exports import variable_of
from graphlin.core.system.rpc.findings import RpcServed
from graphlin.core.system.rpc.loops import rows_of
from graphlin.core.system.rpc.rules import CLASS, NAME, NamedBy, RpcHandlerRule, RpcNaming, RpcTableRule
from graphlin.core.system.rpc.values import (
    arguments_last_first,
    chain_guards,
    entries,
    full_name,
    handlers_in,
    matches_and_wrapped,
    names_in,
    origin_of,
    owner_given,
)

_Registration = RuleMatch[RpcHandlerRule]


def served(
    context: FileContext,
    rule: RpcNaming,
    origin: Origin,
    name: str,
    handlers: list[Handler],
    owner: str = "",
    guards: tuple[str, ...] = (),
) -> Iterator[RpcServed]:
    """Make the finding for a procedure, if the rule gives it a name. Callers may leave out its class."""
    if whole := full_name(context, rule, name, owner):
        alias = name if CLASS in rule.template else ""
        yield RpcServed(origin, rule.protocol, whole, ids_of(handlers), guards, alias)


def find_registered(context: FileContext) -> Iterator[RpcServed]:
    annotated = context.annotated(RpcHandlerRule)
    decorators = {each.site.call for found in annotated.values() for each in found}
    for index, found in annotated.items():
        definition = context.file.definitions[index]
        if not definition.traits & Trait.CLASS:
            shared = (context.argument(each.site, each.rule.name) for each in annotated.get(definition.parent, ()))
            prefix = "".join(names_in(context, merge(shared))[:1])
            yield from _decorated(context, Function(context.file, index), found, prefix, decorators)
    for outer, match in matches_and_wrapped(context, context.rules.table(RpcHandlerRule)):
        is_decorator = match.site.call in decorators or match.site.call.kind == CallKind.DECORATOR
        if not is_decorator and _is_given(context, match):
            yield from _registered(context, outer, match)
    for table in context.matching(RpcTableRule):
        owner = owner_given(context, table.site, table.callees, table.rule.root)
        for name, values in _table(context, table):
            handlers = handlers_in(context, values)
            origin = origin_of(context, handlers[0]) if handlers else context.origin(table.site)
            yield from served(context, table.rule, origin, name, handlers, owner)


def _table(context: FileContext, match: RuleMatch[RpcTableRule]) -> Iterator[tuple[str, Values]]:
    """The entries of a record that a call is given, or that a function which it is given returns or adds one by one."""
    evaluator, given = context.evaluator, context.argument(match.site, match.rule.table)
    yield from entries(context, evaluator.calls.produced(given))
    for function in (each for each in given if type(each) is Function and match.rule.added_by):
        for call in evaluator.project.body(function.file, function.definition):
            site = Site(function.file, call)
            for name in names_in(context, context.argument(site, FIRST)) if call.name in match.rule.added_by else ():
                yield name, evaluator.calls.argument(site, 1)


def _decorated(
    context: FileContext, function: Function, found: list[_Registration], prefix: str, declaring: set[Call]
) -> Iterator[RpcServed]:
    *outer, own_name = function.definition.name.split(".")
    for match in found:
        rule, site = match.rule, match.site
        owner = owner_given(context, site, match.callees, rule.root) if rule.root != NO_ARGUMENT else ""
        guards = guards_of(context, function, declaring) + guards_in_options(context, site)
        origin = context.origin_of(function.index)
        for name in names_in(context, context.argument(site, rule.name)) or [rule.spelled(own_name)]:
            if rule.allows(name):
                yield from served(
                    context, rule, origin, prefix + name, [function], owner or "".join(outer[-1:]), guards
                )


def _is_given(context: FileContext, match: _Registration) -> bool:
    """Whether a call's first argument is one of those that its rule asks for, if it asks for any."""
    first = context.argument(match.site, FIRST) if match.rule.given else ()
    names = (each.name for each in first if type(each) is Foreign)
    return not match.rule.given or any(matches(each, match.rule.given) for each in (*names, *names_in(context, first)))


def _registered(context: FileContext, outer: Site, match: _Registration) -> Iterator[RpcServed]:
    """The procedures of one call, which `outer` is or leads to through a wrapper."""
    rule, site = match.rule, match.site
    handlers = _handlers(context, match)
    names = names_in(context, context.argument(site, rule.name)) if NAME in rule.template else [NAME]
    if not names and rule.name == NO_ARGUMENT:
        names = names_in(context, match.callees)
    if not names and rule.named_by is NamedBy.HANDLER:
        names = [rule.spelled(short_name(each)) for each in handlers]
    is_named_inside = outer is site or names_in(context, context.argument(Site(site.file, site.call), rule.name))
    origin, guards = context.origin(site if is_named_inside else outer), chain_guards(context, site, match.callees)
    guards += guards_in_options(context, site)
    if rule.named_by is NamedBy.VARIABLE and handlers and (variable := variable_of(outer.file, outer.call)):
        yield RpcServed(origin, rule.protocol, variable, ids_of(handlers), guards, ids_of(handlers)[0])
    if not is_named_inside:  # A wrapper's own closure only passes the call on.
        given = (handlers_in(context, values) for values in arguments_last_first(context, outer))
        handlers = next(filter(None, given), handlers)
    rows, owner = rows_of(context, site, rule.name.position), owner_given(context, site, match.callees, rule.root)
    for name in filter(rule.allows, names or rows):
        own = handlers_in(context, rows.get(name, ())) or (handlers if len(names) == 1 or len(handlers) == 1 else [])
        yield from served(context, rule, origin, name, own, owner, guards)
        for inner in _on_connection(context, match, own):
            yield from _registered(context, inner.site, inner)


def _handlers(context: FileContext, match: _Registration) -> list[Handler]:
    rule, site = match.rule, match.site
    places = (
        [context.argument(site, rule.handler)] if rule.handler != NO_ARGUMENT else arguments_last_first(context, site)
    )
    produced = (context.evaluator.calls.produced(each) if rule.takes_factory else each for each in places)
    return next(filter(None, (handlers_in(context, values) for values in produced)), [])


def _on_connection(context: FileContext, match: _Registration, handlers: list[Handler]) -> Iterator[_Registration]:
    """The registrations on the first parameter of a handler that is defined elsewhere, such as a new socket."""
    table, flows = context.rules.table(RpcHandlerRule), context.evaluator.project.flows
    for handler in (each for each in handlers if each.definition.passed_to is None):
        for parameter in flows(handler.file, handler.definition)[:1]:
            for call in map(handler.file.calls.__getitem__, parameter.called_in):
                callee = Foreign(f"{match.callee.name}().<0>.{call.name}")
                is_direct = type(call.callee) is Attribute and type(call.callee.base) is Name
                if is_direct and match.rule.connects and (rule := table.match(callee.name)):
                    yield RuleMatch(rule, Site(handler.file, call), (callee,))
