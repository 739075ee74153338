"""Whether an edit changed the part of a file that another file's linking read. Moving code changes nothing."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.nodes import exported_constants
from graphlin.core.link.reads import (
    BodyOf,
    ConstantOf,
    ExportOf,
    FlowsOf,
    MemberOf,
    Presence,
    Read,
    SettingsOf,
    StoresTo,
    WholeFile,
)

_POSITIONS = frozenset({"line", "column", "start_line", "end_line"})
_READ_SEPARATELY = frozenset({"members", "calls", "functions", "called_in", "passed_in"})


class FactsComparison:
    """Compares a file's facts before and after an edit, to tell which other files must be linked again."""

    def __init__(self, old: FileFacts, new: FileFacts) -> None:
        self._old, self._new = old, new
        self._old_keys = {definition.key: definition for definition in old.definitions}
        self._new_keys = {definition.key: definition for definition in new.definitions}
        self._assumed: set[tuple[int, int]] = set()
        bindings, calls = self._through("bindings"), self._through("calls")
        self._indices: dict[str, Callable[[Any, Any], bool]] = {
            **dict.fromkeys(("bindings", "binding"), bindings),
            **dict.fromkeys(("call", "decorators", "passed_to"), calls),
            **dict.fromkeys(("owner", "bearer", "parent", "definition"), self._same_definition),
            "statement": self._through("imports"),
        }
        self._outline_holds = self._same(_outline(old), _outline(new))

    def changed(self, read: Read) -> bool:
        """Whether a file that made this read has to be linked again."""
        try:
            same = self._outline_holds and self._same_part(read)
        except RecursionError:
            same = False
        if not same:
            self._assumed.clear()
        return not same

    def exports_added_or_removed(self) -> set[str]:
        return self._old.exports.keys() ^ self._new.exports.keys()

    def _same_part(self, read: Read) -> bool:
        old, new, same_bindings = self._old, self._new, self._indices["bindings"]
        if isinstance(read, Presence | WholeFile):
            return isinstance(read, Presence)
        if isinstance(read, SettingsOf):
            return self._same(old.settings.get(read.reader), new.settings.get(read.reader))
        if isinstance(read, ExportOf):
            return same_bindings(old.exports.get(read.name), new.exports.get(read.name))
        if isinstance(read, ConstantOf):
            return exported_constants(old, read.name) == exported_constants(new, read.name)
        if isinstance(read, StoresTo):
            return self._same(old.stores.get(read.name), new.stores.get(read.name))
        before, after = self._old_keys.get(read.definition), self._new_keys.get(read.definition)
        if before is None or after is None:
            return before is after
        if not self._same(before, after):
            return False
        match read:
            case MemberOf(name=name):
                was, now = before.members or {}, after.members or {}
                if name is None:
                    return list(was) == list(now) and same_bindings(list(was.values()), list(now.values()))
                return same_bindings(was.get(name), now.get(name))
            case BodyOf():
                return self._indices["call"](before.calls, after.calls)
            case FlowsOf():
                return self._indices["call"](
                    [(parameter.called_in, parameter.passed_in) for parameter in before.parameters],
                    [(parameter.called_in, parameter.passed_in) for parameter in after.parameters],
                )

    def _through(self, table: str) -> Callable[[Any, Any], bool]:
        old, new = getattr(self._old, table), getattr(self._new, table)

        def same(before: Any, after: Any) -> bool:
            if before is None or after is None:
                return before is after
            if isinstance(before, int):
                return self._same(old[before], new[after])
            return len(before) == len(after) and all(map(same, before, after))

        return same

    def _same_definition(self, before: int, after: int) -> bool:
        if MODULE in (before, after):
            return before == after
        return self._same(self._old.definitions[before], self._new.definitions[after])

    def _same(self, before: Any, after: Any) -> bool:
        if type(before) is not type(after):
            return False
        if isinstance(before, tuple | list):
            return len(before) == len(after) and all(map(self._same, before, after))
        if isinstance(before, dict):
            return list(before) == list(after) and all(map(self._same, before.values(), after.values()))
        if not isinstance(before, Struct):
            return bool(before == after)
        pair = (id(before), id(after))
        if pair in self._assumed:
            return True
        self._assumed.add(pair)
        return all(
            self._indices.get(field, self._same)(getattr(before, field), getattr(after, field))
            for field in before.__struct_fields__
            if field not in _POSITIONS and field not in _READ_SEPARATELY
        )


def _outline(file: FileFacts) -> tuple[object, ...]:
    """A file's general facts, such as its language and namespace. A change to them relinks all that read the file."""
    wildcards = [statement for statement in file.imports if statement.wildcard]
    return file.language, file.skipped, file.unparsed, file.kind, file.namespace, file.directives, wildcards
