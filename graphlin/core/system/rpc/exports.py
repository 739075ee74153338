"""Follows procedures that are known by a variable's name: where a file exports one, and where it uses an import."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Attribute, Expression, Imported, Name, Record, Result
from graphlin.core.facts.file import Call, FileFacts
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import (
    Site,
)
from graphlin.core.system.call_values import first_assigned
from graphlin.core.system.file_context import FileContext


def import_uses(context: FileContext, wanted: set[int]) -> Iterator[tuple[Site, int, str]]:
    """Find the calls that call or pass what these imports bring in, each with the import and the name taken from it."""
    file = context.file
    for site in context.sites(range(len(file.calls))) if wanted else ():
        for part in _written_parts(site.call):
            name = part.base if type(part) is Attribute else part
            source = first_assigned(file, name) if type(name) is Name else None
            if type(source) is Imported and source.statement in wanted:
                taken = file.imports[source.statement].member or (part.name if type(part) is Attribute else "")
                yield site, source.statement, taken


def variable_of(file: FileFacts, call: Call) -> str:
    """The name of the field that holds a call's result, or of the variable if the file exports it or passes it on."""
    for record in (each.value for each in file.bindings if type(each.value) is Record):
        for key, value in zip(record.keys, record.values, strict=True):
            if key and type(value) is Result and file.calls[value.call] is call:
                return key
    values = enumerate(each.value for each in file.bindings)
    holders = {at for at, value in values if type(value) is Result and file.calls[value.call] is call}
    used = (part for each in file.calls for part in _written_parts(each) if type(part) is Name)
    exported = (name for name, bindings in file.exports.items() if not holders.isdisjoint(bindings))
    return next(exported, "") or next((each.name for each in used if not holders.isdisjoint(each.bindings)), "")


def _written_parts(call: Call) -> Iterator[Expression | None]:
    """A call's callee and arguments, and the fields of the records that are written among those."""
    yield call.callee
    for argument in arguments_of(call):
        yield from argument.values if type(argument) is Record else (argument,)
