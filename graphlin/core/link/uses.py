"""Finds the definitions that a file names without calling them, and the getters and setters that it runs."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import (
    MODULE,
    SETTER,
    Argument,
    Attribute,
    Defined,
    Expression,
    Imported,
    Name,
    Result,
    Role,
    Typed,
)
from graphlin.core.facts.file import Binding, CallKind, FileFacts, NameUse, Trait, UseKind, member_key
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.members import Lineage, Members
from graphlin.core.link.values import (
    Class,
    Foreign,
    Frame,
    Function,
    Literal,
    Module,
    NamedValue,
    Namespace,
    Value,
    Values,
    merge,
)
from graphlin.model.graph import Kind, Relation

Named = Class | Function | NamedValue
_GROUPS_OF_NAMES = (Module, Namespace, Literal)


class _NamedMembers(Members):
    """Looks up members for a `NameEvaluator`: a getter is itself, and any part of a constant is that constant."""

    def __init__(self, evaluator: Evaluator, full: Members) -> None:
        super().__init__(evaluator)
        self._full = full

    def of(self, value: Value, name: str) -> Values:
        return (value,) if type(value) is NamedValue else super().of(value, name)

    def lineage(self, cls: Class, depth: int = 0) -> Lineage:
        return self._full.lineage(cls, depth)

    def bind(self, member: Value, receiver: Value) -> Values:
        return (Function(member.file, member.index, receiver) if type(member) is Function else member,)


class NameEvaluator(Evaluator):
    """Finds what a name refers to, through imports and aliases. It stops at a constant, and follows no call.

    So each language's resolver serves for uses as it does for calls.
    """

    def __init__(self, full: Evaluator) -> None:
        super().__init__(full.project, full.languages, None, full.pack_knowledge)
        self._full = full
        self.members = _NamedMembers(self, full.members)

    def spend(self, steps: int) -> None:
        self._full.spend(steps)

    def evaluate(self, file: FileFacts, expression: Expression | None, frame: Frame | None = None) -> Values:
        if type(expression) is Result:  # An object literal's getter is recorded as an implicit call.
            call = file.calls[expression.call]
            expression = call.callee if call.kind == CallKind.IMPLICIT and type(call.callee) is Defined else None
        return () if type(expression) in (Argument, Typed) else super().evaluate(file, expression)

    def export(self, file: FileFacts, name: str) -> Values | None:
        constants = self.project.constants(file, name)
        return tuple(NamedValue(file, *each) for each in constants) if constants else super().export(file, name)

    def bindings(self, file: FileFacts, indices: tuple[int, ...], frame: Frame | None) -> Values:
        if len(indices) > 1 and any(file.bindings[at].constant for at in indices):  # Not what functions assign to it.
            indices = tuple(at for at in indices if file.bindings[at].constant or file.bindings[at].owner == MODULE)
        return super().bindings(file, indices, None)

    def binding(self, file: FileFacts, index: int, frame: Frame | None) -> Values:
        binding = file.bindings[index]
        values = self.memo.get(binding)
        if values is None:
            constant = binding.constant
            values = self.memo[binding] = (NamedValue(file, constant.kind, constant.name),) if constant else ()
            if constant is None or constant.may_be_alias:
                found = self.evaluate(file, binding.value)
                if constant is None or _is_alias(file, binding, found):
                    values = self.memo[binding] = found
        return values

    def used(self, file: FileFacts, use: NameUse) -> Iterator[tuple[Relation, Named, int]]:
        """What a use refers to at each step of `a.b.c`, with how many things that step may refer to."""
        steps = [use.expression]
        while type(steps[-1]) is Attribute:
            steps.append(steps[-1].base)
        values: Values = ()
        for step in reversed(steps):
            is_called = step is use.expression and use.kind == UseKind.CALLEE
            if type(step) is Name and step.role == Role.VALUE and not step.bindings:
                values = self._field_or_class(file, step)
            elif type(step) is not Attribute:
                values = self.evaluate(file, step) if _is_direct(file, step) else ()
            elif values and all(type(each) in _GROUPS_OF_NAMES for each in values):
                values = self.evaluate(file, step)
            elif is_called or (values and all(type(each) is Foreign and each.certain for each in values)):
                values = () if is_called else values
            else:
                values = self._member(file, step)
            named = [each for each in values if type(each) in (Class, Function, NamedValue)]
            for each in named:
                assert isinstance(each, Named)
                if type(each) is Function and each.definition.traits & (Trait.GETTER | Trait.SETTER):
                    is_run = type(step) is not Name or not step.bindings  # Unlike the `size` of `@size.setter`.
                    yield from [(Relation.CALLS, each, len(named))] * is_run
                elif type(each) is NamedValue or not is_called:
                    yield Relation.DEPENDS_ON, each, len(named)

    def _field_or_class(self, file: FileFacts, name: Name) -> Values:
        """The definitions that a bare name means, in a language where it may as well be a field of `this`."""
        if not name.name[:1].isupper() and not self.project.lookup(member_key(name.name)):
            return ()
        found = self.evaluate(file, name)
        return tuple(each for each in found if not isinstance(each, Named) or _short_name(each) == name.name)

    def _member(self, file: FileFacts, attribute: Attribute) -> Values:
        """The definitions that an attribute names. Its base is evaluated only if some definition has that name."""
        name = attribute.name.removeprefix(SETTER)
        if not self.project.lookup(member_key(name)):
            return ()
        values, rows = self._full.evaluate(file, attribute.base), self._full.rows
        objects = (each if type(each) is not Foreign else rows.instance(each) if rows else None for each in values)
        bases = tuple(filter(None, objects))
        if attribute.role:
            found = self.resolver(file.language).member_in_role(file, bases, attribute) if bases else ()
        else:
            found = merge([self.members.of(base, attribute.name) for base in bases])
        # What merely flows into a field was named elsewhere.
        named = {_identity(each): each for each in found if isinstance(each, Named) and _short_name(each) == name}
        return tuple(named.values())


def _is_direct(file: FileFacts, root: Expression) -> bool:
    """Whether the start of a chain names a definition itself, unlike a local variable that may hold one."""
    if type(root) is not Name:
        return type(root) in (Defined, Imported)
    bindings = [file.bindings[at] for at in root.bindings]
    return not bindings or any(
        each.constant or each.owner == MODULE or type(each.value) in (Defined, Imported) for each in bindings
    )


def _is_alias(file: FileFacts, binding: Binding, values: Values) -> bool:
    """Whether a top-level name is only another for a function, a class, a module or a library's import."""
    if type(binding.value) is Name and binding.value.name and values and all(type(it) is Foreign for it in values):
        return True
    return bool(values) and all(
        type(each) in (Class, Module, Namespace)
        or (type(each) is Function and not each.definition.traits & Trait.GETTER)
        or (type(each) is NamedValue and each.kind is Kind.FUNCTION)
        for each in values
    )


def _identity(named: Named) -> object:
    return named if isinstance(named, NamedValue) else (named.file, named.index)


def _short_name(named: Named) -> str:
    return (named.name if isinstance(named, NamedValue) else named.definition.name).rpartition(".")[2]
