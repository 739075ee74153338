"""Finds the functions that a directive such as "use server" exposes, and the browser's code that uses them."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import MODULE, Name, Result
from graphlin.core.link.values import Function, Module, Site, merge
from graphlin.core.system.definitions import ids_of
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.guards import guards_named
from graphlin.core.system.rpc.exports import import_uses
from graphlin.core.system.rpc.findings import RpcCall, RpcServed
from graphlin.core.system.rpc.rules import RpcDirectiveRule
from graphlin.core.system.rpc.values import chain_guards, evaluated, handlers_in


def find_by_directive(context: FileContext) -> Iterator[RpcServed | RpcCall]:
    file = context.file
    for rule in context.rules.all(RpcDirectiveRule) if file.directives else ():
        for index in (owner for owner, text in file.directives if text == rule.server and owner != MODULE):
            handlers, name = ids_of([Function(file, index)]), file.definitions[index].name
            yield RpcServed(context.origin_of(index), rule.protocol, name, handlers, alias=_key(file.path, name))
        if (MODULE, rule.server) in file.directives:
            yield from _exports(context, rule)
        if (MODULE, rule.client) in file.directives:
            yield from _uses(context, rule)


def _key(path: str, name: str) -> str:
    return f"function:{path}#{name}"


def _exports(context: FileContext, rule: RpcDirectiveRule) -> Iterator[RpcServed]:
    file = context.file
    for name, indices in file.exports.items():
        values = context.evaluator.bindings(file, indices, None) or merge(
            evaluated(context, file, file.bindings[at].value, None) for at in indices
        )
        if name.isidentifier() and (handlers := handlers_in(context, values)):
            binding, guards = file.bindings[indices[0]], tuple[str, ...]()
            if type(binding.value) is Result:
                site = Site(file, file.calls[binding.value.call])
                wrapper = guards_named(context, site, [site.call.callee]) if type(site.call.callee) is Name else ()
                guards = wrapper or chain_guards(context, site, context.evaluator.calls.callees(site))
            shown = handlers[0].definition.name if name == "default" else name
            origin = context.origin_at(MODULE, binding.line)
            yield RpcServed(origin, rule.protocol, shown, ids_of(handlers), guards, _key(file.path, name))


def _uses(context: FileContext, rule: RpcDirectiveRule) -> Iterator[RpcCall]:
    file = context.file
    homes = {
        index: target.file.path
        for index, statement in enumerate(file.imports)
        for target in context.resolver.targets(file, statement)
        if type(target) is Module and (MODULE, rule.server) in target.file.directives
    }
    for site, index, name in import_uses(context, set(homes)):
        yield RpcCall(context.origin(site), rule.protocol, (_key(homes[index], name),))
