"""Finds SQL text in code of any language: passed to a driver, assigned to a command, or written in an annotation."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Expression, Name, Record, Template, Text
from graphlin.core.facts.file import Call, FileFacts
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Foreign, Function, Site, Values
from graphlin.core.system.data.calls import call_origin, line_origin
from graphlin.core.system.data.clients import ANY_DATABASE, OpenedClient, connection_of
from graphlin.core.system.data.ddl import schema_steps, temporary_table
from graphlin.core.system.data.drivers import SqlDrivers
from graphlin.core.system.data.findings import SchemaChange, TableAccess, TableRef
from graphlin.core.system.data.naming import folded_name
from graphlin.core.system.data.rules import DatabaseClient, SqlCalls
from graphlin.core.system.data.sql import STATEMENT, as_statement, has_dynamic_table, table_uses
from graphlin.core.system.file_context import FileContext, Origin, listed
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace
from graphlin.core.system.strings import PartialStrings, plain
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation


def find_statements(context: FileContext) -> Iterator[TableAccess | SchemaChange | OpenedClient]:
    sql, drivers, foreign = context.rules.joined(SqlCalls), context.rules.derived(SqlDrivers), context.outline.foreign
    file, dynamic = context.file, set[int]()
    own = listed(context.outline.functions, lambda name: name not in sql.every_call)
    wrappers = context.sites(index for index in own if _is_given_statement(file, file.calls[index]))
    common = (call for name in sql.common_calls for call in foreign.get(name, ()))
    on_drivers = {file.calls[index] for index, whole in common if drivers.technology(whole)}
    for site in (*context.named(sql.every_call), *wrappers):
        call = site.call
        # Following every argument of every `get` would be slow.
        if call.name in sql.common_calls and call not in on_drivers and not _is_given_statement(file, call):
            continue
        if texts := statement_texts(context, site):
            technology = _technology(context, site, context.callees(site))
            if technology or call.name in sql.every_call:
                yield from _findings(context, call_origin(context, site), texts, context.callees(site), technology)
            if technology and any(map(has_dynamic_table, texts)):
                dynamic.add(call.owner)
        elif call.name in sql.calls and drivers.technology(*_foreign_names(context.callees(site))) == SQL:
            yield OpenedClient(call_origin(context, site), ANY_DATABASE, is_inferred=True)
    yield from _completed_by_callers(context, dynamic)
    yield from _assigned(context)


def _completed_by_callers(context: FileContext, dynamic: set[int]) -> Iterator[TableAccess | SchemaChange]:
    """Find the tables of SQL whose table name is a function's parameter, from that function's callers in the file."""
    for site, callees in context.every_call() if dynamic else ():
        is_own = any(type(each) is Function and each.file is context.file and each.index in dynamic for each in callees)
        if is_own and any(
            context.strings(site, ArgumentPlace(position)) for position in range(len(site.call.arguments))
        ):
            for inner, found in context.within(site, callees, context.rules.joined(SqlCalls).every_call):
                texts = [text for text in statement_texts(context, inner) if not has_dynamic_table(text)]
                if texts and (technology := _technology(context, inner, found)):
                    yield from _findings(context, call_origin(context, site, inner), texts, found, technology)


def _assigned(context: FileContext) -> Iterator[TableAccess | SchemaChange]:
    """The statements that are assigned to an attribute, as in `command.CommandText = "…"`."""
    file, evaluator, drivers = context.file, context.evaluator, context.rules.derived(SqlDrivers)
    for name in context.rules.joined(SqlCalls).attributes:
        for store in file.stores.get(name, ()):
            binding, commands = file.bindings[store.binding], evaluator.evaluate(file, store.base)
            if not is_inline_test(file, binding.owner):
                technology = drivers.technology(*_foreign_names(commands)) or drivers.imported_by(file)
                texts = _statements(context.texts.of(evaluator.binding(file, store.binding, None)))
                origin = line_origin(context, binding.line, binding.owner)
                yield from _findings(context, origin, texts, commands, technology)


def _findings(
    context: FileContext, origin: Origin, texts: list[str], callees: Values, technology: str | None
) -> Iterator[TableAccess | SchemaChange]:
    """Turn SQL texts into findings about tables. They are doubtful if no database driver is known to run the SQL."""
    registry = context.rules.joined(SqlCalls).registry
    connection = connection_of(context, callees, DatabaseClient, technology or SQL)
    local = local_tables(context) if texts else ()
    for text in texts:
        for before, after, _, columns in schema_steps(text) if technology else ():
            yield SchemaChange(origin, before, after, connection, columns=columns)
        if technology and (temporary := temporary_table(text)):  # It is as good as dropped.
            yield SchemaChange(origin, temporary, "", connection)
        if technology and has_dynamic_table(text):
            relation = Relation.READS if text.lstrip(" (").lower().startswith("select") else Relation.WRITES
            yield TableAccess(origin, relation, TableRef(), connection, doubtful=True)
        for relation, table in (each for each in table_uses(text) if folded_name(each[1]) not in local):
            ref = TableRef(f"{registry}:{table}" if registry else "", table)
            yield TableAccess(origin, relation, ref, connection, doubtful=technology is None)


def local_tables(context: FileContext) -> set[str]:
    """The folded names of the common table expressions that a query builder defines in this file."""
    sites = context.named(context.rules.joined(SqlCalls).local_tables)
    return {folded_name(plain(each).partition("(")[0]) for site in sites for each in context.strings(site, FIRST)}


def _is_given_statement(file: FileFacts, call: Call) -> bool:
    """Check cheaply whether one of a call's arguments or options is SQL text, or a variable that was assigned some."""
    given = (each.values if type(each) is Record else (each,) for each in arguments_of(call))
    return any(_is_statement(file, each) for values in given for each in values)


def _is_statement(file: FileFacts, expression: Expression | None) -> bool:
    if type(expression) is Name and expression.bindings:
        expression = file.bindings[expression.bindings[0]].value
    if type(expression) is Text:
        return STATEMENT.match(expression.value or "") is not None
    return type(expression) is Template and STATEMENT.match(expression.pieces[0]) is not None


def statement_texts(context: FileContext, site: Site) -> list[str]:
    """The SQL that a call may be given, from the first of its arguments that holds any."""
    call, keywords = site.call, context.rules.joined(SqlCalls).keywords
    for position in range(len(call.arguments) or bool(call.keywords)):
        if texts := _statements(context.strings(site, ArgumentPlace(position, () if position else keywords))):
            return texts
    return []


def _statements(strings: PartialStrings) -> list[str]:
    return [statement for string in strings if (statement := as_statement(plain(string)))]


def _technology(context: FileContext, site: Site, callees: Values) -> str | None:
    """The engine that a call's SQL goes to, even through a wrapper, or None if nothing shows that a driver gets it."""
    drivers, sql_calls = context.rules.derived(SqlDrivers), context.rules.joined(SqlCalls).every_call
    if technology := drivers.technology(*_foreign_names(callees)):
        return (drivers.imported_by(context.file) or SQL) if technology == SQL else technology
    wrappers = [callee for callee in callees if type(callee) is Function]
    if not wrappers:
        return drivers.imported_by(context.file)
    inner = list(context.within(site, callees, sql_calls))
    if technology := drivers.technology(*(name for _, found in inner for name in _foreign_names(found))):
        return technology
    files = [each.file for each in wrappers if site.call.name in sql_calls] + [each.file for each, _ in inner]
    if drivers.technology(site.call.name):  # Such as `queryClickhouse`.
        files += (each.file for each in wrappers)
    return next(filter(None, (drivers.imported_by(context.evaluator.project.whole(file)) for file in files)), None)


def _foreign_names(values: Values) -> list[str]:
    return [value.name for value in values if type(value) is Foreign]
