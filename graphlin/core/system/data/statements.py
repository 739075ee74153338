"""SQL text in code of any language: passed to a driver, assigned to a command, or written in an annotation."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Expression, Name, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, Values
from graphlin.core.system.data.calls import CallMatcher, call_origin, named_owner
from graphlin.core.system.data.clients import ClientRule, Connection, connection_of
from graphlin.core.system.data.drivers import driver_technology, imported_technology
from graphlin.core.system.data.findings import Access, Change, Subject
from graphlin.core.system.data.sql import STATEMENT, is_dynamic, schema_steps, table_uses
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.rules import Argument
from graphlin.core.system.strings import PartialStrings, plain
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_DAPPER = "Query QueryFirst QueryFirstOrDefault QuerySingle QuerySingleOrDefault QueryMultiple Execute ExecuteScalar"
_GO = "Query QueryRow Queryx QueryRowx Exec MustExec NamedExec NamedQuery Prepare Preparex PrepareNamed Get Select"
_RUNNERS = frozenset(
    f"""execute executemany executescript exec_driver_sql execute_sql execute_values execute_batch text raw RunSQL
    fetch fetchrow fetchval fetch_one fetch_all fetch_val read_sql read_sql_query
    query exec prepare run all get each one none any many oneOrNone manyOrNone result unsafe sql SQL
    $queryRaw $executeRaw $queryRawUnsafe $executeRawUnsafe
    {_GO} {_GO.replace(" ", "Context ")}Context Raw Queue
    prepareStatement executeQuery executeUpdate addBatch update batchUpdate queryForObject queryForList queryForMap
    queryForRowSet queryForStream createQuery createNativeQuery createUpdate NativeQuery Insert Update Delete
    SqlQuery SqlUpdate {_DAPPER} {_DAPPER.replace(" ", "Async ")}Async ExecuteReader ExecuteReaderAsync
    CreateCommand NpgsqlCommand SqlCommand MySqlCommand SqliteCommand SQLiteCommand OracleCommand SqlDataAdapter
    FromSql FromSqlRaw FromSqlInterpolated SqlQueryRaw ExecuteSql ExecuteSqlAsync ExecuteSqlRaw ExecuteSqlRawAsync
    ExecuteSqlInterpolated ExecuteSqlInterpolatedAsync Sql
    query_as query_scalar query! query_as! query_scalar! query_one query_opt query_row batch_execute sql_query
    prepare_cached""".split()
)
_COMMON = frozenset({"get", "Get", "update", "Update", "all", "any", "run", "text", "each", "Insert", "Delete"})
_WRAPPER = r"query|sql|exec|fetch|select|insert|update|delete|run|row|scalar|read|one$|all$|db"
_KEYWORDS = "sql text query value statement CommandText"
_COMMAND_TEXT = "CommandText"
_PLACES = 3


def find_statements(context: FileContext, clients: CallMatcher[ClientRule]) -> Iterator[Access | Change]:
    dynamic: set[int] = set()
    wrapped = [
        site for site in context.helpers(_WRAPPER) if site.call.name not in _RUNNERS and _is_given_statement(site)
    ]
    foreign = context.outline.foreign
    on_drivers = {
        context.file.calls[index]
        for name in foreign.keys() & _COMMON
        for index, whole in foreign[name]
        if driver_technology(whole)
    }
    for site in (*context.named(_RUNNERS), *wrapped):
        call = site.call
        # Following every argument of every `get` would be slow.
        if call.name in _COMMON and call not in on_drivers and not _is_given_statement(site):
            continue
        texts = statement_texts(context, site)
        callees = context.callees(site) if texts else ()
        technology = _technology(context, site, callees) if texts else None
        if technology or (texts and call.name in _RUNNERS):
            connection = connection_of(context, callees, clients, technology or SQL)
            yield from _findings(call_origin(context, site), texts, connection, technology is None)
            dynamic.update((call.owner,) if technology and any(map(is_dynamic, texts)) else ())
    yield from _completed(context, clients, dynamic)
    yield from _commands(context, clients)


def _completed(context: FileContext, clients: CallMatcher[ClientRule], dynamic: set[int]) -> Iterator[Access | Change]:
    """A function that puts a parameter where the table goes acts for the callers, in its file, that name one."""
    for site, callees in context.every_call() if dynamic else ():
        is_own = any(type(each) is Function and each.file is context.file and each.index in dynamic for each in callees)
        if is_own and any(context.phrases(site, Argument(position)) for position in range(_PLACES)):
            for inner, found in context.within(site, callees, _RUNNERS):
                texts = [text for text in statement_texts(context, inner) if not is_dynamic(text)]
                if texts and (technology := _technology(context, inner, found)):
                    connection = connection_of(context, found, clients, technology)
                    yield from _findings(call_origin(context, site, inner), texts, connection, False)


def _commands(context: FileContext, clients: CallMatcher[ClientRule]) -> Iterator[Access | Change]:
    file, evaluator = context.file, context.evaluator
    for store in file.stores.get(_COMMAND_TEXT, ()):
        binding, commands = file.bindings[store.binding], evaluator.evaluate(file, store.base)
        if not is_inline_test(file, binding.owner):
            technology = _foreign_technology(commands) or imported_technology(file)
            owner = code_id(file, named_owner(file, binding.owner))
            yield from _findings(
                Origin(file.path, owner, (context.cite(file, binding.line, binding.line),)),
                _statements(context.texts.of(evaluator.binding(file, store.binding, None))),
                connection_of(context, commands, clients, technology or SQL),
                technology is None,
            )


def _findings(origin: Origin, texts: list[str], connection: Connection, doubtful: bool) -> Iterator[Access | Change]:
    for text in texts:
        for before, after, _ in () if doubtful else schema_steps(text):
            yield Change(origin, before, after, connection)
        if is_dynamic(text) and not doubtful:
            is_read = text.lstrip(" (").lower().startswith("select")
            yield Access(origin, Relation.READS if is_read else Relation.WRITES, Subject(), connection, doubtful=True)
        for relation, table in table_uses(text):
            # JPQL names entities where SQL names tables.
            key = f"jpa:{table}" if origin.path.endswith(".java") else ""
            yield Access(origin, relation, Subject(key, table), connection, doubtful)


def _is_given_statement(site: Site) -> bool:
    return any(_is_statement(site.file, argument) for argument in site.call.arguments[:_PLACES])


def _is_statement(file: FileFacts, expression: Expression | None) -> bool:
    if type(expression) is Name and expression.bindings:
        expression = file.bindings[expression.bindings[0]].value
    if type(expression) is Text:
        return STATEMENT.match(expression.value or "") is not None
    return type(expression) is Template and STATEMENT.match(expression.pieces[0]) is not None


def statement_texts(context: FileContext, site: Site) -> list[str]:
    call = site.call
    for position in range(min(len(call.arguments), _PLACES) or bool(call.keywords)):
        if texts := _statements(context.phrases(site, Argument(position, "" if position else _KEYWORDS))):
            return texts
    return []


def _statements(phrases: PartialStrings) -> list[str]:
    return [text for text in map(plain, phrases) if STATEMENT.match(text)]


def _technology(context: FileContext, site: Site, callees: Values) -> str | None:
    """None where nothing shows that a driver gets the text."""
    if technology := _foreign_technology(callees):
        return (imported_technology(context.file) or SQL) if technology == SQL else technology
    wrappers = [callee for callee in callees if type(callee) is Function]
    if not wrappers:
        return imported_technology(context.file)
    inner = list(context.within(site, callees, _RUNNERS))
    if technology := _foreign_technology(tuple(callee for _, found in inner for callee in found)):
        return technology
    files = [each.file for each in wrappers if site.call.name in _RUNNERS] + [each.file for each, _ in inner]
    for file in files:
        context.evaluator.project.whole(file)
    return next(filter(None, map(imported_technology, files)), None)


def _foreign_technology(values: Values) -> str | None:
    found = [driver_technology(value.name) for value in values if type(value) is Foreign]
    return next((each for each in found if each not in (None, SQL)), SQL if SQL in found else None)
