"""The base for languages that build values from struct literals and declare methods apart from their types."""

from collections.abc import Sequence

from tree_sitter import Node

from graphlin.core.extract.walker import Walker, line_of
from graphlin.core.facts.expressions import Attribute, Defined, Expression, Index, Name, This
from graphlin.core.facts.file import Binding, CallKind

GIVEN = "="
"""Marks a field's values: `name=` is what one instance was given, and `=name` all that the type's file gives it."""
ASSIGNED = GIVEN * 2
"""The prefix for those of a field's values that come from assignments, and not from literals."""
IMPLEMENTS = "<implements>"
"""The prefix of an export which says that a type (its value) implements an interface (its declared type)."""
DETACHED = "<detached>"
"""The export that lists each method (its value) whose type (its declared type) is written in another file.

For a library's type, the trait that the method implements takes its place.
"""


class StructWalker(Walker):
    """A walker for a language such as Go or Rust, with helpers for struct fields and detached methods."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.detached: dict[str, tuple[int, ...]] = {}
        """Exports that no variable stands for, such as methods."""
        self.types: dict[int, int] = {}
        """The definition of each type, by the byte at which it starts."""

    def exports(self) -> dict[str, tuple[int, ...]]:
        return super().exports() | self.detached

    def export(self, name: str, binding: int) -> None:
        self.detached[name] = (*self.detached.get(name, ()), binding)

    def add_field(
        self, cls: int, name: str, declared: Expression | None, at: Node, decorators: tuple[int, ...] = ()
    ) -> None:
        self.bindings.append(Binding(Attribute(This(cls), name + GIVEN), declared, cls, line_of(at), decorators))
        self.add_member(cls, name, len(self.bindings) - 1)

    def give_field(self, cls: int | None, name: str, value: Expression | None, at: Node) -> None:
        """Note a value stored in a struct's field, for use when the literal that built an instance is not known."""
        if cls is not None and value is not None:
            self.add_member(cls, GIVEN + name, self.binding(value, at))

    def assign_field(self, cls: int | None, name: str, value: Expression, at: Node) -> None:
        """Note a value that replaces the one that a struct's literal gave a field."""
        self.give_field(cls, name, value, at)
        if cls is not None:
            self.add_member(cls, ASSIGNED + name, len(self.bindings) - 1)

    def construct(
        self,
        node: Node,
        kind: Expression | None,
        arguments: Sequence[Expression | None],
        fields: dict[str, Expression | None],
    ) -> Expression:
        kind, type_arguments = (kind.base, kind.keys) if type(kind) is Index else (kind, ())
        return self.call(node, kind, arguments, fields, kind=CallKind.NEW, type_arguments=type_arguments)

    def defined_as(self, bindings: Sequence[int]) -> int | None:
        """The class or function that a variable holds, if it is assigned just once."""
        value = self.bindings[bindings[0]].value if len(bindings) == 1 else None
        return value.definition if type(value) is Defined else None

    def builtin(self, name: str, *arguments: Expression | None) -> Expression:
        """The expression for a generic type that the language writes with punctuation, such as `[]T`."""
        return Index(Name(name, self.owner), arguments)

    def operands(self, node: Node) -> tuple[list[Node | None], bool]:
        """Flatten a chain of binary operators, which may be too deep to recurse into, and say whether it is a sum."""
        operands, is_sum = [], True
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            is_sum = is_sum and self.field_text(left, "operator") == "+"
            operands.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        return [left, *reversed(operands)], is_sum
