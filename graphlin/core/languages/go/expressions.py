"""Records Go's types and expressions as facts."""

import re

from tree_sitter import Node

from graphlin.core.extract.structs import StructWalker
from graphlin.core.extract.walker import appended, parts
from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import Expression, attribute, either, typed
from graphlin.core.languages.go import names

_VERB = re.compile(r"%[-+# 0-9.]*[a-zA-Z]")
_UNSHADOWED = names.BASIC_TYPES | {"append", "cap", "len", "make", "new", "panic"}
"""The predeclared names that are assumed to be the built-in ones, unless this very file declares them."""
_CONSTANTS = frozenset({"nil", "false", "iota", "float_literal", "rune_literal"})
_LISTS = frozenset({"slice_type", "array_type", "implicit_length_array_type"})


class GoExpressionWalker(StructWalker):
    ignored = _CONSTANTS | {"label_name"}

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._used: dict[tuple[int, str], syntax.Imported] = {}

    on_int_literal = StructWalker.number
    on_true = StructWalker.true
    on_parenthesized_expression = on_parenthesized_type = on_pointer_type = StructWalker.visit_children

    def own_type(self, kind: Expression | None) -> int | None:
        """The index of the type definition that a type expression names, if this file declares it."""
        kind = kind.base if type(kind) is syntax.Index else kind
        variable = self.scopes.visible(kind.name) if type(kind) is syntax.Name else None
        return self.defined_as(variable.reaching) if variable else None

    def on_identifier(self, node: Node) -> Expression | None:
        return self.note_use(self.use(node), node)

    # Types

    def on_type_identifier(self, node: Node) -> Expression | None:
        name = self.use(node)
        return name if self.text(node) in names.BASIC_TYPES else self.note_use(name, node, is_type=True)

    def on_parameter_declaration(self, node: Node) -> None:
        self.field(node, "type")

    on_variadic_parameter_declaration = on_parameter_declaration

    def on_qualified_type(self, node: Node) -> Expression | None:
        package = self.scopes.use(self.field_text(node, "package"))
        return self.note_use(self._select(package, self.field_text(node, "name"), node), node, is_type=True)

    def on_generic_type(self, node: Node) -> Expression | None:
        base = self.field(node, "type")
        return base and syntax.Index(base, tuple(map(self.visit, parts(node.child_by_field_name("type_arguments")))))

    def on_type_elem(self, node: Node) -> Expression | None:
        options = [self.visit(each) for each in parts(node)]
        return options[0] if len(options) == 1 else None

    on_type_constraint = on_type_elem

    def on_slice_type(self, node: Node) -> Expression:
        self.field(node, "length")
        return self.builtin(names.SLICE, self.field(node, "element"))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node) -> Expression:
        return self.builtin(names.MAP, self.field(node, "key"), self.field(node, "value"))

    def on_channel_type(self, node: Node) -> Expression:
        return self.builtin(names.CHANNEL, self.field(node, "value"))

    def on_function_type(self, node: Node) -> Expression:
        self.field(node, "parameters")
        result = node.child_by_field_name("result")
        is_listed = result is not None and result.type == "parameter_list"
        results = [self.field(each, "type") for each in parts(result)] if is_listed else [self.visit(result)]
        return self.builtin(names.FUNCTION, next(iter(results), None))

    # Values

    def on_selector_expression(self, node: Node) -> Expression | None:
        return self.note_use(self._select(self.visit(node.child(0)), self.field_text(node, "field"), node), node)

    def on_index_expression(self, node: Node) -> Expression | None:
        base, key = self.field(node, "operand"), self.field(node, "index")
        return base and syntax.Index(base, (key,))

    def on_slice_expression(self, node: Node) -> Expression | None:
        return next(iter([self.visit(child) for child in parts(node)]), None)

    def on_type_assertion_expression(self, node: Node) -> Expression | None:
        self.field(node, "operand")
        return typed(self.field(node, "type"))

    def on_unary_expression(self, node: Node) -> Expression | None:
        operator, value = self.field_text(node, "operator"), self.field(node, "operand")
        if operator == "<-":
            return value and syntax.Index(value, (None,))
        return value if operator in ("&", "*") else None

    def on_binary_expression(self, node: Node) -> Expression | None:
        operands, is_sum = self.operands(node)
        values = [self.visit(operand) for operand in operands]
        return self.concatenation(values) if is_sum else None

    def on_interpreted_string_literal(self, node: Node) -> Expression:
        return self.string([self.between(node.start_byte + 1, node.end_byte - 1)])

    on_raw_string_literal = on_interpreted_string_literal

    def on_variadic_argument(self, node: Node) -> Expression:
        return syntax.Spread(self.visit_children(node))

    def on_call_expression(self, node: Node) -> Expression | None:
        function = node.child_by_field_name("function")
        callee = self.visit(function)
        arguments = [self.visit(child) for child in parts(node.child_by_field_name("arguments"))]
        if type(callee) is syntax.Name and callee.name in _UNSHADOWED and not self.scopes.visible(callee.name):
            return self._predeclared(callee.name, arguments) if arguments else None
        if function is not None and function.type == "parenthesized_expression" and self.text(function)[:2] == "(*":
            return typed(callee) if len(arguments) == 1 else self.call(node, callee, arguments)
        if type(callee) is syntax.Attribute and callee.name == "Sprintf" and self.text(function) == "fmt.Sprintf":
            return _formatted(arguments) or self.call(node, callee, arguments)
        type_arguments = [self.visit(child) for child in parts(node.child_by_field_name("type_arguments"))]
        if type(callee) is syntax.Index and self._names_type(function and function.child_by_field_name("index")):
            type_arguments = list(callee.keys)
            callee = callee.base
        name = function and function.child_by_field_name("field")
        return self.call(node, callee, arguments, name=name, type_arguments=type_arguments)

    def on_type_conversion_expression(self, node: Node) -> Expression | None:
        written = node.child_by_field_name("type")
        kind, value = self.visit(written), self.field(node, "operand")
        if written is None or written.type != "generic_type" or type(kind) is not syntax.Index:
            return value or typed(kind)
        # The grammar cannot tell `Convert[T](x)` from `handlers[name](x)`.
        listed = parts(written.child_by_field_name("type_arguments"))
        if len(listed) == 1 and not self._names_type(listed[0]):
            return self.call(node, kind, [value])
        return self.call(node, kind.base, [value], type_arguments=kind.keys)

    def on_composite_literal(self, node: Node) -> Expression | None:
        return self._literal(node, node.child_by_field_name("type"), node.child_by_field_name("body"))

    def _literal(self, node: Node, written: Node | None, body: Node | None) -> Expression | None:
        while written is not None and written.type == "pointer_type":
            written = written.named_child(0)
        kind = self.visit(written)
        shape = "" if written is None else written.type
        is_collection = shape in _LISTS or shape == "map_type"
        held = written and written.child_by_field_name("value" if shape == "map_type" else "element")
        keys: list[str | None] = []
        values = []
        for element in parts(body):
            key = element.child_by_field_name("key")
            if key is not None:
                name = self.text(key)
                keys.append(name if name.isidentifier() and not is_collection else self.key(self._element(key, None)))
            values.append(self._element(element.child_by_field_name("value") or element, held))
        is_keyed = len(keys) == len(values) and shape not in _LISTS
        if written is not None and shape == "struct_type":
            return self._anonymous(written, keys, values)
        if is_collection or kind is None:
            kept = tuple(values)
            literal = syntax.Record(tuple(keys), kept) if is_keyed else syntax.Items(kept, ordered=not keys)
            return literal if self.text(held) in names.BASIC_TYPES else either(literal, typed(kind))
        fields = {key: value for key, value in zip(keys, values, strict=False) if key and is_keyed}
        cls = self.own_type(kind)
        for name, value in fields.items():
            self.give_field(cls, name, value, node)
        return self.construct(node, kind, () if keys else values, fields)

    def _anonymous(self, struct: Node, keys: list[str | None], values: list[Expression | None]) -> Expression:
        """Record a literal such as `struct{ db *DB }{…}` as a dictionary of its fields' values or types."""
        kinds = {
            self.text(name): field.child_by_field_name("type")
            for field in parts(struct.named_children[-1])
            for name in field.children_by_field_name("name")
        }
        given: dict[str | None, Expression | None] = dict(zip(keys or kinds, values, strict=False))
        for name, kind in kinds.items():
            if kind and kind.type != "function_type" and self.text(kind) != "string":
                given[name] = typed(self.visit(kind))
        return syntax.Record(tuple(kinds), tuple(map(given.get, kinds)))

    def _element(self, element: Node, held: Node | None) -> Expression | None:
        """Visit an element of a composite literal, which may leave out the type that its collection holds."""
        inner = element.named_child(0) if element.named_child_count else None
        return self._literal(inner, held, inner) if inner and inner.type == "literal_value" else self.visit(inner)

    def _select(self, base: Expression | None, name: str, at: Node) -> Expression | None:
        package = self.value_of(base.name) if type(base) is syntax.Name else None
        if type(package) is syntax.Imported and (package.statement, name) not in self._used:
            statement = self.imports[package.statement]
            self._used[package.statement, name] = self.add_import(at, statement.specifier, name, style=names.USED)
        return attribute(base, name)

    def _names_type(self, index: Node | None) -> bool:
        """Whether what stands in brackets before a call's arguments is a type, not a key."""
        name = self.text(index).lstrip("*[]")
        if not name.replace(".", "").isidentifier():
            return False
        variable = self.scopes.visible(name.partition(".")[0])
        if variable is None or not variable.reaching:
            return name in names.PREDECLARED
        return variable.hoisted and self.bindings[variable.reaching[0]].declared is None and "." not in name

    def _predeclared(self, name: str, arguments: list[Expression | None]) -> Expression | None:
        first = arguments[0]
        if name in ("make", "new"):
            return first if isinstance(first, syntax.Result | syntax.Text) else typed(first)
        if name != "append":
            return first if name == "string" else None
        held = self.value_of(first.name) if type(first) is syntax.Name else first
        if type(held) is syntax.Items:
            return appended(first, held, *arguments[1:])
        return held if type(held) is syntax.Name else first  # So that many appends make no long chain of names.


def _formatted(arguments: list[Expression | None]) -> Expression | None:
    text = arguments[0] if arguments else None
    if type(text) is not syntax.Text or text.value is None:
        return None
    pieces, holes = _VERB.split(text.value), tuple(arguments[1:])
    return syntax.Template(tuple(pieces), holes if len(holes) == len(pieces) - 1 else (None,) * (len(pieces) - 1))
