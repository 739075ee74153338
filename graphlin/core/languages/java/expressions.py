"""Records Java's types, expressions and statements as facts."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import MODULE, Expression, Role, either, element, typed
from graphlin.core.facts.file import CallKind, Parameter, Trait
from graphlin.core.languages.nominal.conventions import ARRAY, library_type, value_of_type
from graphlin.core.languages.nominal.walker import Declarator, NominalWalker, Parameters, child_of_type

_COMMENTS = frozenset({"line_comment", "block_comment"})
_FORMAT_FIELD = re.compile(r"%()[-#+0,]*\d*(?:\.\d+)?[sdfxb]")


class JavaExpressionWalker(NominalWalker):
    language = "java"
    call_type = "method_invocation"
    ignored = _COMMENTS | {"module_declaration", "break_statement", "continue_statement", "modifiers"}

    def anonymous_class(self, node: Node, body: Node, base: Expression | None, name: str | None = None) -> Expression:
        raise NotImplementedError

    # Types

    def on_type_identifier(self, node: Node) -> Expression | None:
        name = self.text(node)
        return None if name == "var" else self.type_name(name, node)

    def on_scoped_type_identifier(self, node: Node) -> Expression | None:
        outer, *_, inner = parts(node)
        nested = self.member(self.visit(outer), self.text(inner), Role.TYPE)
        return nested and self.note_use(self.mention(nested, self.text(node), node), node, is_type=True)

    def on_generic_type(self, node: Node) -> Expression | None:
        generic = self.visit(node.child(0))
        arguments = self._values(child_of_type(node, "type_arguments"))
        return syntax.Index(generic, tuple(arguments)) if generic and arguments else generic

    def on_array_type(self, node: Node) -> Expression | None:
        return self.array_of(self.field(node, "element"), node)

    def array_of(self, item: Expression | None, node: Node) -> Expression | None:
        for _ in range(self.field_text(node, "dimensions").count("[")):
            item = library_type(ARRAY, item)
        return item

    def on_integral_type(self, node: Node) -> Expression:
        return library_type(self.text(node))

    on_floating_point_type = on_boolean_type = on_integral_type
    on_wildcard = on_annotated_type = on_expression_statement = NominalWalker.visit_children

    # Annotations and parameters

    def annotations(self, node: Node) -> tuple[int, ...]:
        modifiers = child_of_type(node, "modifiers")
        return tuple(self.on_annotation(child).call for child in parts(modifiers))

    def on_annotation(self, node: Node) -> syntax.Result:
        name = node.child_by_field_name("name")
        written = self.dotted(name)
        first, *others = written.split(".")
        callee: Expression = syntax.Name(first, self.enclosing, (), Role.TYPE)
        for other in others:
            callee = syntax.Attribute(callee, other, Role.TYPE)
        arguments, keywords = [], {}
        for child in parts(node.child_by_field_name("arguments")):
            if child.type == "element_value_pair":
                keywords[self.field_text(child, "key")] = self.field(child, "value")
            else:
                arguments.append(self.visit(child))
        return self.call(node, self.mention(callee, written, node), arguments, keywords, kind=CallKind.ANNOTATION)

    on_marker_annotation = on_annotation

    def parameters(self, listed: Node | None) -> Parameters:
        if listed is not None and listed.type == "identifier":
            return [(Parameter(self.text(listed)), listed)]
        return [(self._parameter(child), child) for child in parts(listed) if child.type != "receiver_parameter"]

    def _parameter(self, node: Node) -> Parameter:
        if node.type == "identifier":
            return Parameter(self.text(node))
        declared, decorators = self.visit(parameter_type(node)), self.annotations(node)
        if node.type == "spread_parameter":
            name = self.field_text(parts(node)[-1], "name")
            return Parameter(name, library_type(ARRAY, declared), rest=True, decorators=decorators)
        return Parameter(self.field_text(node, "name"), self.array_of(declared, node), decorators=decorators)

    # Calls

    def on_method_invocation(self, node: Node) -> Expression | None:
        target, name = node.child_by_field_name("object"), node.child_by_field_name("name")
        method, base = self.text(name), None
        callee: Expression | None = syntax.Name(method, self.enclosing, (), Role.CALLEE)
        if target is not None:
            base = self.receiver(target)
            if target.type != "super" and child_of_type(node, "super"):  # `Interface.super.method()`
                base = typed(base)
            callee = self.member(base, method, Role.CALLEE)
        arguments = self._values(node.child_by_field_name("arguments"))
        type_arguments = self._values(node.child_by_field_name("type_arguments"))
        result = self.call(node, callee, arguments, name=name, type_arguments=type_arguments)
        if method == "formatted":
            return self.formatted(_FORMAT_FIELD, [base, *arguments]) or result
        if method == "format" and type(base) is syntax.Name and base.name == "String":
            return self.formatted(_FORMAT_FIELD, arguments) or result
        return result

    def on_object_creation_expression(self, node: Node) -> Expression:
        named, outer = node.child_by_field_name("type"), node.children[0]
        if outer.is_named:  # `outer.new Inner()`
            created = self.member(self.visit(outer), self.text(named).partition("<")[0], Role.TYPE)
        else:
            created = self.visit(named)
        arguments = self._values(node.child_by_field_name("arguments"))
        if (body := child_of_type(node, "class_body")) is not None:
            created = self.anonymous_class(node, body, created)
        return self.construct(node, created, arguments, {})

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        self.field(node, "object")
        arguments = self._values(node.child_by_field_name("arguments"))
        self.chain_constructor(node, self.field_text(node, "constructor"), arguments, {})

    def on_method_reference(self, node: Node) -> Expression | None:
        base, name = self.receiver(node.children[0]), self.text(node.children[-1])
        return base if name == "new" else self.note_use(self.member(base, name, Role.METHOD_REFERENCE), node)

    def _values(self, listed: Node | None) -> list[Expression | None]:
        return [self.visit(child) for child in parts(listed)]

    # Values

    def on_field_access(self, node: Node) -> Expression | None:
        target, name = node.child_by_field_name("object"), self.field_text(node, "field")
        if name != "this":
            return self.note_use(self.member(self.receiver(target), name, Role.VALUE), node)
        cls, wanted = self.enclosing, f".{self.dotted(target)}"
        while cls != MODULE:
            if self.definitions[cls].traits & Trait.CLASS and f".{self.definitions[cls].name}".endswith(wanted):
                return syntax.This(cls)
            cls = self.definitions[cls].parent
        return None

    def on_string_literal(self, node: Node) -> Expression:
        text = self.text(node)
        return self.string([text[3:-3].strip() if text.startswith('"""') else text[1:-1]])

    def on_cast_expression(self, node: Node) -> Expression | None:
        self.field(node, "value")
        return typed(self.field(node, "type"))

    def on_array_access(self, node: Node) -> Expression | None:
        array, position = self.field(node, "array"), self.field(node, "index")
        return array and syntax.Index(array, (position,))

    def on_array_creation_expression(self, node: Node) -> Expression | None:
        created = self.field(node, "type")
        for dimensions in node.children_by_field_name("dimensions"):
            self.visit(dimensions)
            created = library_type(ARRAY, created)
        return either(typed(created), self.field(node, "value"))

    def on_array_initializer(self, node: Node) -> Expression:
        return self.listed(parts(node))

    def on_unary_expression(self, node: Node) -> Expression:
        self.field(node, "operand")
        return value_of_type("boolean" if self.field_text(node, "operator") == "!" else "<numeric>")

    def on_class_literal(self, node: Node) -> Expression | None:
        return self.as_value(node.children[0])

    on_element_value_array_initializer = on_array_initializer
    on_update_expression = on_parenthesized_expression = NominalWalker.visit_children
    on_decimal_integer_literal = on_hex_integer_literal = NominalWalker.numeral
    on_decimal_floating_point_literal = NominalWalker.fraction
    on_true = on_false = NominalWalker.on_boolean_literal
    on_ternary_expression = NominalWalker.choice

    # Variables

    def declarators(self, node: Node) -> Iterator[Declarator]:
        """Visit the variables or fields that a declaration makes, one at a time."""
        declared = self.field(node, "type")
        for declarator in node.children_by_field_name("declarator"):
            name, given = self.field_text(declarator, "name"), declarator.child_by_field_name("value")
            is_lambda = given is not None and given.type == "lambda_expression"
            value = self.on_lambda_expression(given, name, declared) if given and is_lambda else self.visit(given)
            yield name, value, declarator, self.array_of(declared, declarator)

    def on_local_variable_declaration(self, node: Node) -> None:
        for variable in self.declarators(node):
            self.declare_variable(*variable)

    def on_assignment_expression(self, node: Node) -> Expression | None:
        target, value = self.field(node, "left"), self.field(node, "right")
        operator = self.field_text(node, "operator")
        if operator in ("=", "+="):
            self.assign_to(target, value if operator == "=" else self.concatenation([target, value]), node)
        return target

    def on_resource(self, node: Node) -> None:
        self.declare(self.field_text(node, "name"), self.field(node, "value"), node, self.field(node, "type"))

    def on_enhanced_for_statement(self, node: Node) -> None:
        item = element(self.field(node, "value"))
        self.scopes.open()
        self.declare(self.field_text(node, "name"), item, node, self.field(node, "type"))
        self.branch([node.child_by_field_name("body")])
        self.scopes.close()

    def on_catch_formal_parameter(self, node: Node) -> None:
        caught = self._values(child_of_type(node, "catch_type"))
        self.declare(self.field_text(node, "name"), None, node, caught[0] if len(caught) == 1 else None)

    def on_instanceof_expression(self, node: Node) -> Expression:
        self.field(node, "left")
        self.field(node, "pattern")
        self.declare(self.field_text(node, "name"), None, node, self.field(node, "right"))
        return value_of_type("boolean")

    def on_type_pattern(self, node: Node) -> None:
        children = parts(node)
        if len(children) > 1:
            self.declare(self.text(children[-1]), None, node, self.visit(children[-2]))

    on_record_pattern_component = on_type_pattern
    on_try_with_resources_statement = on_constructor_body = NominalWalker.on_block

    def on_switch_block(self, node: Node) -> None:
        self.scopes.open()
        self.branch(parts(node))
        self.scopes.close()

    def on_return_statement(self, node: Node) -> None:
        self.add_return(self.visit_children(node))


def parameter_type(node: Node) -> Node | None:
    return node.child_by_field_name("type") or next((each for each in parts(node) if each.type != "modifiers"), None)
