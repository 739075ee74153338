"""Records classes, methods, fields and variables as facts, in the way that Java and C# share."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from posixpath import dirname
from typing import ClassVar

from tree_sitter import Node

from graphlin.core.extract.walker import MAX_NAME, Walker, parts
from graphlin.core.facts.expressions import (
    MODULE,
    Attribute,
    Defined,
    Either,
    Expression,
    Index,
    Items,
    Name,
    Number,
    Role,
    Super,
    Template,
    Text,
    This,
    TypeArgument,
    either,
)
from graphlin.core.facts.file import CallKind, Parameter, Trait
from graphlin.core.languages.nominal import conventions
from graphlin.core.languages.nominal.conventions import namespace_key, prefixes, type_key, value_of_type, without_arity
from graphlin.core.languages.nominal.functional import lambda_input
from graphlin.core.languages.nominal.standard import PRIMITIVES

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})

Parameters = list[tuple[Parameter, Node]]
Declarator = tuple[str, Expression | None, Node, Expression | None]
"""The name, value, place and type of a variable or field."""
Arguments = Sequence[Expression | None]
Keywords = dict[str, Expression | None]


class NominalWalker(Walker):
    """The base of the Java and C# walkers."""

    language: ClassVar[str]

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.enclosing = MODULE
        """The definition of the innermost class around the node being visited."""
        self.current_namespace = ""
        self.qualified: dict[int, str] = {}
        self.local_types: ChainMap[str, Expression] = ChainMap()
        """The type parameters, and the classes declared in a method, that are in scope."""
        self.exported: dict[str, tuple[int, ...]] = {}
        self._uses: dict[tuple[int, str], int] = {}
        self._field_assignments: list[tuple[int, str, int]] = []

    def exports(self) -> dict[str, tuple[int, ...]]:
        self._settle_fields()
        return {**self.exported, conventions.USES: tuple(self._uses.values())}

    def dotted(self, node: Node | None) -> str:
        return "".join(self.text(node).split())[:MAX_NAME]

    # Names

    def type_name(self, name: str, at: Node, role: int = Role.TYPE) -> Expression:
        named = self.local_types.get(name) or self.mention(Name(name, self.enclosing, (), role), name, at)
        return named if type(named) is TypeArgument else self.note_use(named, at, is_type=True)

    def mention(self, expression: Expression, written: str, at: Node) -> Expression:
        """Note a name that may be a type's, so that linking can add a dependency on the file that declares the type."""
        if (self.enclosing, written) not in self._uses:
            self._uses[self.enclosing, written] = self.binding(expression, at)
        return expression

    def variable(self, name: str, role: int = Role.VALUE) -> Expression:
        use = self.scopes.use(name)
        use.role, use.owner = role, self.enclosing
        return use

    def receiver(self, node: Node | None) -> Expression | None:
        """Visit what stands before a dot, which may be a value or a type."""
        value = self.visit(node)
        if node is None or not isinstance(value, Name | Attribute) or not value.name[:1].isupper():
            return value
        if type(value) is Name:
            if self.scopes.visible(value.name):
                return value
            return self.local_types.get(value.name) or self.mention(value, value.name, node)
        root: Expression = value
        while type(root) is Attribute:
            root = root.base
        return self.mention(value, self.text(node), node) if type(root) is Name and not root.bindings else value

    def member(self, base: Expression | None, name: str, role: int) -> Expression | None:
        return None if base is None else Attribute(base, name, role)

    def on_identifier(self, node: Node) -> Expression | None:
        return self.note_use(self.variable(self.text(node)), node)

    def as_value(self, node: Node) -> Expression | None:
        """Visit a type that is written as a value, as in `Order.class`."""
        since, named = self.sizes(), self.type_of(node)
        self.use_table.mark_as_run(since)
        return named

    def type_of(self, node: Node | None) -> Expression | None:
        return self.visit(node)

    def on_this(self, node: Node) -> Expression | None:
        return None if self.enclosing == MODULE else This(self.enclosing)

    def on_super(self, node: Node) -> Expression | None:
        return None if self.enclosing == MODULE else Super(self.enclosing)

    # Definitions

    @contextmanager
    def inside(self, definition: int) -> Iterator[None]:
        outer = self.enclosing, self.local_types
        if self.definitions[definition].traits & Trait.CLASS:
            self.enclosing = definition
        self.local_types = self.local_types.new_child()
        self.enter(definition)
        yield
        self.leave()
        self.enclosing, self.local_types = outer

    def define_class(self, node: Node, name: str, traits: int = 0) -> int:
        index = self.define(node, without_arity(name), traits | Trait.CLASS)
        parent, binding = self.owner, self.binding(Defined(index), node)
        if parent == MODULE:
            qualified = self.qualified[index] = conventions.qualify(self.current_namespace, name)
            self.export_type(qualified, binding)
            self.add_member(index, conventions.NAMESPACE, self.binding(Text(self.current_namespace), node))
        elif parent == self.enclosing:
            self.qualified[index] = conventions.qualify(self.qualified.get(parent, ""), name)
            self.add_member(parent, conventions.NESTED + name, binding)
        else:
            self.local_types[name] = Defined(index)
        return index

    def export(self, name: str, binding: int) -> None:
        self.exported[name] = (*self.exported.get(name, ()), binding)

    def export_type(self, qualified: str, binding: int) -> None:
        self.export(qualified, binding)
        self.provides.append((type_key(self.language, qualified.rpartition(".")[2]), f"{qualified}\t{self.path}"))

    def open_namespace(self, name: str) -> None:
        self.current_namespace = name
        self.namespace = self.namespace or name
        self.provides += [(namespace_key(self.language, each), dirname(self.path)) for each in prefixes(name)]

    def define_method(self, node: Node, name: str, traits: int, member: str | None = None) -> int:
        index = self.define(node, name, traits)
        if self.enclosing != MODULE and self.owner == self.enclosing:
            self.add_member(self.enclosing, member or name, self.binding(Defined(index), node))
        return index

    def declare_type_parameters(self, names: Sequence[str], bounds: dict[str, list[Node]]) -> None:
        """Bring the type parameters of the definition just entered into scope, with their bounds."""
        # A bound may mention the parameters themselves, so they are first declared without bounds.
        for position, name in enumerate(names):
            self.local_types[name] = TypeArgument(self.owner, position)
        limits = [either(*map(self.visit, bounds.get(name, ()))) for name in names]
        for position, name in enumerate(names):
            self.local_types[name] = TypeArgument(self.owner, position, limits[position])

    def declare_parameters(self, parameters: Parameters) -> None:
        for parameter, at in parameters:
            self.add_parameter(parameter, at)
            if parameter.name:
                self.scopes.current.variables[parameter.name].declared = parameter.declared

    def parameters(self, listed: Node | None) -> Parameters:
        raise NotImplementedError

    def on_lambda_expression(self, node: Node, name: str = "", expected: Expression | None = None) -> Expression:
        """Define a lambda. `name` and `expected` are the name and type of the variable that it is given to."""
        parameters = self.parameters(node.child_by_field_name("parameters"))
        for position, (parameter, _) in enumerate(parameters):
            parameter.declared = parameter.declared or lambda_input(expected, position)
        index = self.define(node, name)
        with self.inside(index):
            self.declare_parameters(parameters)
            self.add_return(self.visit(node.children[-1]))
        return Defined(index)

    # Variables and fields

    def declare_variable(self, name: str, value: Expression | None, at: Node, declared: Expression | None) -> None:
        self.declare(name, value, at, None if isinstance(value, Text | Template) and _is_string(declared) else declared)

    def declare_field(
        self, name: str, value: Expression | None, at: Node, declared: Expression | None, decorators: tuple[int, ...]
    ) -> int:
        if type(value) is Defined:
            value = Either((value,))  # So that the lambda is not taken for a method.
        elif type(value) is Text and _is_string(declared):
            declared = None
        binding = self.binding(value, at, declared, decorators)
        if self.enclosing != MODULE:
            self.add_member(self.enclosing, name, binding)
        return binding

    def declare_fields(
        self, declarators: Iterable[Declarator], decorators: tuple[int, ...], is_constant: bool
    ) -> list[tuple[Declarator, int]]:
        """Declare the fields of one declaration as `declarators` visits them, and give each with its binding."""
        fields, since = [], self.sizes()
        for field in declarators:
            fields.append((field, self.declare_field(*field, decorators)))
            if is_constant:
                self.add_constant(field[0], field[2], since)
                since = self.sizes()
        return fields

    def assign_to(self, target: Expression | None, value: Expression | None, at: Node) -> None:
        if type(target) is Name and self.scopes.visible(target.name):
            self.assign(target.name, value, at)
        elif type(target) is Name or (type(target) is Attribute and type(target.base) is This):
            if value is not None and self.enclosing != MODULE:
                held = Either((value,)) if type(value) is Defined else value
                self._field_assignments.append((self.enclosing, target.name, self.binding(held, at)))
        elif type(target) is Attribute:
            self.store(target.base, target.name, value, at)

    def _settle_fields(self) -> None:
        """Give each field that is declared with no value, or with a lambda, those that the class's methods assign."""
        for cls, name, index in self._field_assignments:
            known = (self.definitions[cls].members or {}).get(name, ())
            field = next(
                (self.bindings[each] for each in known if type(self.bindings[each].value) is not Defined), None
            )
            if field and (field.value is None or type(field.value) is Either):
                self.bindings[index].declared = field.declared
                self.add_member(cls, name, index)

    def add_return(self, value: Expression | None) -> None:
        """Record a returned value, unless the function's return type is a primitive or a type variable."""
        declared = None if self.owner == MODULE else self.definitions[self.owner].declared
        if type(declared) is not TypeArgument and (type(declared) is not Name or declared.name not in PRIMITIVES):
            super().add_return(value)

    # Construction

    def construct(self, node: Node, created: Expression | None, arguments: Arguments, keywords: Keywords) -> Expression:
        result = self.call(node, created, arguments, keywords, kind=CallKind.NEW)
        named = created.base if type(created) is Index else created
        self.calls[result.call].name = without_arity(named.name) if isinstance(named, Name | Attribute) else "new"
        return result

    def chain_constructor(self, node: Node, keyword: str, arguments: Arguments, keywords: Keywords) -> None:
        """Record a constructor's call of another, written as `this(…)`, `super(…)` or `base(…)`."""
        if self.enclosing != MODULE:
            receiver = This(self.enclosing) if keyword == "this" else Super(self.enclosing)
            result = self.call(node, Attribute(receiver, conventions.CONSTRUCTOR, Role.CALLEE), arguments, keywords)
            self.calls[result.call].name = keyword

    # Expressions

    def listed(self, nodes: Sequence[Node]) -> Expression:
        return Items(tuple([self.visit(child) for child in nodes]))

    def formatted(self, field: re.Pattern[str], values: Arguments) -> Expression | None:
        """Give the string that a call like `String.format("/a/%s", id)` builds. `field` matches placeholders."""
        text = values[0] if values else None
        text = self.value_of(text.name) if type(text) is Name else text
        if type(text) is not Text or text.value is None:
            return None
        pieces = field.split(text.value)
        places = [1 + (int(written) if written else turn) for turn, written in enumerate(pieces[1::2])]
        return Template(tuple(pieces[::2]), tuple(values[place] if place < len(values) else None for place in places))

    def on_binary_expression(self, node: Node) -> Expression | None:
        operator = self.field_text(node, "operator")
        operands = []
        left: Node | None = node
        # Iteratively, as a long sum nests as deeply as it has terms.
        while left is not None and left.type == node.type and self.field_text(left, "operator") == operator:
            operands.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        values = [self.visit(operand) for operand in (left, *reversed(operands))]
        if operator in _COMPARISONS:
            return value_of_type("boolean")
        if operator == "??":
            return either(*values)
        if operator == "+":
            return self.concatenation(values)
        return value_of_type("<numeric>") if any(type(value) is Number for value in values) else None

    def on_character_literal(self, node: Node) -> Expression:
        return value_of_type("char")

    def on_boolean_literal(self, node: Node) -> Expression:
        return value_of_type("boolean")

    def choice(self, node: Node) -> Expression | None:
        self.field(node, "condition")
        return either(self.field(node, "consequence"), self.field(node, "alternative"))

    def numeral(self, node: Node) -> Expression:
        is_long = self.text(node).endswith(("l", "L"))
        return self.number(node) or value_of_type("long" if is_long else "int")

    def fraction(self, node: Node) -> Expression:
        return value_of_type({"f": "float", "m": "decimal"}.get(self.text(node)[-1:].lower(), "double"))

    # Statements

    def on_block(self, node: Node) -> None:
        self.visit_block(node)

    def on_for_statement(self, node: Node) -> None:
        self.note_loop(node, self.field_text(node, "condition"))
        self.visit_block(node)

    def on_while_statement(self, node: Node) -> None:
        self.note_loop(node, self.field_text(node, "condition"))
        self.visit_children(node)

    def on_if_statement(self, node: Node) -> None:
        self.field(node, "condition")
        otherwise = node.child_by_field_name("alternative")
        self.branch([node.child_by_field_name("consequence"), otherwise], otherwise is not None)

    def on_catch_clause(self, node: Node) -> None:
        self.scopes.branch([node], self.visit_block)


def child_of_type(node: Node | None, kind: str) -> Node | None:
    return next((child for child in parts(node) if child.type == kind), None)


def traits_of(modifiers: Iterable[str]) -> int:
    written = set(modifiers)
    is_private = "private" in written and "protected" not in written
    return (
        Trait.STATIC * ("static" in written)
        | Trait.PRIVATE * is_private
        | Trait.PROTECTED * ("protected" in written)
        | Trait.OVERRIDES * ("override" in written)
    )


def _is_string(declared: Expression | None) -> bool:
    return type(declared) is Name and declared.name == "String"
