"""Finds the definitions that a file names without calling them, and the getters and setters that it runs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial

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
from graphlin.core.facts.file import GETTER, Binding, CallKind, FileFacts, NameUse, Trait, UseKind, member_key
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.injection import named_by_alias
from graphlin.core.link.members import Lineage, Members
from graphlin.core.link.nodes import code_id, constant_id
from graphlin.core.link.values import (
    MAX_CERTAIN_CALLEES,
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
from graphlin.model.ids import NodeId

Named = Class | Function | NamedValue
UseEdge = tuple[NodeId, Relation, NodeId, int, int, bool]
"""An edge's source, relation and target, with its line, its `UseKind` and whether it is in doubt."""
ModulesBehind = Callable[[str], Iterable[FileFacts]]
"""Takes the name of a library's object, and gives the modules of the project whose names are its attributes."""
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

    def __init__(self, full: Evaluator, modules_behind: ModulesBehind) -> None:
        super().__init__(full.project, full.languages, None, full.pack_knowledge)
        self._full, self._modules_behind = full, modules_behind
        self._listed_as = cache(lambda name, project=full.project: project.lookup(member_key(name)))
        self.members = _NamedMembers(self, full.members)
        self.unresolved: Counter[str] = Counter()
        """How often the name of a getter is read on an object of which nothing is known."""

    def spend(self, steps: int) -> None:
        self._full.spend(steps)

    def evaluate(self, file: FileFacts, expression: Expression | None, frame: Frame | None = None) -> Values:
        if type(expression) is Result:  # A getter outside a class's own methods is recorded as an implicit call.
            call = file.calls[expression.call]
            if call.kind == CallKind.IMPLICIT and type(call.callee) is Defined:
                return (Function(file, call.callee.definition, read_as=call.name),)
            return ()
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

    def edges(self, file: FileFacts, callees: Mapping[int, Values], aliases: set[int]) -> Iterator[UseEdge]:
        """The edges for a file's constants and uses. The bindings that prove to be no constants go into `aliases`."""
        constants: dict[int | None, NodeId] = {}
        for index, binding in enumerate(file.bindings):
            if (constant := binding.constant) is None:
                continue
            if (itself := NamedValue(file, constant.kind, constant.name)) not in self.binding(file, index, None):
                aliases.add(index)
                continue
            source = constants[index] = named_id(itself)
            for at in constant.functions:
                line = file.definitions[at].start_line
                yield source, Relation.DEPENDS_ON, code_id(file, at), line, UseKind.INLINE, False
            found = [(callees.get(at, ()), file.calls[at].start_line) for at in constant.calls]
            found += [(self.evaluate(file, binding.value), binding.line)] if constant.may_be_alias else []
            for values, line in found:
                for _, target, is_doubtful in _targets(values):
                    yield source, Relation.DEPENDS_ON, target, line, UseKind.VALUE, is_doubtful
        owners = cache(partial(code_id, file))
        for use in file.uses:
            for step, is_run, named, target, is_doubtful in self._used(file, use):
                injected = tuple(named_by_alias(self, named, set())) if use.kind == UseKind.TYPE else ()
                for owner, holder, start, end in use.places:
                    line = end if type(step) is Attribute else start
                    for each in injected if holder not in constants else ():
                        yield owners(owner), Relation.DEPENDS_ON, named_id(each), line, UseKind.VALUE, is_doubtful
                    if is_run:
                        yield owners(owner), Relation.CALLS, target, line, use.kind, is_doubtful
                    if holder in constants or not is_run:
                        source = constants.get(holder) or owners(owner)
                        yield source, Relation.DEPENDS_ON, target, line, use.kind, is_doubtful

    def _used(self, file: FileFacts, use: NameUse) -> Iterator[tuple[Expression, bool, Named, NodeId, bool]]:
        """Each step of `a.b.c` that names a definition, with whether it runs that, the definition, its id and doubt."""
        steps = [use.expression]
        while type(last := steps[-1]) is Attribute:
            steps.append(last.base)
        values: Values = ()
        for step in reversed(steps):
            is_called = step is use.expression and use.kind == UseKind.CALLEE
            first = values[0] if values else None
            if type(step) is Name and step.role in (Role.VALUE, Role.METHOD_REFERENCE) and not step.bindings:
                values = self._field_or_class(file, step)
            elif type(step) is not Attribute:
                values = self.evaluate(file, step) if _is_direct(file, step) else ()
            elif first and all(type(each) in _GROUPS_OF_NAMES for each in values):
                values = self.evaluate(file, step)
            elif type(first) is Foreign and first.certain and len(values) == 1:
                found = (self.members.of(Module(each), step.name) for each in self._modules_behind(first.name))
                values = next(filter(None, found), ()) or self.members.of(first, step.name)
            else:
                values = () if is_called else self._member(file, step, len(use.places))
            for named, target, is_doubtful in _targets(values) if values else ():
                if type(named) is Function and (
                    named.read_as or named.definition.traits & (Trait.GETTER | Trait.SETTER)
                ):
                    if type(step) is not Name or not step.bindings:  # Unlike the `size` of `@size.setter`.
                        yield step, use.kind != UseKind.TYPE, named, target, is_doubtful
                elif type(named) is NamedValue or not is_called:
                    yield step, False, named, target, is_doubtful

    def _field_or_class(self, file: FileFacts, name: Name) -> Values:
        """The definitions that a bare name means, in a language where it may as well be a field of `this`."""
        if not name.name[:1].isupper() and not self._listed_as(name.name):
            return ()
        found = self.evaluate(file, name)
        return tuple(each for each in found if not isinstance(each, Named) or _short_name(each) == name.name)

    def _member(self, file: FileFacts, attribute: Attribute, places: int) -> Values:
        """The definitions that an attribute names. Its base is evaluated only if some definition has that name."""
        name = attribute.name.removeprefix(SETTER)
        if not self._listed_as(name):
            return ()
        values, rows = self._full.evaluate(file, attribute.base), self._full.rows
        objects = (each if type(each) is not Foreign else rows.instance(each) if rows else None for each in values)
        bases = tuple(filter(None, objects))
        if (
            not bases
            and GETTER in self._listed_as(name)
            and not any(type(it) is Foreign and it.certain for it in values)
        ):
            self.unresolved[name] += places
        if attribute.role:
            found = self.resolver(file.language).member_in_role(file, bases, attribute) if bases else ()
        else:
            found = merge([self.members.of(base, attribute.name) for base in bases])
        # What merely flows into a field was named elsewhere.
        return tuple(each for each in found if isinstance(each, Named) and _short_name(each) == name)


def _is_direct(file: FileFacts, root: Expression) -> bool:
    """Whether the start of a chain names a definition itself, unlike a local variable that may hold one."""
    if type(root) is not Name:
        return type(root) in (Defined, Imported)
    return not root.bindings or any(file.bindings[at].is_a_name() for at in root.bindings)


def _is_alias(file: FileFacts, binding: Binding, values: Values) -> bool:
    """Whether a top-level name is only another for a function, a class, a module or a library's import."""
    if type(binding.value) is Name and binding.value.name and values and all(type(it) is Foreign for it in values):
        return True
    return bool(values) and all(
        type(each) in (Class, Module, Namespace)
        or (type(each) is Function and not (each.read_as or each.definition.traits & Trait.GETTER))
        or (type(each) is NamedValue and each.kind is Kind.FUNCTION)
        for each in values
    )


def _targets(values: Values) -> list[tuple[Named, NodeId, bool]]:
    """The definitions among some values, each with its id and with whether an edge to it is in doubt."""
    by_id = {named_id(each): each for each in values if isinstance(each, Named)}
    are_many = len(by_id) > MAX_CERTAIN_CALLEES
    return [(each, id, are_many or (type(each) is Function and each.doubtful)) for id, each in by_id.items()]


def named_id(named: Named) -> NodeId:
    if isinstance(named, NamedValue):
        return constant_id(named.file, named.kind, named.name)
    return code_id(named.file, named.index)


def _short_name(named: Named) -> str:
    if type(named) is Function and named.read_as:
        return named.read_as
    return (named.name if isinstance(named, NamedValue) else named.definition.name).rpartition(".")[2]
