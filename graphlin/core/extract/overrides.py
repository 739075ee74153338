"""Lists the fields that a file's subclasses assign to, since a base class's own value for one may then not stay."""

from collections.abc import Sequence

from graphlin.core.facts.expressions import Attribute, Index, Name, Result
from graphlin.core.facts.file import Binding, Call, Definition, override_key


def override_keys(definitions: Sequence[Definition], bindings: Sequence[Binding], calls: Sequence[Call]) -> list[str]:
    """The keys of the index under which a file with these definitions is listed."""

    def may_be_code(cls: int, binding: Binding) -> bool:
        value = binding.value
        if type(value) is Result:  # A class's body holds many a `models.CharField()`.
            return binding.owner != cls or type(calls[value.call].callee) is Name
        return isinstance(value, Name | Attribute)

    keys: dict[str, None] = {}
    for index, definition in enumerate(definitions):
        for base in (each.base if type(each) is Index else each for each in definition.bases):
            if isinstance(base, Name | Attribute):
                for name, own in (definition.members or {}).items():
                    if any(may_be_code(index, bindings[at]) for at in own):
                        keys[override_key(base.name, name)] = None
    return list(keys)
