"""Walks TypeScript's types into facts.

A type with no definition of its own, such as `{ db: Pool }` or `() => Pool`, is the type of a record of typed values.
"""

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts.expressions import (
    MODULE,
    Attribute,
    Expression,
    Index,
    Items,
    Name,
    Record,
    This,
    TypeArgument,
    attribute,
    either,
    element,
    typed,
)
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.typescript.modules import ScriptModuleWalker
from graphlin.core.languages.typescript.names import RETURNED, TYPE_OF, parameter_key

_PRIMITIVES = {"string": "<String>", "number": "<Number>"}


def type_of(value: Expression | None) -> Expression | None:
    return None if value is None else Index(Name(TYPE_OF, MODULE), (value,))


class ScriptTypeWalker(ScriptModuleWalker):
    """A base class of the TypeScript walker, which turns type annotations such as `: Pool` into facts."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.is_typed = not path.endswith(("js", ".jsx"))
        self.this: Expression | None = None
        self.type_parameters: dict[str, Expression | None] = {}

    on_type_annotation = on_parenthesized_type = on_readonly_type = on_optional_type = ScriptModuleWalker.visit_children
    on_constraint = on_default_type = ScriptModuleWalker.visit_children

    def add_type_parameters(self, node: Node, definition: int | None = None) -> None:
        """Bring a declaration's type parameters into scope. The caller restores `type_parameters` afterwards."""
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return
        names = [self.field_text(each, "name") for each in parts(listed)]
        self.type_parameters = self.type_parameters | dict.fromkeys(names)
        bounds = [self.field(each, "constraint") for each in parts(listed)]
        for each in parts(listed):
            self.field(each, "value")
        for position, (name, bound) in enumerate(zip(names, bounds, strict=True)):
            self.type_parameters[name] = bound if definition is None else TypeArgument(definition, position, bound)

    def type_arguments(self, node: Node) -> tuple[Expression | None, ...]:
        listed = node.child_by_field_name("type_arguments")
        return () if listed is None else tuple(self.visit(each) for each in parts(listed))

    def on_type_identifier(self, node: Node) -> Expression | None:
        name = self.text(node)
        return self.type_parameters[name] if name in self.type_parameters else self.use_type(name, node)

    def on_nested_type_identifier(self, node: Node) -> Expression | None:
        is_type = node.type == "nested_type_identifier"
        outer, self.in_type = self.in_type, self.in_type or is_type
        named = self.note_use(attribute(self.visit(node.child(0)), self.text(node.children[-1])), node)
        self.in_type = outer
        return named

    on_nested_identifier = on_nested_type_identifier

    def on_predefined_type(self, node: Node) -> Expression | None:
        name = _PRIMITIVES.get(self.text(node))
        return None if name is None else Name(name, MODULE)

    def on_this_type(self, node: Node) -> Expression | None:
        return type_of(self.this) if type(self.this) is This else None

    def on_generic_type(self, node: Node) -> Expression | None:
        generic, arguments = self.visit(node.child(0)), self.type_arguments(node)
        written = self.text(node.child(0))
        if written == "ReturnType" and arguments and arguments[0] is not None:
            return type_of(self.call(node, typed(arguments[0]), kind=CallKind.IMPLICIT))
        if written == "InstanceType" and arguments:
            return typed(arguments[0])
        return None if generic is None else Index(generic, arguments)

    def on_array_type(self, node: Node) -> Expression:
        return Index(Name("<Array>", MODULE), (self.visit(node.child(0)),))

    def on_tuple_type(self, node: Node) -> Expression | None:
        members = [each.child_by_field_name("type") or each for each in parts(node)]
        return type_of(Items(tuple(typed(self.visit(each)) for each in members)))

    def on_union_type(self, node: Node) -> Expression | None:
        options = []
        # Iteratively, as a long union nests as deeply as it has members.
        while (members := parts(node)) and members[0].type == node.type:
            options += members[1:]
            node = members[0]
        return either(*[self.visit(each) for each in (*members, *reversed(options))])

    on_intersection_type = on_union_type

    def on_type_query(self, node: Node) -> Expression | None:
        return type_of(self.visit_type(next(reversed(parts(node)), None)))

    def on_lookup_type(self, node: Node) -> Expression | None:
        base, key = typed(self.visit(node.child(0))), self.text(parts(node)[-1])
        self.visit(parts(node)[-1])
        if key == "number":
            return type_of(element(base))
        return type_of(Attribute(base, key[1:-1])) if base is not None and key[1:-1].isidentifier() else None

    def on_object_type(self, node: Node) -> Expression | None:
        members: dict[str | None, Expression | None] = {}
        for child in parts(node):
            if child.type == "property_signature":
                members[self.field_text(child, "name")] = typed(self.field(child, "type"))
            elif child.type == "method_signature":
                members[self.field_text(child, "name")] = self.signature(child)
            elif child.type == "index_signature":
                members[None] = typed(self.on_index_signature(child))
            else:
                self.visit(child)
        return type_of(Record(tuple(members), tuple(members.values())))

    def on_index_signature(self, node: Node) -> Expression | None:
        for child in parts(node)[:-1]:
            self.visit(None if child.type == "identifier" else child)
        return self.field(node, "type")

    def on_required_parameter(self, node: Node) -> None:
        """Visit a parameter within a type, whose name is no use of a variable."""
        self.field(node, "type")

    on_optional_parameter = on_required_parameter

    def on_function_type(self, node: Node) -> Expression | None:
        return type_of(self.signature(node))

    def signature(self, node: Node) -> Record:
        outer = self.type_parameters
        self.add_type_parameters(node)
        parameters = parts(node.child_by_field_name("parameters"))
        passed = [each for each in parameters if self.field_text(each, "pattern") != "this"]
        known = {parameter_key(position): self.field(each, "type") for position, each in enumerate(passed)}
        known[RETURNED] = self.field(node, "return_type")
        self.type_parameters = outer
        return Record(tuple(known), tuple(map(typed, known.values())))
