"""Finds the code that calls a procedure: by its name, through a proxy object, or with a GraphQL document."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Template, Text
from graphlin.core.link.values import Class, Function, Literal, Site, Values
from graphlin.core.system.call_values import flattened
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.packs.rules import NO_ARGUMENT, RuleSet, matches
from graphlin.core.system.routes.handlers import last_handler
from graphlin.core.system.rpc.documents import operations_in
from graphlin.core.system.rpc.exports import import_uses
from graphlin.core.system.rpc.findings import RpcCall, RpcOperation
from graphlin.core.system.rpc.rules import NAME, NamedBy, RpcCallRule, RpcGeneratedRule, RpcHandlerRule, RpcProxyRule
from graphlin.core.system.rpc.values import matches_and_wrapped, names_in


def find_calls(context: FileContext) -> Iterator[RpcCall | RpcOperation]:
    yield from _by_argument(context)
    yield from _by_proxy(context)
    yield from _by_variable(context)
    yield from _by_import(context)


def _by_argument(context: FileContext) -> Iterator[RpcCall | RpcOperation]:
    for outer, match in matches_and_wrapped(context, context.rules.table(RpcCallRule)):
        rule, site = match.rule, match.site
        place = rule.name if rule.name != NO_ARGUMENT else rule.document
        if outer is not site and context.argument(Site(site.file, site.call), place) == context.argument(site, place):
            outer = site  # The wrapper itself names the procedure, and was only passed the client.
        if place == NO_ARGUMENT:
            yield RpcCall(context.origin(site), rule.protocol, ())
        for name in filter(rule.allows, names_in(context, flattened(context, context.argument(site, rule.name)))):
            yield RpcCall(context.origin(outer), rule.protocol, (rule.template.replace(NAME, rule.spelled(name)),))
        for text in _documents(context, context.argument(site, rule.document)):
            for each in operations_in(text):
                yield RpcOperation(context.origin(outer), rule.protocol, each.name, tuple(each.fields))


def _documents(context: FileContext, values: Values) -> Iterator[str]:
    """The texts of the documents among some values, which a call such as `gql` may have parsed."""
    parsed = (made for each in values if (made := context.made_by(each, RpcCallRule)))
    for value in (*values, *(each for made in parsed for each in context.argument(made.site, made.rule.document))):
        written = value.expression if type(value) is Literal else None
        if type(written) is Template:
            yield "\n".join(written.pieces)
        elif type(written) is Text and written.value:
            yield written.value


def _clients(rules: RuleSet) -> tuple[str, ...]:
    return tuple(pattern.partition("*")[0] for rule in rules.all(RpcProxyRule) for pattern in rule.clients)


def _by_proxy(context: FileContext) -> Iterator[RpcCall]:
    starts = context.rules.derived(_clients)
    for index, callee in (each for calls in context.outline.foreign.values() for each in calls) if starts else ():
        if not callee.startswith(starts):
            continue
        client, _, path = callee.rpartition("().")
        for rule in (each for each in context.rules.all(RpcProxyRule) if matches(f"{client}()", each.clients)):
            name, _, verb = path.rpartition(".") if rule.verbs else (path, "", "")
            if name and (not rule.verbs or verb in rule.verbs):
                for site in context.sites([index]):
                    yield RpcCall(context.origin(site), rule.protocol, (name,), is_local=rule.local)
                break


def _results(rules: RuleSet) -> set[str]:
    named = (each for each in rules.all(RpcHandlerRule) if each.named_by is NamedBy.VARIABLE)
    return {f"{name}()" for rule in named for name in rule.calls}


def _by_variable(context: FileContext) -> Iterator[RpcCall]:
    """Find the calls of what a registration returned, such as a TanStack server function."""
    foreign = context.outline.foreign
    names = sorted(context.rules.derived(_results).intersection(foreign))
    for site in context.sites(index for name in names for index, _ in foreign[name]):
        for made in filter(None, (context.made_by(each, RpcHandlerRule) for each in context.callees(site))):
            if handlers := ids_of(last_handler(context, made.site)):
                yield RpcCall(context.origin(site), made.rule.protocol, handlers[:1])


def _by_import(context: FileContext) -> Iterator[RpcCall | RpcOperation]:
    file = context.file
    for rule in context.rules.all(RpcGeneratedRule):
        if rule.modules:
            wanted = {at for at, each in enumerate(file.imports) if matches(each.specifier, rule.modules)}
            for site, _, name in import_uses(context, wanted):
                yield RpcCall(context.origin(site), rule.protocol, (name,))
        ends = [each.split(NAME, 1) for each in rule.operations]
        suffixes = tuple(after for _, after in ends)
        wanted = {
            at
            for at, each in enumerate(file.imports if ends else ())
            if each.member and each.member.endswith(suffixes) and _is_unread(context.resolver.imported(file, each))
        }
        for site, _, name in import_uses(context, wanted):
            fitting = ((before, after) for before, after in ends if name.startswith(before) and name.endswith(after))
            for operation in filter(None, (name.removeprefix(before).removesuffix(after) for before, after in fitting)):
                yield RpcOperation(context.origin(site), rule.protocol, operation)


def _is_unread(values: Values) -> bool:
    return not any(type(each) is Function or type(each) is Class for each in values)
