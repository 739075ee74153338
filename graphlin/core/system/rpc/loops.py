"""Pairs names with handlers where a loop registers the rows of a table, as in `server.tool(row.name, row.run)`."""

from graphlin.core.facts.expressions import Argument, Attribute, Either, Element, Expression, Index, Result
from graphlin.core.facts.file import Call, CallKind, FileFacts
from graphlin.core.link.calls import passed_at
from graphlin.core.link.values import Site, Values
from graphlin.core.system.call_values import first_assigned
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.rpc.rules import RpcWords
from graphlin.core.system.rpc.values import entries, member, names_in


def rows_of(context: FileContext, site: Site, position: int | None) -> dict[str, Values]:
    """The handler for each name that a call may be given at a position. It is empty if the call is in no such loop."""
    file, evaluate = site.file, context.evaluator.evaluate
    written = passed_at(site, position, None)
    name = first_assigned(file, written)
    if type(name) is Attribute:
        last = first_assigned(file, site.call.arguments[-1])
        return {
            text: (member(context, row, last.name) if type(last) is Attribute else ()) or (row,)
            for row in evaluate(file, name.base, site.frame)
            for text in names_in(context, member(context, row, name.name))
        }
    source = _source(file, written)
    if source is None or source.name not in context.rules.joined(RpcWords).listings:
        return {}
    receiver = source.callee.base if type(source.callee) is Attribute else None
    return dict(entries(context, evaluate(file, source.arguments[0] if source.arguments else receiver, site.frame)))


def _source(file: FileFacts, written: Expression | None) -> Call | None:
    """The call whose items a loop's variable, or a callback's parameter, is taken from."""
    seen = set()
    while written is not None and written not in seen:
        seen.add(written)
        if type(written) is Result:
            call = file.calls[written.call]
            if call.kind != CallKind.IMPLICIT:
                return call
            written = next(iter(call.arguments), None)
        elif type(written) is Argument:
            passed_to = file.definitions[written.definition].passed_to
            written = None if passed_to is None else file.calls[passed_to].callee
        elif type(written) is Either:
            written = written.options[0]
        else:
            written = (
                written.base if isinstance(written, Attribute | Index | Element) else first_assigned(file, written)
            )
    return None
