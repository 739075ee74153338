"""Finds one file's database clients, models and migrations, and the tables that its calls read and write."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import takewhile

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute, Expression, Name, Record
from graphlin.core.facts.file import Call, FileFacts
from graphlin.core.limits import Limit
from graphlin.core.link.values import Class, Foreign, Function, Instance, Site, Values
from graphlin.core.system.data.calls import argument_texts, call_origin, find_calls, match_call
from graphlin.core.system.data.clients import connection_of, find_clients
from graphlin.core.system.data.columns import column_changes, model_columns, table_columns
from graphlin.core.system.data.conventions import CONVENTIONS, DatabaseConvention
from graphlin.core.system.data.findings import (
    Model,
    ModelParent,
    SchemaChange,
    TableAccess,
    TableInheritance,
    TableRef,
    named_model,
)
from graphlin.core.system.data.models import annotated_models, subclass_models
from graphlin.core.system.data.naming import in_schema
from graphlin.core.system.data.prisma import nested_uses
from graphlin.core.system.data.rules import (
    DatabaseClient,
    MigrationStep,
    ModelBase,
    NamedTable,
    RepositoryNames,
    TableOperation,
    TableValue,
    TableWrite,
)
from graphlin.core.system.data.sql import parse_table
from graphlin.core.system.data.statements import find_statements
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.file_context import FileContext, RuleMatch, call_before
from graphlin.core.system.packs.rules import FIRST, UNTYPED, ArgumentPlace, matches
from graphlin.core.system.strings import plain
from graphlin.core.system.technologies import SQL, Technologies
from graphlin.model.graph import Relation

_HELPER_CALLS = Limit(500, "calls followed into one generic helper")
_HELPER = r"^_?(save|create|update|delete|remove|insert|add|get|find|list)(_?(one|all|by_?id|multi))?(async)?$"
"""The usual names of the project's generic helpers, whichever library they call."""

Operation = RuleMatch[TableOperation]


def find_tables(context: FileContext) -> Iterator[object]:
    tables = TableResolver(context)
    yield from find_clients(context, DatabaseClient)
    yield from find_statements(context)
    yield from find_operations(tables)
    yield from _declarations(tables)
    found: list[object] = [*annotated_models(tables)]
    for base in context.rules.all(ModelBase):
        found += subclass_models(tables, base)
    # These come last, since GORM's models are the classes that the file's operations were given.
    for convention in context.rules.all(DatabaseConvention):
        found += CONVENTIONS[convention.name](tables, convention)
    yield from found
    joined = {
        each.parent for each in found if type(each) is ModelParent and each.inheritance is TableInheritance.JOINED
    }
    for key in dict.fromkeys(each.key for each in found if type(each) is Model):
        yield from model_columns(tables, key, joined) if key in tables.classes else ()


def _declarations(tables: TableResolver) -> Iterator[object]:
    """The tables that the file's calls declare, drop or rename."""
    context = tables.context
    for made in find_calls(context, TableValue):
        rule, site = made.rule, made.site
        if not isinstance(rule, NamedTable) or not rule.declares or len(site.call.arguments) < rule.declaring_arguments:
            continue
        if named := tables.named(rule, site):
            connection = connection_of(context, made.callees, DatabaseClient, rule.technology)
            model = named_model(call_origin(context, site), *named, connection)
            yield replace(model, needs_client=made.callee.name.startswith(UNTYPED) and rule.technology != SQL)
            yield from table_columns(tables, site, model.key, rule.columns)
    for step in find_calls(context, MigrationStep):
        yield from _schema_change(tables, step)


def _schema_change(tables: TableResolver, step: RuleMatch[MigrationStep]) -> Iterator[SchemaChange]:
    rule = step.rule
    places = (rule.old_name, rule.new_name, rule.schema, rule.new_schema)
    old, new, schema, new_schema = (tables.chained_text(step.site, step.callees, each) for each in places)
    before = in_schema(schema, parse_table(old))
    after = in_schema(new_schema or schema, parse_table(new or (old if new_schema else "")))
    if altered := in_schema(schema, parse_table(tables.chained_text(step.site, step.callees, rule.table))):
        before = after = altered
    if before or after:
        columns = column_changes(tables, step.site, rule.columns) if after else ()
        yield SchemaChange(call_origin(tables.context, step.site), before, after, naming=rule.naming, columns=columns)


def find_operations(tables: TableResolver) -> Iterator[TableAccess]:
    context = tables.context
    # Another library that the file imports may have types of the same names as those that a rule is about.
    own = [each for each in find_calls(context, TableOperation) if not context.imports_any(each.rule.unless_imports)]
    writes: defaultdict[Call, list[tuple[Operation, tuple[str, ...]]]] = defaultdict(list)
    for each in own:
        if isinstance(each.rule, TableWrite) and each.rule.built_by:
            writes[_chain_start(context.file, each.site.call, each.rule.built_by)].append((each, each.rule.built_by))
    for call in own:
        found = tables.of_call(call)
        is_collection = call.rule.technology != SQL and "ollection" in call.callee.name
        is_nameless = not found and (is_collection or not call.rule.table_from)
        if writes and not isinstance(call.rule, TableWrite):
            written = set(_written_by_statement(tables, call.site.call, writes))
            found = [each for each in found if (each.table or each.key, each.fields) not in written]
        yield from _accesses(tables, call, [TableRef()] if is_nameless else found)
    in_repositories, given_a_table = _repository_calls(tables), dict.fromkeys(_given_a_table(context))
    for site in dict.fromkeys((*context.helpers(_HELPER), *in_repositories, *given_a_table)):
        operations = list(_helper_operations(tables, site, context.callees(site)))
        operations += _passed_to_operations(context, site) if site in given_a_table else ()
        if not operations and site in in_repositories:
            yield from _by_method_name(tables, site, in_repositories[site])
        for call in operations:
            unbound = Site(call.site.file, call.site.call)
            callees = tuple(each for each in context.evaluator.calls.callees(unbound) if type(each) is Foreign)
            # The caller acts only where it is the one to say which model is meant.
            anyway = tables.of_call(RuleMatch(call.rule, unbound, callees))
            yield from _accesses(tables, call, [each for each in tables.of_call(call) if each not in anyway], site)


def _given_a_table(context: FileContext) -> list[Site]:
    """The file's calls to the project's functions that pass a table: as a library's option, or as `Tables.Orders`."""
    rules, calls = context.rules, context.file.calls
    options = rules.once(
        _given_a_table, lambda: {key for each in rules.all(TableOperation) for key in each.name.keywords}
    )

    def names_a_table(given: Expression | None) -> bool:
        if type(given) is Record:
            return not options.isdisjoint(given.keys)
        return type(given) is Attribute and type(given.base) is Name and given.base.name.startswith(("Table", "TABLE"))

    own = (index for indices in context.outline.functions.values() for index in indices)
    return context.sites(index for index in own if any(map(names_a_table, calls[index].arguments)))


def _passed_to_operations(context: FileContext, site: Site) -> Iterator[Operation]:
    """Follow a call's arguments, through callbacks and other functions, to the reads and writes that they reach."""
    operations = context.rules.table(TableOperation)
    reached = context.within(site, context.callees(site), operations.by_name)
    return filter(None, (match_call(operations, inner, callees) for inner, callees in reached))


def _repository_calls(tables: TableResolver) -> dict[Site, Class]:
    """The file's calls to methods of the project's generic repositories, each with its receiver's class."""
    context, names = tables.context, tables.context.rules.joined(RepositoryNames).classes
    calls, found = context.file.calls, dict[int, Class]()
    for index in (index for indices in context.outline.functions.values() for index in indices):
        callee = context.callees(Site(context.file, calls[index]))[0]
        if type(callee) is Function and type(receiver := callee.receiver) is Instance and _may_be_generic(callee):
            holders = (receiver.cls.definition, callee.file.definitions[callee.definition.parent])
            if any(matches(each.name, names) for each in holders):
                found[index] = receiver.cls
    return {site: cls for index, cls in found.items() for site in context.sites([index])}


def _by_method_name(tables: TableResolver, site: Site, cls: Class) -> Iterator[TableAccess]:
    """Tell what a call such as `orders.Insert(…)` does by its name, where `IRepository<Order>` has no code for it."""
    context, verbs = tables.context, tables.context.rules.joined(RepositoryNames)
    method = context.callees(site)[0]
    if type(method) is not Function or tables.project.body(method.file, method.definition):
        return
    # Only a method of the generic base itself is known to be about its type argument.
    holders = (each for each in tables.members.lineage(cls) if type(each) is Class and each.file is method.file)
    entities = next(
        (each.arguments[0] for each in holders if each.index == method.definition.parent and each.arguments), ()
    )
    for relation, patterns in ((Relation.READS, verbs.reads), (Relation.WRITES, verbs.writes)):
        for ref in tables.of(entities) if matches(site.call.name.lower(), patterns) else ():
            yield TableAccess(call_origin(context, site), relation, ref)


def _written_by_statement(
    tables: TableResolver, call: Call, writes: Mapping[Call, list[tuple[Operation, tuple[str, ...]]]]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The tables written by the statement that a call only helps to build, as `filter` does in `filter().delete()`.

    `writes` has the file's writes, each with its builders, under the first call of its statement.
    """
    file = tables.context.file
    for start in _chain(file, call):
        for write, builders in writes.get(start, ()):
            if matches(call.name, builders) and _chain_start(file, call, builders) is start:
                yield from ((each.table or each.key, each.fields) for each in tables.of_call(write))


def _chain(file: FileFacts, call: Call | None) -> Iterator[Call]:
    """A call, and those before it in one expression such as `a().b().c()`, the last first."""
    while call:
        yield call
        call = call_before(file, call)


def _chain_start(file: FileFacts, call: Call, builders: tuple[str, ...]) -> Call:
    """The first call in the unbroken run of builders, such as `filter`, that leads up to this call."""
    return [call, *takewhile(lambda each: matches(each.name, builders), _chain(file, call_before(file, call)))][-1]


def _helper_operations(tables: TableResolver, site: Site, callees: Values) -> Iterator[Operation]:
    """Find the table reads and writes inside a helper that serves many models, such as a base class's `save`."""
    calls, operations = tables.context.evaluator.calls, tables.context.rules.table(TableOperation)
    pending, seen = [(site, callees)], set[object]()
    for outer, functions in pending:
        for function in (each for each in functions if type(each) is Function and _may_be_generic(each)):
            if (key := (function.definition, outer.call)) in seen or not _HELPER_CALLS.allows(len(seen)):
                continue
            seen.add(key)
            for call in tables.project.body(function.file, function.definition):
                if call.name in operations.by_name or re.match(_HELPER, call.name, re.IGNORECASE):
                    inner = Site(function.file, call, calls.frame(function, outer))
                    found = calls.callees(inner)
                    if operation := match_call(operations, inner, found):
                        yield operation
                    else:
                        pending.append((inner, found))


def _may_be_generic(function: Function) -> bool:
    """Whether the table that a function uses may depend on its caller, by an argument, subclass or constructor."""
    receiver = function.receiver
    cls = receiver.cls if type(receiver) is Instance else receiver
    if type(cls) is not Class:
        return bool(function.definition.parameters)
    is_inherited = cls.file is not function.file or cls.index != function.definition.parent
    return is_inherited or bool(cls.arguments) or (type(receiver) is Instance and receiver.site is not None)


def _accesses(tables: TableResolver, call: Operation, found: list[TableRef], *callers: Site) -> Iterator[TableAccess]:
    context, rule = tables.context, call.rule
    is_guess = call.callee.name.startswith(UNTYPED) and not context.rules.derived(Technologies).serves(
        rule.technology, SQL
    )
    for ref in found:
        connection = connection_of(context, call.callees, DatabaseClient, rule.technology)
        origin = call_origin(context, *callers, call.site)
        access = TableAccess(origin, rule.relation, ref, connection, links_rows=rule.links_rows, needs_client=is_guess)
        if ref.fields or not rule.links_rows:
            yield access
        for related in _related(tables, call, rule.related, ref) if rule.related else ():
            yield replace(access, ref=related)
        if rule.prisma_options:
            for relation, fields, links_rows in nested_uses(context, context.argument(call.site, FIRST)):
                yield replace(access, relation=relation, ref=replace(ref, fields=fields), links_rows=links_rows)


def _related(tables: TableResolver, call: Operation, wanted: ArgumentPlace, ref: TableRef) -> Iterator[TableRef]:
    """Find the related tables that a query loads too, as with `select_related("author")` or `x => x.Author`."""
    context = tables.context
    naming = [*((site, FIRST) for site in tables.earlier_calls(call.callee, wanted.keywords)), (call.site, wanted)]
    later = range(0) if wanted.position is None else range(wanted.position + 1, len(call.site.call.arguments))
    naming += ((call.site, ArgumentPlace(position)) for position in later if call.rule.several_related)
    for string in (each for site, argument in naming for each in argument_texts(context, site, argument)):
        path = plain(string).replace("__", ".").split(".")
        yield from (replace(ref, fields=(*ref.fields, *path[: end + 1])) for end in range(len(path)))
    for value in context.argument(call.site, wanted) if ref.key in tables.classes else ():
        for returned in value.definition.returns if type(value) is Function else ():
            if type(returned) is Attribute:
                yield from tables.of(tables.members.of(Instance(tables.classes[ref.key]), returned.name))
