"""Reads a call once for each row of a table, where a loop or a list of records adds many routes through one call."""

from collections.abc import Iterator

from msgspec.structs import replace

from graphlin.core.facts.expressions import (
    Argument,
    Attribute,
    Either,
    Element,
    Expression,
    Index,
    Items,
    Name,
    Record,
    Result,
    Spread,
    Template,
    Text,
)
from graphlin.core.facts.file import Binding, CallKind, FileFacts
from graphlin.core.link import containers
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Frame, Instance, Literal, Site, Value, Values, merge
from graphlin.core.system.call_values import flattened, making_calls
from graphlin.core.system.file_context import FileContext


def looped(context: FileContext, site: Site) -> list[Site]:
    """The call as it is for each row of the table that a loop around it reads, or else the call as it stands."""
    file = site.file
    keys = site.call.callee.keys if type(site.call.callee) is Index else ()
    variables = dict(_loop_variables(file, (*keys, *arguments_of(site.call)), set()))
    tables = {each: tuple(filter(_is_row, _rows(context, site, item))) for each, item in variables.items()}
    table = next(filter(None, tables.values()), ())
    if len(table) < 2:
        return [site]
    sites = []
    for row in table:
        frame = site.frame
        held = [each for each in variables if len(tables[each]) == len(table)]
        for owner in sorted({each.owner for each in held}):
            is_same = frame is not None and frame.definition == owner
            frame = (
                Frame(owner, frame.receiver, frame.closure, frame.site, frame.shift)
                if frame and is_same
                else Frame(owner, None, frame)
            )
            frame.memo.update((each, _part_of(context, file, each.value, row)) for each in held if each.owner == owner)
        sites.append(Site(file, site.call, frame))
    return sites


def entries(context: FileContext, site: Site, tables: Values) -> Iterator[Site]:
    """Turn each entry of a table of routes, such as `("/a", Show)` or `{path: "/a"}`, into a call with its parts."""
    rows = flattened(context, tables)
    yield from (each for each in making_calls(rows) if each.call.kind == CallKind.NEW)
    for entry in (each for each in rows if type(each) is Literal):
        written = entry.expression
        given: list[tuple[Expression | None, ...]] = [written.items] if type(written) is Items else []
        if type(written) is Record:
            by_path = zip(written.keys, written.values, strict=True)
            given = [(Text(key), value) for key, value in by_path if key and key.startswith("/")] or [(written,)]
        yield from (Site(entry.file, replace(site.call, arguments=each, keywords=None), entry.frame) for each in given)


def _rows(context: FileContext, site: Site, item: Expression) -> Values:
    """The values of a loop's item. A dictionary's `items()` or `entries(…)` gives a pair for each of its keys."""
    file, evaluator = site.file, context.evaluator
    element = item.options[0] if type(item) is Either else item
    call = file.calls[element.base.call] if type(element) is Element and type(element.base) is Result else None
    if call is None or call.name not in ("items", "entries") or type(call.callee) is not Attribute:
        return evaluator.evaluate(file, item, site.frame)
    return tuple(
        Literal(record.file, Items((Text(key), value)), record.frame)
        for record in evaluator.evaluate(file, call.arguments[0] if call.arguments else call.callee.base, site.frame)
        if type(record) is Literal and type(record.expression) is Record
        for key, value in zip(record.expression.keys, record.expression.values, strict=True)
    )


def _is_row(value: Value) -> bool:
    if type(value) is Literal:
        return isinstance(value.expression, Items | Record)
    return type(value) is Instance and value.site is not None


def _loop_variables(
    file: FileFacts, expressions: tuple[Expression | None, ...], seen: set[object]
) -> Iterator[tuple[Binding, Expression]]:
    """The variables behind some expressions that hold a loop's item or a part of it, each with that item."""
    pending = list(expressions)
    for written in pending:
        if type(written) is Name:
            for binding in (file.bindings[at] for at in written.bindings if at not in seen):
                if item := _item_in(file, binding.value):
                    yield binding, item
                else:
                    pending.append(binding.value)
            seen.update(written.bindings)
        elif isinstance(written, Attribute | Index | Spread):
            pending += [written.base, *(written.keys if type(written) is Index else ())]
        elif isinstance(written, Template | Items):
            pending += written.holes if isinstance(written, Template) else written.items
        elif type(written) is Result and written not in seen:
            seen.add(written)
            pending += [file.calls[written.call].callee, *arguments_of(file.calls[written.call])]


def _is_item(file: FileFacts, written: Expression | None) -> bool:
    if type(written) is Argument:  # As in `rows.forEach((row) => …)`.
        return written.position == 0 and file.definitions[written.definition].passed_to is not None
    written = written.options[0] if type(written) is Either else written
    return type(written) is Element or (type(written) is Index and written.keys == (None,))


def _item_in(file: FileFacts, written: Expression | None) -> Expression | None:
    while not _is_item(file, written):
        if not isinstance(written, Attribute | Index):
            return None
        written = written.base
    return written


def _part_of(context: FileContext, file: FileFacts, written: Expression | None, row: Value) -> Values:
    """The value of an expression such as `item.path` or `item[0]`, where the loop's item is this row."""
    evaluator = context.evaluator
    if _is_item(file, written) or not isinstance(written, Attribute | Index):
        return (row,)
    bases = _part_of(context, file, written.base, row)
    if isinstance(written, Attribute):
        return evaluator.members.of_all(bases, written.name)
    keys = tuple(evaluator.evaluate(file, each) for each in written.keys)
    return merge(containers.subscript(evaluator, context.resolver, each, keys) for each in bases)
