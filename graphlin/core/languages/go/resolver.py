"""Resolves the members of Go's types, the calls made on them, and the interfaces that they satisfy."""

from collections.abc import Iterator
from posixpath import dirname

from msgspec.structs import replace

from graphlin.core.extract.structs import GIVEN
from graphlin.core.facts.expressions import MODULE
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.languages.go import names
from graphlin.core.languages.go.interfaces import Interfaces
from graphlin.core.languages.go.packages import GoPackageResolver
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.generics import instantiate
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Value, Values, merge

_FUNCTION_VALUE = f"{names.FUNCTION}()"
_LIKE_FIRST_ARGUMENT = frozenset(
    {"cmp.Or", "maps.Clone", "sync.OnceFunc", "sync.OnceValue", "sync.OnceValues"}
    | {f"slices.{name}" for name in ("Clone", "Collect", "Compact", "Concat", "Delete", "DeleteFunc", "Sorted")}
)


class GoResolver(GoPackageResolver):
    call_operator = names.UNDERLYING
    opaque_types = frozenset({"any", "comparable"})
    element_methods = frozenset({"Load", "Swap"})

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._opening: set[Instance] = set()

    def satisfied_interfaces(self, file: FileFacts) -> Iterator[tuple[Class, Class, int]]:
        return Interfaces(self, file).satisfied()

    def extra_members(self, cls: Class, name: str, receiver: Value) -> Values | None:
        if name.endswith(GIVEN):
            return self.given(cls, name[:-1], name[:-1], receiver)
        if name == names.UNDERLYING:
            return ()
        found = self._method(cls, name, receiver)
        if found is not None:
            return found
        if len(cls.definition.bases) > 1:
            return self._promoted(cls, name, receiver)
        # A type declared as another has its fields, but not its methods.
        underlying = self.evaluator.members.own(cls, names.UNDERLYING, Instance(cls)) or ()
        members = self.evaluator.members.of_all(tuple(each for each in underlying if type(each) is Instance), name)
        return tuple(each for each in members if type(each) is not Function) or None

    def callees(self, values: Values, site: Site) -> Values:
        """Mark which of a call's possible callees are certain, and which are doubtful."""
        # A library cannot return a type of the project's, so only a function value leaves room for doubt.
        values = tuple(
            replace(each, certain=not each.name.endswith(("()", "[]"))) if type(each) is Foreign else each
            for each in values
        )
        if len(values) > 1 and any(map(_is_abstract, values)):
            # Behind an interface, a value that was seen is only one of those that may be there.
            return tuple(
                replace(each, doubtful=True) if type(each) is Function and not _is_abstract(each) else each
                for each in values
            )
        return values

    def subscripted(self, base: Value, keys: tuple[Values, ...]) -> Values | None:
        if type(base) is Function:
            return (base,)
        if type(base) is Instance:
            if base in self._opening:  # `type A B; type B A` does not compile, but can be typed.
                return ()
            self._opening.add(base)
            inner = self.evaluator.members.of(base, names.UNDERLYING)
            found = merge([containers.subscript(self.evaluator, self, each, keys) for each in inner])
            self._opening.remove(base)
            return found
        if len(keys) != 1 or containers.constant(keys[0]) != names.KEY:
            return None
        is_keyed = type(base) is Foreign and base.arguments and not base.name.startswith(names.SLICE)
        return instantiate(self, base.arguments[0]) if is_keyed and type(base) is Foreign else ()

    def foreign_result(self, callee: Foreign, site: Site) -> Values | None:
        if callee.name == _FUNCTION_VALUE:
            return instantiate(self, callee.arguments[0]) if callee.arguments else ()
        if callee.name in _LIKE_FIRST_ARGUMENT:
            return self.evaluator.calls.argument(site, 0)
        if callee.name in ("maps.Values", "slices.Values"):
            held = self.evaluator.calls.argument(site, 0)
            return tuple(containers.as_sequence(each) for each in held if isinstance(each, Foreign | Literal))
        return None

    def _method(self, cls: Class, name: str, receiver: Value) -> Values | None:
        key = f"{cls.definition.name}.{name}"
        found = self.evaluator.export(cls.file, key) or self.declared(dirname(cls.file.path), key, cls.file)
        return found and merge([self.evaluator.members.bind(each, receiver) for each in found])

    def _promoted(self, cls: Class, name: str, receiver: Value) -> Values | None:
        """Find a member that a struct gets from the types that it embeds. The least deeply embedded wins."""
        members, pending, seen = self.evaluator.members, [cls], {(cls.file, cls.index)}
        for outer in pending:
            for base in members.bases(outer):
                if type(base) is not Class or (base.file, base.index) in seen:
                    continue
                seen.add((base.file, base.index))
                pending.append(base)
                found = members.own(base, name, receiver)
                if found is not None or (found := self._method(base, name, receiver)) is not None:
                    return found
        return None


def _is_abstract(callee: Value) -> bool:
    if type(callee) is Function:
        parent = callee.definition.parent
        return parent != MODULE and bool(callee.file.definitions[parent].traits & Trait.INTERFACE)
    return type(callee) is Foreign and callee.certain
