"""Whether an edit changed the part of a file that another file's linking read. Moving code changes nothing."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.project import EXISTS, INDEX, WHOLE, Entry

_POSITIONS = frozenset({"line", "start_line", "end_line"})
_READ_SEPARATELY = frozenset({"members", "calls", "called_in", "passed_in"})


class Comparison:
    """Walks two versions of a file in step, following each index into its own table."""

    def __init__(self, old: FileFacts, new: FileFacts) -> None:
        self._old, self._new = old, new
        self._old_keys = {definition.key: definition for definition in old.definitions}
        self._new_keys = {definition.key: definition for definition in new.definitions}
        self._assumed: set[tuple[int, int]] = set()
        bindings, calls = self._through("bindings"), self._through("calls")
        self._indices: dict[str, Callable[[Any, Any], bool]] = {
            **dict.fromkeys(("bindings", "binding"), bindings),
            **dict.fromkeys(("call", "decorators", "passed_to"), calls),
            **dict.fromkeys(("owner", "parent", "definition"), self._same_definition),
            "statement": self._through("imports"),
        }
        self._outline_holds = self._same(_outline(old), _outline(new))

    def changed(self, entry: Entry) -> bool:
        if entry == WHOLE or not self._outline_holds:
            return True
        try:
            same = entry in (EXISTS, INDEX) or self._same_entry(entry)
        except RecursionError:
            same = False
        if not same:
            self._assumed.clear()
        return not same

    def _same_entry(self, entry: Entry) -> bool:
        old, new = self._old, self._new
        if entry[0] == "export":
            return self._indices["bindings"](old.exports.get(entry[1]), new.exports.get(entry[1]))
        if entry[0] == "store":
            return self._same(old.stores.get(entry[1]), new.stores.get(entry[1]))
        before, after = self._old_keys.get(entry[1]), self._new_keys.get(entry[1])
        if before is None or after is None:
            return before is after
        if entry[0] == "member":
            return self._indices["bindings"]((before.members or {}).get(entry[2]), (after.members or {}).get(entry[2]))
        if entry[0] == "flows":
            return self._indices["call"](
                [(parameter.called_in, parameter.passed_in) for parameter in before.parameters],
                [(parameter.called_in, parameter.passed_in) for parameter in after.parameters],
            )
        if entry[0] == "calls":
            return self._indices["call"](before.calls, after.calls)
        return self._same(before, after)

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
    """What any reader of a file may rely on."""
    wildcards = [statement for statement in file.imports if statement.wildcard]
    return file.language, file.skipped, file.unparsed, file.namespace, file.settings, wildcards
