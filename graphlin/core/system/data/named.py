"""Joins the statements that `queries` reads to the code that runs them."""

import re
from collections.abc import Iterator
from posixpath import commonpath, join, normpath

from attrs import evolve

from graphlin.core.link.nodes import code_id, folders_of
from graphlin.core.link.values import Foreign
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.clients import connection_of
from graphlin.core.system.data.findings import Access, Subject
from graphlin.core.system.data.queries import NAMED, WHOLE
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.file_context import FileContext, Origin
from graphlin.core.system.rules import Argument
from graphlin.core.system.technologies import SQL
from graphlin.model.graph import Relation

_RUNS_FILE = ("query_file!", "query_file_as!", "query_file_scalar!")
_RUNS_QUERIES = re.compile(r"aiosql|sqlc|Querier\(\)|Queries\(\)|\.New\(\)")


def mapper_methods(subjects: Subjects) -> Iterator[Access]:
    """A MyBatis mapper's namespace is the name of its interface."""
    context, file = subjects.context, subjects.context.file
    for cls in subjects.own_classes():
        for path in context.evaluator.project.lookup(f"queries:{file.namespace}.{cls.definition.name}"):
            for index, method in enumerate(file.definitions):
                if method.parent == cls.index:
                    origin = Origin(
                        file.path, code_id(file, index), (context.cite(file, method.start_line, method.end_line),)
                    )
                    yield from _accesses(context, origin, path, method.name.rpartition(".")[2])


def named_calls(subjects: Subjects) -> Iterator[Access]:
    """The generated or loaded object has a method for each query."""
    context = subjects.context
    paths = context.evaluator.project.lookup(NAMED)
    for site, callees in context.every_call() if paths else ():
        if any(type(each) is Foreign and _RUNS_QUERIES.search(each.name) for each in callees):
            connection = connection_of(context, callees, subjects.clients, SQL)
            # Several services may each have a query of one name, so the nearest is meant.
            ordered = sorted(paths, key=lambda path: -len(commonpath([path, context.file.path])))
            found = (list(_accesses(context, call_origin(context, site), path, site.call.name)) for path in ordered)
            yield from (evolve(access, connection=connection) for access in next(filter(None, found), ()))


def file_calls(subjects: Subjects) -> Iterator[Access]:
    """sqlx's macros take a path from the root of the crate."""
    context = subjects.context
    for site in context.named(_RUNS_FILE):
        for written in filter(None, (subjects.text(site, Argument(position)) for position in (0, 1))):
            paths = (normpath(join(folder, written)) for folder in (*folders_of(context.file.path), ""))
            found = (list(_accesses(context, call_origin(context, site), path, WHOLE)) for path in paths)
            yield from next(filter(None, found), ())


def _accesses(context: FileContext, origin: Origin, path: str, name: str) -> Iterator[Access]:
    file = context.evaluator.project.file(path)
    if file is not None and name in file.settings.get("queries", ()):
        line, uses = file.settings["queries"][name]
        origin = evolve(origin, evidence=(*origin.evidence, context.cite(file, line, line)))
        yield from (Access(origin, Relation(relation), Subject(table=table)) for relation, table in uses)
