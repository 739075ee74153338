"""Finds routers such as tRPC's, which name their procedures by nesting: `router({books: router({list: …})})`."""

from collections.abc import Iterator

from graphlin.core.limits import Limit
from graphlin.core.link.values import Foreign, Module, Value, Values, merge, trail
from graphlin.core.system.call_values import argument_values, call_key
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.file_context import FileContext, RuleMatch
from graphlin.core.system.packs.rules import FIRST, NO_ARGUMENT, matches
from graphlin.core.system.rpc.findings import RpcNesting, RpcServed
from graphlin.core.system.rpc.rules import RpcRouterRule, RpcWords
from graphlin.core.system.rpc.values import (
    arguments_last_first,
    chain_guards,
    entries,
    handlers_in,
    names_in,
    origin_of,
)

NESTING = Limit(20, "routers inside each other")
_Found = Iterator[RpcServed | RpcNesting]


def find_routers(context: FileContext) -> _Found:
    for match in context.matching(RpcRouterRule):
        rule, site = match.rule, match.site
        key, origin = call_key(context, site), context.origin(site)
        name = "".join(names_in(context, context.argument(site, rule.name))[:1])
        if rule.serves:
            yield RpcNesting(origin, "", "", key)
        if rule.name != NO_ARGUMENT:  # It adds to the router that it is called on.
            yield from _members(context, match, "", (*trail(match.callee),)[1:2])
        if rule.members != NO_ARGUMENT:
            yield from _members(context, match, name, context.argument(site, rule.members))
        elif name and (handlers := handlers_in(context, arguments_last_first(context, site)[0])):
            yield RpcServed(origin, rule.protocol, name, ids_of(handlers), router=key)
        else:
            yield from _members(context, match, name, merge(argument_values(context, site)))


def _members(
    context: FileContext, match: RuleMatch[RpcRouterRule], prefix: str, values: Values, around: Values = ()
) -> _Found:
    """What a router holds under a prefix, which is empty or ends in a dot."""
    words, key = context.rules.joined(RpcWords), call_key(context, match.site)
    for value in (each for each in values if each not in around and NESTING.allows(len(around))):
        is_router = context.made_by(value, RpcRouterRule) is not None
        if match.rule.functions and prefix and not is_router and (found := handlers_in(context, (value,))):
            yield RpcServed(origin_of(context, found[0]), match.rule.protocol, prefix[:-1], ids_of(found), router=key)
            continue
        if type(value) is Foreign and (site := value.site):
            if is_router:
                yield RpcNesting(context.origin(match.site), key, prefix, call_key(context, site))
            elif site.call.name in words.procedures:
                handlers = ids_of(handlers_in(context, merge(arguments_last_first(context, site))))
                guards = chain_guards(context, site, (value,))
                name = prefix.removesuffix(".")
                yield RpcServed(context.origin(site), match.rule.protocol, name, handlers, guards, router=key)
            elif matches(value.name, words.lazy):
                loaded = context.evaluator.calls.produced(context.argument(site, FIRST))
                routers = merge(_only_export(context, each) for each in loaded)
                yield from _members(context, match, prefix, routers, (*around, value))
        for name, inner in _fields(context, value):
            yield from _members(context, match, f"{prefix}{name}.", inner, (*around, value))


def _only_export(context: FileContext, value: Value) -> Values:
    """What a lazily loaded module exports. Any other value stands for itself."""
    return merge(values for _, values in _fields(context, value)) if type(value) is Module else (value,)


def _fields(context: FileContext, value: Value) -> Iterator[tuple[str, Values]]:
    """The fields of a record, or the exports of a module that is used as one."""
    if type(value) is Module:
        names = filter(str.isidentifier, context.evaluator.project.whole(value.file).exports)
        return ((name, context.evaluator.members.of(value, name)) for name in names)
    return entries(context, (value,))
