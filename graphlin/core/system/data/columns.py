"""Finds the columns and foreign keys that a model's fields, or a call such as `createTable`, declare."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Defined, Expression, Items, Record, Result
from graphlin.core.facts.file import Call, FileFacts
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Foreign, Literal, Site, Values
from graphlin.core.system.data import inflections
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.ddl import ColumnChange
from graphlin.core.system.data.findings import ForeignKey, ModelColumns, TableRef
from graphlin.core.system.data.naming import TableNaming, folded_name
from graphlin.core.system.data.rules import ColumnRule, StoredFields
from graphlin.core.system.data.sql import parse_table
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.file_context import call_before, fields_of
from graphlin.core.system.packs.rules import NO_ARGUMENT, ArgumentPlace, matches
from graphlin.core.system.strings import is_known, is_name, plain

_NO_FIELD = re.compile(r"_.*|[A-Z\d_]{3,}|serialVersionUID|model_config|.*\W.*")
"""Matches the names of constants, and of private or made-up members."""


class _Column(NamedTuple):
    """What the calls that declare one column say of it. `site` is the one that gives its foreign key, if any does."""

    name: str
    old_name: str = ""
    target: TableRef | None = None
    site: Site | None = None


def model_columns(tables: TableResolver, key: str, apart: set[str]) -> Iterator[ModelColumns | ForeignKey]:
    """Find the columns of a model's class, with those that it inherits from classes whose tables are not `apart`."""
    cls, context = tables.classes[key], tables.context
    bases, rules = tables.foreign_bases(cls), context.rules.all(StoredFields)
    stored = next((each for each in rules if not each.bases or any(matches(base, each.bases) for base in bases)), None)
    holders = [*(each for each in reversed(tables.ancestors(cls)) if tables.key(each) not in apart), cls]
    fields = {
        name: (holder, binding)
        for holder in holders
        for name, indices in tables.project.members(holder.file, holder.definition).items()
        for at in reversed(indices)
        if (binding := holder.file.bindings[at]).owner == holder.index
    }
    folded = {*map(folded_name, fields)}
    columns = []
    for name, (holder, binding) in fields.items():
        if _NO_FIELD.fullmatch(name) or type(binding.value) is Defined:
            continue
        calls = [*(holder.file.calls[at] for at in binding.decorators), *_calls_in(holder.file, binding.value)]
        marks, origin = _marks(tables, [Site(holder.file, call) for call in calls]), tables.origin(holder, binding)
        if not all(_is_stored(tables, *each) for each in marks) or not (marks or (stored and binding.declared)):
            continue
        column = _column(tables, marks, name, stored.naming if stored else None)
        held = next(iter(tables.of_declared(holder.file, binding)), None)
        if column.site and (target := column.target or held):
            yield ForeignKey(origin, key, target)
        elif held and folded_name(f"{name}id") in folded:  # As `Author` beside `AuthorId`.
            yield ForeignKey(origin, key, held)
        if column.name:
            columns.append((column.name, held.key if held and not column.site else ""))
    yield ModelColumns(key, cls.file.path, tuple(columns))


def table_columns(
    tables: TableResolver, site: Site, key: str, record: ArgumentPlace | None
) -> Iterator[ModelColumns | ForeignKey]:
    """Find the columns of the model `key`, which a call such as `pgTable("users", {…})` declares."""
    columns = [*_in_arguments(tables, site, record)]
    if columns:
        yield ModelColumns(key, site.file.path, tuple((each.name, "") for each in columns if each.name))
    for each in columns:
        if each.site and each.target:
            origin = call_origin(tables.context, site)
            cited = tables.context.cite(each.site.file, each.site.call.end_line, each.site.call.end_line)
            yield ForeignKey(replace(origin, evidence=(cited,)), key, each.target)


def column_changes(tables: TableResolver, site: Site, record: ArgumentPlace | None) -> tuple[ColumnChange, ...]:
    """Find the columns that one step of a migration adds, renames or drops."""
    marks = _marks(tables, [site])
    # A call such as `addColumn("posts", "title")` is itself the column's declaration.
    own = [_column(tables, [*marks, *_marks(tables, _inner(site))])] if marks else []
    columns = own or _in_arguments(tables, site, record)
    changes = (ColumnChange(each.old_name, each.name, each.target.table if each.target else "") for each in columns)
    return tuple(filter(any, changes))


def _in_arguments(tables: TableResolver, site: Site, record: ArgumentPlace | None) -> Iterator[_Column]:
    """The columns in a call's record of columns, in its other arguments and in the statements of its callbacks."""
    context, file = tables.context, site.file
    entries = _entries(tables, context.evaluator.calls.produced(context.argument(site, record))) if record else []
    nested: set[Call] = set()
    for name, literal, value in entries:
        calls = [*_calls_in(literal.file, value)]
        nested.update(calls)
        column = _column(tables, _marks(tables, [Site(literal.file, call) for call in calls]), name)
        yield column if column.site else _with_option(tables, column, literal, value, site)
    statements = []
    for call in (call for argument in arguments_of(site.call) for call in _calls_in(file, argument)):
        if call not in nested:
            statements.append([Site(file, call), *_inner(Site(file, call), with_chain=True)])
            nested.update(each.call for each in statements[-1])
    for sites in sorted(statements, key=lambda each: each[0].call.start_line):
        yield _column(tables, _marks(tables, sites))


def _with_option(
    tables: TableResolver, column: _Column, holder: Literal, value: Expression | None, site: Site
) -> _Column:
    """Complete a column that is described by a record, such as `{field: "user_id", references: {model: "users"}}`."""
    context = tables.context
    options = context.evaluator.evaluate(holder.file, value, holder.frame) if type(value) is Record else ()
    names = context.texts.of(fields_of(context, options, "field"))
    model = fields_of(context, fields_of(context, options, "references"), "model")
    written = (TableRef(table=parse_table(plain(each))) for each in context.texts.of(model))
    target = next(written, None) or next(iter(tables.of(model)), None)
    return _Column(plain(names[0]) if names else column.name, "", target, site if target else None)


def _entries(tables: TableResolver, records: Values) -> list[tuple[str, Literal, Expression | None]]:
    """The keys and values of some records, and of those that are spread into them."""
    pending, found = list(records), list[tuple[str, Literal, Expression | None]]()
    for record in pending:
        if type(record) is Literal and type(written := record.expression) is Record:
            found += ((key, record, value) for key, value in zip(written.keys, written.values, strict=True) if key)
            spread = (tables.context.evaluator.evaluate(record.file, base) for base in written.bases)
            pending += [each for values in spread for each in values if each not in pending]
    return found


def _inner(site: Site, with_chain: bool = False) -> list[Site]:
    """The calls in a call's arguments and, if asked, those in the chain before it."""
    parts = (*arguments_of(site.call), *([site.call.callee] if with_chain else ()))
    return [Site(site.file, call) for part in parts for call in _calls_in(site.file, part)]


def _calls_in(file: FileFacts, expression: Expression | None) -> list[Call]:
    """The calls that are written within an expression, each before those that are within it."""
    pending: list[Expression | Call | None] = [expression]
    found: dict[Call, None] = {}
    while pending:
        match each := pending.pop():
            case Call() if each not in found:
                found[each] = None
                pending += (*arguments_of(each), each.callee)
            case Result(call=index):
                pending.append(file.calls[index])
            case Attribute(base=base):
                pending.append(base)
            case Items(items=inner) | Record(values=inner):
                pending += inner
            case Defined(definition=index):
                calls = [file.calls[at] for at in file.definitions[index].calls]
                earlier = {call_before(file, call) for call in calls}
                pending += (call for call in calls if call not in earlier)
    return [*found]


def _marks(tables: TableResolver, sites: Sequence[Site]) -> list[tuple[ColumnRule, Site]]:
    """The calls that a rule for columns matches, each with that rule, in the order of the rules."""
    rules = tables.context.rules.all(ColumnRule)

    def fits(rule: ColumnRule, site: Site) -> bool:
        callees = tables.context.evaluator.calls.callees(site) if rule.on else ()
        return not rule.on or any(type(each) is Foreign and matches(each.name, rule.on) for each in callees)

    found = (
        next(
            ((at, site) for at, rule in enumerate(rules) if matches(site.call.name, rule.calls) and fits(rule, site)),
            None,
        )
        for site in sites
    )
    return [(rules[at], site) for at, site in sorted(filter(None, found), key=lambda each: each[0])]


def _column(
    tables: TableResolver, marks: Sequence[tuple[ColumnRule, Site]], field: str = "", naming: TableNaming | None = None
) -> _Column:
    """Read one column from its calls. Where none names it, it is named after its field."""
    naming = next((rule.naming for rule, _ in marks if rule.naming), naming)
    derived = field if naming in (None, TableNaming.SAME) else inflections.gorm_snake(field)
    derived += next((rule.suffix for rule, _ in marks if rule.suffix and field), "")
    name = next(filter(None, (_name(tables, rule, site) for rule, site in marks)), derived)
    old_name = next(filter(None, (tables.text(site, rule.old_name) for rule, site in marks)), "")
    keys = [(_target(tables, rule, site, rule.references), site) for rule, site in marks if rule.references]
    # A rule with no place for it stands for a key to the field's own type.
    by_type = [(None, site) for rule, site in marks if rule.references == NO_ARGUMENT]
    return _Column(name, old_name, *next((each for each in keys if each[0]), by_type[0] if by_type else (None, None)))


def _is_stored(tables: TableResolver, rule: ColumnRule, site: Site) -> bool:
    return rule.is_stored and not (rule.unstored_name and tables.text(site, rule.name) == rule.unstored_name)


def _name(tables: TableResolver, rule: ColumnRule, site: Site) -> str:
    texts = map(plain, tables.context.strings(site, rule.name)) if rule.name else ()
    text = next(filter(is_known, texts), "")
    if not rule.name_pattern:
        return text.strip('"`[]\\') if is_name(text.strip('"`[]\\')) else ""
    found = re.search(r"(\w+)".join(map(re.escape, rule.name_pattern.split("{}"))), text)
    return found[1] if found else ""


def _target(tables: TableResolver, rule: ColumnRule, site: Site, place: ArgumentPlace) -> TableRef | None:
    """The table or model that an argument refers to, by a name, a model, a column or a function that gives one."""
    if text := tables.text(site, place):
        table = parse_table(text.rpartition(".")[0] if rule.references_column else text)
        return TableRef(table=table) if table else None
    found = tables.of(tables.context.argument(site, place))
    return replace(found[0], fields=()) if found else None
