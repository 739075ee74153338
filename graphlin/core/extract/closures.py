"""Finds the closures that may run before a variable that they use gets its last value."""

from bisect import bisect_left
from collections.abc import Sequence

from graphlin.core.extract.scopes import Variable
from graphlin.core.facts.expressions import MODULE, Attribute, Defined, Either, Imported, Name, Result
from graphlin.core.facts.file import Binding, Call, Definition


def add_earlier_values(
    uses: Sequence[tuple[Name, Variable]],
    definitions: Sequence[Definition],
    bindings: list[Binding],
    calls: Sequence[Call],
) -> None:
    """Let each use also see a value that was replaced, if a call was made between the closure and the replacement."""
    call_lines: dict[int, list[int]] = {}
    for call in sorted(calls, key=lambda each: each.start_line) if uses else ():
        call_lines.setdefault(call.owner, []).append(call.start_line)

    def may_see(use: Name, old: Binding, new: Binding) -> bool:
        lines = call_lines.get(old.owner, [])
        first = bisect_left(lines, max(old.line + (type(old.value) is Result), definitions[use.owner].start_line))
        is_between = first < len(lines) and lines[first] <= new.line - (type(new.value) is Result)
        return is_between and isinstance(old.value, Name | Defined | Attribute | Imported | Result)

    for use, variable in (each for each in uses if each[0].owner != MODULE):
        replaced = ((old, new) for old, new in variable.replaced if old not in use.bindings)
        if earlier := tuple(old for old, new in replaced if may_see(use, bindings[old], bindings[new])):
            first = bindings[earlier[0]]
            options = (Name("", first.owner, use.bindings), Name("", first.owner, earlier))
            bindings.append(Binding(Either(options, is_timed=True), None, use.owner, first.line))
            use.bindings = (len(bindings) - 1,)
