"""SQL text in code of any language: passed to a driver, assigned to a command, or written in an annotation."""

from collections.abc import Iterator

from graphlin.core.extract.expressions import Expression, Name, Template, Text
from graphlin.core.extract.facts import FileFacts
from graphlin.core.extract.origin import is_inline_test
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Function, Site, Values
from graphlin.core.system.data.calls import Library, acting, actor
from graphlin.core.system.data.clients import Client, Connection, connection_of
from graphlin.core.system.data.drivers import driver_technology, imported_technology
from graphlin.core.system.data.findings import Access, Change, Subject
from graphlin.core.system.data.sql import STATEMENT, is_dynamic, schema_steps, table_uses
from graphlin.core.system.phrases import Phrases, plain
from graphlin.core.system.rules import Argument
from graphlin.core.system.scene import Scene, Spot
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


def find_statements(scene: Scene, clients: Library[Client]) -> Iterator[Access | Change]:
    dynamic: set[int] = set()
    wrapped = [site for site in scene.helpers(_WRAPPER) if site.call.name not in _RUNNERS and _is_given_statement(site)]
    foreign = scene.outline.foreign
    on_drivers = {
        scene.file.calls[index]
        for name in foreign.keys() & _COMMON
        for index, whole in foreign[name]
        if driver_technology(whole)
    }
    for site in (*scene.named(_RUNNERS), *wrapped):
        call = site.call
        # Following every argument of every `get` would be slow.
        if call.name in _COMMON and call not in on_drivers and not _is_given_statement(site):
            continue
        texts = statement_texts(scene, site)
        callees = scene.callees(site) if texts else ()
        technology = _technology(scene, site, callees) if texts else None
        if technology or (texts and call.name in _RUNNERS):
            connection = connection_of(scene, callees, clients, technology or SQL)
            yield from _findings(acting(scene, site), texts, connection, technology is None)
            dynamic.update((call.owner,) if technology and any(map(is_dynamic, texts)) else ())
    yield from _completed(scene, clients, dynamic)
    yield from _commands(scene, clients)


def _completed(scene: Scene, clients: Library[Client], dynamic: set[int]) -> Iterator[Access | Change]:
    """A function that puts a parameter where the table goes acts for the callers, in its file, that name one."""
    for site, callees in scene.every_call() if dynamic else ():
        is_own = any(type(each) is Function and each.file is scene.file and each.index in dynamic for each in callees)
        if is_own and any(scene.phrases(site, Argument(position)) for position in range(_PLACES)):
            for inner, found in scene.within(site, callees, _RUNNERS):
                texts = [text for text in statement_texts(scene, inner) if not is_dynamic(text)]
                if texts and (technology := _technology(scene, inner, found)):
                    connection = connection_of(scene, found, clients, technology)
                    yield from _findings(acting(scene, site, inner), texts, connection, False)


def _commands(scene: Scene, clients: Library[Client]) -> Iterator[Access | Change]:
    file, evaluator = scene.file, scene.evaluator
    for store in file.stores.get(_COMMAND_TEXT, ()):
        binding, commands = file.bindings[store.binding], evaluator.evaluate(file, store.base)
        if not is_inline_test(file, binding.owner):
            technology = _foreign_technology(commands) or imported_technology(file)
            owner = code_id(file, actor(file, binding.owner))
            yield from _findings(
                Spot(file.path, owner, (scene.cite(file, binding.line, binding.line),)),
                _statements(scene.texts.of(evaluator.binding(file, store.binding, None))),
                connection_of(scene, commands, clients, technology or SQL),
                technology is None,
            )


def _findings(spot: Spot, texts: list[str], connection: Connection, doubtful: bool) -> Iterator[Access | Change]:
    for text in texts:
        for before, after, _ in () if doubtful else schema_steps(text):
            yield Change(spot, before, after, connection)
        if is_dynamic(text) and not doubtful:
            is_read = text.lstrip(" (").lower().startswith("select")
            yield Access(spot, Relation.READS if is_read else Relation.WRITES, Subject(), connection, doubtful=True)
        for relation, table in table_uses(text):
            # JPQL names entities where SQL names tables.
            key = f"jpa:{table}" if spot.path.endswith(".java") else ""
            yield Access(spot, relation, Subject(key, table), connection, doubtful)


def _is_given_statement(site: Site) -> bool:
    return any(_is_statement(site.file, argument) for argument in site.call.arguments[:_PLACES])


def _is_statement(file: FileFacts, expression: Expression | None) -> bool:
    if type(expression) is Name and expression.bindings:
        expression = file.bindings[expression.bindings[0]].value
    if type(expression) is Text:
        return STATEMENT.match(expression.value or "") is not None
    return type(expression) is Template and STATEMENT.match(expression.pieces[0]) is not None


def statement_texts(scene: Scene, site: Site) -> list[str]:
    call = site.call
    for position in range(min(len(call.arguments), _PLACES) or bool(call.keywords)):
        if texts := _statements(scene.phrases(site, Argument(position, "" if position else _KEYWORDS))):
            return texts
    return []


def _statements(phrases: Phrases) -> list[str]:
    return [text for text in map(plain, phrases) if STATEMENT.match(text)]


def _technology(scene: Scene, site: Site, callees: Values) -> str | None:
    """None where nothing shows that a driver gets the text."""
    if technology := _foreign_technology(callees):
        return (imported_technology(scene.file) or SQL) if technology == SQL else technology
    wrappers = [callee for callee in callees if type(callee) is Function]
    if not wrappers:
        return imported_technology(scene.file)
    inner = list(scene.within(site, callees, _RUNNERS))
    if technology := _foreign_technology(tuple(callee for _, found in inner for callee in found)):
        return technology
    files = [each.file for each in wrappers if site.call.name in _RUNNERS] + [each.file for each, _ in inner]
    for file in files:
        scene.evaluator.project.read_whole(file)
    return next(filter(None, map(imported_technology, files)), None)


def _foreign_technology(values: Values) -> str | None:
    found = [driver_technology(value.name) for value in values if type(value) is Foreign]
    return next((each for each in found if each not in (None, SQL)), SQL if SQL in found else None)
