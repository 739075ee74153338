"""Records C#'s types and expressions as facts."""

import re

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import Expression, Role, either, typed
from graphlin.core.facts.file import CallKind, Parameter
from graphlin.core.languages.nominal.conventions import ARRAY, INDEXER, library_type, value_of_type
from graphlin.core.languages.nominal.walker import Keywords, NominalWalker, Parameters, child_of_type

_FORMAT_FIELD = re.compile(r"\{(\d{1,2})(?:[,:][^{}]*)?\}")
_KEYWORD_TYPES = {"string": "String", "object": "Object", "bool": "boolean"}
_LAMBDAS = frozenset({"lambda_expression", "anonymous_method_expression"})
_STRING_TEXT = frozenset({"string_literal_content", "escape_sequence", "raw_string_content", "string_content"})


class CSharpExpressionWalker(NominalWalker):
    language = "csharp"
    call_type = "invocation_expression"
    ignored = frozenset({"preproc_if", "preproc_elif", "preproc_else", "goto_statement", "global_attribute"})

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._before_question: Expression | None = None
        """In `a?.b`, the value of `a`."""

    def visit_children(self, node: Node) -> Expression | None:
        values = [self.visit(child) for child in operands(node)]
        return values[-1] if values else None

    # Types

    def type_of(self, node: Node | None, role: int = Role.TYPE) -> Expression | None:
        if node is None:
            return None
        kind = node.type
        if kind == "identifier":
            return self.type_name(self.text(node), node, role)
        if kind == "generic_name":
            name, arguments = self._generic(node)
            return syntax.Index(self.type_name(f"{name}`{len(arguments)}", node, role), arguments)
        if kind in ("qualified_name", "member_access_expression"):
            return self._nested_type(self.type_of(node.children[0]), node, role)
        if kind == "alias_qualified_name":
            return self.type_of(node.child_by_field_name("name"), role)
        if kind == "predefined_type":
            return self.on_predefined_type(node)
        if kind == "tuple_type":
            return library_type("ValueTuple", *map(self.declared_type, parts(node)))
        inner = self.declared_type(node)
        return library_type(ARRAY, inner) if kind == "array_type" else inner

    def declared_type(self, node: Node) -> Expression | None:
        return self.type_of(node.child_by_field_name("type"))

    def _nested_type(self, outer: Expression | None, node: Node, role: int) -> Expression | None:
        name, arguments = self._generic(node.child_by_field_name("name"))
        nested = self.member(outer, f"{name}`{len(arguments)}" if arguments else name, role)
        if nested is None:
            return None
        self.note_use(self.mention(nested, self.text(node), node), node, is_type=True)
        return syntax.Index(nested, arguments) if arguments else nested

    def _generic(self, node: Node | None) -> tuple[str, tuple[Expression | None, ...]]:
        if node is None or node.type != "generic_name":
            return self.text(node), ()
        listed = child_of_type(node, "type_argument_list")
        arguments = tuple(map(self.type_of, parts(listed)))
        return self.text(node.child(0)), arguments or (None,) * (1 + self.text(listed).count(","))

    def on_predefined_type(self, node: Node) -> Expression | None:
        name = self.text(node)
        return None if name == "void" else library_type(_KEYWORD_TYPES.get(name, name))

    on_qualified_name = on_alias_qualified_name = type_of

    def on_generic_name(self, node: Node) -> Expression | None:
        self.note_use(self.variable(self.text(node.child(0)), Role.METHOD_REFERENCE), node)  # It may be a method group.
        return self.type_of(node)

    # Attributes and parameters

    def attributes(self, node: Node) -> tuple[int, ...]:
        listed = [each for child in node.named_children if child.type == "attribute_list" for each in parts(child)]
        return tuple(self._attribute(each).call for each in listed if each.type == "attribute")

    def _attribute(self, node: Node) -> syntax.Result:
        callee = self.type_of(node.child_by_field_name("name"), Role.ANNOTATION)
        arguments, keywords = self.arguments(child_of_type(node, "attribute_argument_list"))
        return self.call(node, callee, arguments, keywords, kind=CallKind.ANNOTATION)

    def parameters(self, listed: Node | None) -> Parameters:
        if listed is None:
            return []
        if listed.type == "implicit_parameter":
            return [(Parameter(self.text(listed)), listed)]
        found = [(self._parameter(child), child) for child in listed.named_children if child.type == "parameter"]
        if rest := self.field_text(listed, "name"):  # The grammar gives `params` no node of its own.
            found.append((Parameter(rest, self.declared_type(listed), rest=True), listed))
        return found

    def _parameter(self, node: Node) -> Parameter:
        declared, given = self.declared_type(node), initial_value(node)
        name, default = self.field_text(node, "name"), self.visit(given)
        return Parameter(name, declared, default, optional=given is not None, decorators=self.attributes(node))

    # Calls

    def arguments(self, listed: Node | None) -> tuple[list[Expression | None], Keywords]:
        arguments, keywords = [], {}
        for child in parts(listed):
            inner = operands(child)
            value = self.visit(inner[-1]) if inner else None
            if len(inner) > 1:
                keywords[self.text(inner[0])] = value
            else:
                arguments.append(value)
        return arguments, keywords

    def on_invocation_expression(self, node: Node) -> Expression | None:
        function = node.children[0]
        named, base = function, None
        if function.type in ("member_access_expression", "member_binding_expression"):
            named, base = function.child_by_field_name("name") or function, self._base_of(function)
        since = self.sizes()
        name, type_arguments = self._generic(named)
        self.use_table.mark_as_run(since)  # A method may construct them, as `AddScoped<Mailer>()` does.
        if named is not function:
            callee = self.member(base, name, Role.CALLEE)
        elif function.type in ("identifier", "generic_name"):
            callee = self.variable(name, Role.CALLEE)
        else:
            callee = self.visit(function)
        listed = node.child_by_field_name("arguments")
        if name == "nameof" and named is function:
            self.in_type = True  # Nothing runs by it.
            self.arguments(listed)
            self.in_type = False
            return self.string([self.text(listed).strip("() ").rpartition(".")[2]])
        arguments, keywords = self.arguments(listed)
        if name == "ConfigureAwait":
            return base
        named_at = named.child(0) if named.type == "generic_name" else named if named.type == "identifier" else None
        result = self.call(node, callee, arguments, keywords, name=named_at, type_arguments=type_arguments)
        if name == "Format" and type(base) is syntax.Name and base.name == "String":
            return self.formatted(_FORMAT_FIELD, arguments) or result
        return result

    def on_object_creation_expression(self, node: Node, expected: Expression | None = None) -> Expression:
        created = self.declared_type(node) or expected
        arguments, keywords = self.arguments(child_of_type(node, "argument_list"))
        initializer = child_of_type(node, "initializer_expression")
        if initializer and self.field_text(node, "type") in ("List<string>", "HashSet<string>"):
            return syntax.Either(
                (self.construct(node, created, arguments, keywords), self.listed(operands(initializer)))
            )
        for child in parts(initializer):
            if child.type == "assignment_expression" and child.children[0].type == "identifier":
                keywords[self.text(child.children[0])] = self.field(child, "right")
                self.property_of(typed(created), child.children[0])
            else:
                self.visit(child)
        return self.construct(node, created, arguments, keywords)

    on_implicit_object_creation_expression = on_object_creation_expression

    on_anonymous_method_expression = NominalWalker.on_lambda_expression

    def value_for(self, node: Node | None, expected: Expression | None, name: str = "") -> Expression | None:
        """Visit a value whose type is `expected`, so that `Order o = new()` or a lambda can take that type."""
        if node is not None and node.type == "implicit_object_creation_expression":
            return self.on_object_creation_expression(node, expected)
        if node is not None and node.type in _LAMBDAS:
            return self.on_lambda_expression(node, name, expected)
        return self.visit(node)

    # Access

    def _base_of(self, node: Node) -> Expression | None:
        return self._before_question if node.type == "member_binding_expression" else self.receiver(node.children[0])

    def on_member_access_expression(self, node: Node) -> Expression | None:
        base, name = self._base_of(node), node.child_by_field_name("name")
        if name is not None and name.type == "generic_name":
            self.note_use(self.member(base, self.text(name.child(0)), Role.METHOD_REFERENCE), node)
            return self._nested_type(base, node, Role.TYPE)
        return self.property_of(base, name or node)

    def property_of(self, base: Expression | None, name: Node) -> Expression | None:
        return self.note_use(self.member(base, self.text(name), Role.VALUE), name)

    on_member_binding_expression = on_member_access_expression

    def on_conditional_access_expression(self, node: Node) -> Expression | None:
        self._before_question = self.field(node, "condition")
        return self.visit(node.children[-1])

    def on_element_access_expression(self, node: Node) -> Expression | None:
        is_bound = node.type == "element_binding_expression"
        base = self._before_question if is_bound else self.field(node, "expression")
        keys, _ = self.arguments(node if is_bound else node.child_by_field_name("subscript"))
        self.note_use(self.member(base, INDEXER, Role.VALUE), node)
        return base and syntax.Index(base, tuple(keys))

    on_element_binding_expression = on_element_access_expression
    on_base = NominalWalker.on_super

    # Values

    def on_string_literal(self, node: Node) -> Expression:
        segments: list[str | Expression | None] = []
        for child in node.named_children:
            if child.type in _STRING_TEXT:
                segments.append(self.text(child))
            elif child.type == "interpolation":
                segments.append(self.visit(child.named_child(1)) if child.named_child_count > 1 else None)
        return self.string(segments)

    on_verbatim_string_literal = on_raw_string_literal = on_interpolated_string_expression = on_string_literal

    def on_cast_expression(self, node: Node) -> Expression | None:
        self.field(node, "value")
        return typed(self.declared_type(node))

    on_default_expression = on_cast_expression

    def on_as_expression(self, node: Node) -> Expression | None:
        self.field(node, "left")
        return typed(self.type_of(node.child_by_field_name("right")))

    def on_typeof_expression(self, node: Node) -> Expression | None:
        return self.as_value(node.child_by_field_name("type") or node) or value_of_type("Type")

    def on_array_creation_expression(self, node: Node) -> Expression | None:
        self.field(node.child_by_field_name("type") or node, "rank")
        return either(typed(self.declared_type(node)), self.visit(child_of_type(node, "initializer_expression")))

    def on_collection_expression(self, node: Node) -> Expression:
        return self.listed(operands(node))

    on_initializer_expression = on_tuple_expression = on_collection_expression

    def on_spread_element(self, node: Node) -> Expression:
        return syntax.Spread(self.visit_children(node))

    def on_anonymous_object_creation_expression(self, node: Node) -> Expression:
        keys, values, key = [], [], None
        for child in parts(node):
            if child.next_sibling is not None and child.next_sibling.type == "=":
                key = self.text(child)
                continue
            value = self.visit(child)
            keys.append(key or (value.name if isinstance(value, syntax.Name | syntax.Attribute) else None))
            values.append(value)
            key = None
        return syntax.Record(tuple(keys), tuple(values))

    def on_with_expression(self, node: Node) -> Expression | None:
        return next(iter([self.visit(child) for child in operands(node)]), None)

    def on_prefix_unary_expression(self, node: Node) -> Expression | None:
        value = self.visit_children(node)
        return value_of_type("boolean") if node.children[0].type == "!" else value

    def on_argument(self, node: Node) -> Expression | None:
        """Visit the value in `name: value` or `Name = value`, without taking the name for a use."""
        return next(map(self.visit, operands(node)[-1:]), None)

    on_with_initializer = on_argument
    on_await_expression = on_postfix_unary_expression = visit_children
    on_collection_element = on_expression_element = on_parenthesized_expression = visit_children
    on_implicit_array_creation_expression = on_checked_expression = on_ref_expression = visit_children
    on_integer_literal = NominalWalker.numeral
    on_real_literal = NominalWalker.fraction
    on_conditional_expression = NominalWalker.choice


def operands(node: Node) -> list[Node]:
    """A node's named children, and `this`, which the grammar leaves unnamed."""
    return [child for child in node.children if (child.is_named and not child.is_extra) or child.type == "this"]


def initial_value(node: Node) -> Node | None:
    """What follows the equals sign of a variable or parameter."""
    children = [child for child in node.children if not child.is_extra]
    return children[-1] if len(children) > 2 and children[-2].type == "=" else None
