"""Drops a parameter's default value where every caller passes its own, so that it makes no false call edge."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from graphlin.core.facts.expressions import Defined, Expression, Name, Record, Spread
from graphlin.core.facts.file import Binding, Call


@frozen
class Default:
    """The default value of a parameter, or of one property of it."""

    function: int
    position: int
    key: str | None
    """The property that it stands in for, where the parameter is taken apart."""
    binding: int


def drop_unused(
    defaults: Sequence[Default], bindings: Sequence[Binding], calls: Sequence[Call], uses: Mapping[str, int]
) -> None:
    """Erase the defaults that no call uses, in functions whose name is only ever called, and only in this file."""
    wanted = {default.function for default in defaults}
    direct: dict[int, list[Call]] = {}
    for call in calls if wanted else ():
        if type(call.callee) is Name and len(call.callee.bindings) == 1:
            value = bindings[call.callee.bindings[0]].value
            if type(value) is Defined and value.definition in wanted:
                direct.setdefault(value.definition, []).append(call)
    for default in defaults:
        made = direct.get(default.function, [])
        if made and len(made) == uses[made[0].name] and all(_gives(call.arguments, default) for call in made):
            bindings[default.binding].value = None


def _gives(arguments: Sequence[Expression | None], default: Default) -> bool:
    if default.position >= len(arguments) or any(type(each) is Spread for each in arguments):
        return False
    given = arguments[default.position]
    if default.key is not None:
        given = dict(zip(given.keys, given.values, strict=True)).get(default.key) if type(given) is Record else None
    return given is not None
