"""Applies an ecosystem's rules to one file."""

from collections.abc import Iterator

from graphlin.core.link.values import Class
from graphlin.core.system.data.calls import call_origin, decorated_definition
from graphlin.core.system.data.clients import Connection, connection_of, find_clients
from graphlin.core.system.data.findings import Change, Model, Naming
from graphlin.core.system.data.libraries import dotnet, go, java, node, python, rust
from graphlin.core.system.data.operations import find_operations
from graphlin.core.system.data.rules import Ecosystem, Named
from graphlin.core.system.data.statements import find_statements
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.data.tables import draw_tables
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.recogniser import Recogniser

_ECOSYSTEMS = {
    "python": python.ECOSYSTEM,
    "typescript": node.ECOSYSTEM,
    "javascript": node.ECOSYSTEM,
    "vue": node.ECOSYSTEM,
    "svelte": node.ECOSYSTEM,
    "go": go.ECOSYSTEM,
    "java": java.ECOSYSTEM,
    "csharp": dotnet.ECOSYSTEM,
    "rust": rust.ECOSYSTEM,
}


def _find(context: FileContext) -> Iterator[object]:
    ecosystem = _ECOSYSTEMS.get(context.file.language or "")
    if ecosystem is not None:
        subjects = Subjects(context, ecosystem)
        yield from find_clients(context, ecosystem.clients)
        yield from find_statements(context, ecosystem.clients)
        yield from find_operations(subjects, ecosystem)
        yield from _declarations(subjects, ecosystem)
        for convention in ecosystem.conventions:
            yield from convention(subjects)


def _declarations(subjects: Subjects, ecosystem: Ecosystem) -> Iterator[Model | Change]:
    context = subjects.context
    for made in ecosystem.handles.calls(context):
        rule, site = made.rule, made.site
        if not isinstance(rule, Named) or rule.declares_with is None or len(site.call.arguments) < rule.declares_with:
            continue
        if subject := subjects.named(rule, site):
            connection = connection_of(context, made.callees, ecosystem.clients, rule.technology)
            yield Model(call_origin(context, site), subject.key, subject.table, connection=connection)
    for mark in ecosystem.marks.calls(context):
        origin = call_origin(context, mark.site)
        if origin.owner.startswith("class:"):
            cls, written = (
                Class(context.file, decorated_definition(mark.site)),
                subjects.text(mark.site, mark.rule.name),
            )
            table = written or mark.rule.convention(cls.definition.name.rpartition(".")[2])
            naming = Naming.DECLARED if written else Naming.CONVENTION
            yield Model(origin, origin.owner, table, naming, Connection(mark.rule.technology))
    for step in ecosystem.migrations.calls(context):
        before, after = (subjects.text(step.site, each) for each in (step.rule.before, step.rule.after))
        if before or after:
            yield Change(call_origin(context, step.site), before.rpartition(".")[2], after.rpartition(".")[2])


TABLES = Recogniser(_find, draw_tables)
