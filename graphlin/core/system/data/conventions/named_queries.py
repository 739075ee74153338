"""Connects SQL that is kept in separate files, as with MyBatis or sqlc, to the code that runs it."""

from collections.abc import Iterator
from posixpath import commonpath, join, normpath

from msgspec.structs import replace

from graphlin.core.facts.expressions import Attribute
from graphlin.core.link.nodes import folders_of
from graphlin.core.link.values import Foreign, Instance, Site
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.clients import connection_of
from graphlin.core.system.data.findings import TableAccess, TableRef
from graphlin.core.system.data.queries import NAMED, NAMED_QUERIES, WHOLE
from graphlin.core.system.data.rules import ConventionKeys, DatabaseClient
from graphlin.core.system.data.table_resolver import TableResolver
from graphlin.core.system.definitions import short_name
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.packs.rules import ArgumentPlace, keyword, matches
from graphlin.core.system.technologies import SQL


def mapper_methods(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """The tables of a MyBatis interface's methods, from the XML mapper whose namespace is the interface's name."""
    for cls in tables.own_classes():
        for path in tables.project.lookup(f"queries:{cls.file.namespace}.{cls.definition.name}"):
            for method, origin in tables.methods(cls):
                yield from _accesses(tables.context, origin, path, short_name(method))


def query_methods(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find the tables used by calls to the methods that sqlc or aiosql generates from named SQL queries."""
    context = tables.context
    paths = context.evaluator.project.lookup(NAMED)
    for site, callees in context.every_call() if paths else ():
        if any(type(each) is Foreign and matches(each.name, rule.on) for each in callees):
            connection = connection_of(context, callees, DatabaseClient, SQL)
            # Several services may each have a query of one name, so the nearest is meant.
            ordered = sorted(paths, key=lambda path: -len(commonpath([path, context.file.path])))
            found = (list(_accesses(context, call_origin(context, site), path, site.call.name)) for path in ordered)
            yield from (replace(access, connection=connection) for access in next(filter(None, found), ()))


def tagged_queries(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find the tables used by prepared statements that are kept in fields tagged with a named query, as by goyesql."""
    context = tables.context
    for site in (match.site for match in tables.matches(rule)):
        field = site.call.callee.base if type(site.call.callee) is Attribute else None
        if type(field) is not Attribute:
            continue
        for cls in (each.cls for each in context.evaluator.evaluate(site.file, field.base) if type(each) is Instance):
            tags = (at for name, binding in tables.fields(cls) if name == field.name for at in binding.decorators)
            for name in (tables.text(Site(cls.file, cls.file.calls[at]), keyword("query")) for at in tags):
                for path in tables.project.lookup(NAMED) if name else ():
                    yield from _accesses(context, call_origin(context, site), path, name.replace("-", "_"))


def query_files(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find the tables used by sqlx macros that load their SQL from a file, such as `query_file!("a.sql")`."""
    context = tables.context
    for site in context.named(rule.calls):
        given = (tables.text(site, ArgumentPlace(position)) for position in (0, 1))
        for written in (each for each in given if each.endswith(".sql")):
            paths = (normpath(join(folder, written)) for folder in (*folders_of(context.file.path), ""))
            found = (list(_accesses(context, call_origin(context, site), path, WHOLE)) for path in paths)
            yield from next(filter(None, found), ())


def _accesses(context: FileContext, origin: Origin, path: str, name: str) -> Iterator[TableAccess]:
    """The reads and writes of the query of this name in a file, citing both the code and the query."""
    project = context.evaluator.project
    if (file := project.file(path)) and (query := (project.configuration(path, NAMED_QUERIES) or {}).get(name)):
        line, uses = query
        origin = replace(origin, evidence=(*origin.evidence, context.cite(file, line, line)))
        yield from (TableAccess(origin, relation, TableRef(table=table)) for relation, table in uses)
