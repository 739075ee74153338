"""Records Rust's expressions and statements as facts."""

from collections.abc import Callable

from tree_sitter import Node

from graphlin.core.extract.scopes import Arm
from graphlin.core.extract.walker import parts
from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import MODULE, Expression, attribute, either, typed
from graphlin.core.facts.file import CallKind, Parameter
from graphlin.core.languages.rust import names
from graphlin.core.languages.rust.types import RustTypeWalker, marked

_EMPTY_LISTS = frozenset({"Vec::new", "Vec::with_capacity", "VecDeque::new"})
_HOLDS_PATTERNS = frozenset({"or_pattern", "tuple_struct_pattern", "reference_pattern"})
"""As in `Some(Top::A | Top::B)`."""


class RustExpressionWalker(RustTypeWalker):
    on_integer_literal = RustTypeWalker.number
    on_parenthesized_expression = on_await_expression = on_reference_expression = RustTypeWalker.visit_children
    on_async_block = on_unsafe_block = on_const_block = on_else_clause = RustTypeWalker.visit_children

    def own_type(self, kind: Expression | None) -> int | None:
        """The index of the type definition that a type expression names, if this file declares it."""
        kind = kind.base if type(kind) is syntax.Index else kind
        if type(kind) is syntax.Name and kind.name == "Self":
            kind = self.value_of("Self")
            kind = kind.base if type(kind) is syntax.Index else kind
        return self.defined_as(self.detached.get(kind.name, ())) if type(kind) is syntax.Name else None

    # Statements

    def on_expression_statement(self, node: Node) -> Expression | None:
        value = self.visit(node.named_child(0))
        return None if node.children[-1].type == ";" else value

    def on_let_declaration(self, node: Node) -> None:
        pattern, written = node.child_by_field_name("pattern"), node.child_by_field_name("value")
        is_plain = pattern is not None and pattern.type == "identifier"
        if is_plain and written is not None and written.type == "closure_expression":
            value: Expression | None = self.on_closure_expression(written, self.text(pattern))
        else:
            value = self.visit(written)
        declared = self.field(node, "type")
        if declared and type(value) is syntax.Result and self.calls[value.call].name in ("collect", "parse"):
            self.calls[value.call].type_arguments = (declared,)
        self.field(node, "alternative")
        self.bind(pattern, value if is_plain else typed(declared) or value, declared if is_plain else None)

    on_let_condition = on_let_declaration

    def on_assignment_expression(self, node: Node) -> None:
        value, place = self.field(node, "right"), self.field(node, "left")
        if value is None:
            return
        if type(place) is syntax.Name and self.scopes.visible(place.name):
            self.assign(place.name, syntax.Either((value, place), is_assignment=True), node)
        elif type(place) is syntax.Attribute and type(place.base) is syntax.Name and place.base.name == "self":
            self.assign_field(self.own_type(syntax.Name("Self", MODULE)), place.name, value, node)
        elif type(place) is syntax.Attribute:
            self.store(place.base, place.name, value, node)

    def on_return_expression(self, node: Node) -> None:
        self.add_return(self.visit_children(node))

    def on_if_expression(self, node: Node) -> Expression | None:
        arms = [("condition", "consequence"), ("alternative",)]
        return self._arms(arms, lambda fields: [self.field(node, each) for each in fields][-1])

    def on_match_expression(self, node: Node) -> Expression | None:
        matched = self.field(node, "value")

        def visit_arm(case: Node) -> Expression | None:
            pattern = case.child_by_field_name("pattern") or case
            self.bind(pattern.child(0) if pattern.child_count else None, matched)
            self.field(pattern, "condition")
            self._note_arm(case, pattern.child(0))
            return self.field(case, "value")

        return self._arms(parts(node.child_by_field_name("body")), visit_arm)

    def _note_arm(self, arm: Node, pattern: Node | None) -> None:
        path = pattern and (pattern.child_by_field_name("type") or pattern)
        if path is not None and path.type in ("scoped_identifier", "scoped_type_identifier"):
            self.call(arm, self.field(path, "path"), keywords={syntax.ARM: None}, kind=CallKind.IMPLICIT)
            self.calls[-1].name = self.field_text(path, "name")
        elif pattern is not None and pattern.type in _HOLDS_PATTERNS:
            for inner in parts(pattern):
                self._note_arm(arm, inner)

    def on_for_expression(self, node: Node) -> None:
        items = marked(self.field(node, "value"), names.EACH)
        self.scopes.open()
        self.bind(node.child_by_field_name("pattern"), items)
        self.field(node, "body")
        self.scopes.close()

    def on_loop_expression(self, node: Node) -> None:
        self.note_loop(node)
        self.visit_children(node)

    def on_while_expression(self, node: Node) -> None:
        self.note_loop(node, self.field_text(node, "condition"))
        self.visit_block(node)

    def _arms(self, arms: list[Arm], visit_arm: Callable[[Arm], Expression | None]) -> Expression | None:
        values = []

        def visit(arm: Arm) -> None:
            self.scopes.open()
            values.append(visit_arm(arm))
            self.scopes.close()

        self.scopes.branch(arms, visit)
        return either(*values)

    # Values

    def on_string_literal(self, node: Node) -> Expression:
        inner = node.named_children
        return self.string([self.between(inner[0].start_byte, inner[-1].end_byte) if inner else ""])

    on_raw_string_literal = on_string_literal

    def on_tuple_expression(self, node: Node) -> Expression:
        return syntax.Items(tuple(self._values(node)))

    def _values(self, listed: Node | None) -> list[Expression | None]:
        return [self.visit(each) for each in parts(listed) if each.type != "attribute_item"]

    def on_array_expression(self, node: Node) -> Expression:
        if node.child_by_field_name("length") is None:
            return self.on_tuple_expression(node)
        return syntax.Items(tuple(map(self.visit, parts(node)))[:1], ordered=False)

    def on_try_expression(self, node: Node) -> Expression | None:
        return marked(self.visit_children(node), names.UNWRAP)

    def on_unary_expression(self, node: Node) -> Expression | None:
        value = self.visit_children(node)
        return value if node.children[0].type == "*" else None

    def on_binary_expression(self, node: Node) -> Expression | None:
        operands, is_sum = self.operands(node)
        values = [self.visit(operand) for operand in operands]
        # Text is added by reference or as a literal. Any other sum may be an operator of the project's.
        is_text = any(each and each.type in ("reference_expression", "string_literal") for each in operands)
        return self.concatenation(values) if is_sum and is_text else None

    def on_type_cast_expression(self, node: Node) -> Expression | None:
        self.field(node, "value")
        return typed(self.field(node, "type"))

    def on_field_expression(self, node: Node) -> Expression | None:
        base, name = self.field(node, "value"), self.field_text(node, "field").removeprefix("r#")
        if name.isdecimal() and len(name) < 4:
            return base and syntax.Index(base, (syntax.Number(int(name)),))
        return attribute(base, names.FIELD + name)

    def on_index_expression(self, node: Node) -> Expression | None:
        inner = parts(node)
        values = [self.visit(each) for each in inner]
        if not values or values[0] is None or inner[-1].type == "range_expression":
            return values[0] if values else None
        return syntax.Index(values[0], (None if type(values[-1]) is syntax.Number else values[-1],))

    def on_generic_function(self, node: Node) -> Expression | None:
        self.type_arguments(node)
        return self.field(node, "function")

    def on_call_expression(self, node: Node) -> Expression | None:
        function = node.child_by_field_name("function")
        type_arguments: tuple[Expression | None, ...] = ()
        if function is not None and function.type == "generic_function":
            since = self.sizes()
            type_arguments, function = self.type_arguments(function), function.child_by_field_name("function")
            self.use_table.mark_as_run(since)
        name = function
        if function is not None and function.type == "field_expression":
            name = function.child_by_field_name("field")
            callee = attribute(self.field(function, "value"), self.text(name).removeprefix("r#"))
        else:
            callee = self.visit(function)
        arguments = self._values(node.child_by_field_name("arguments"))
        if type(callee) is syntax.Attribute:
            if callee.name in ("push", "push_back") and len(arguments) == 1:
                self.add_item(callee.base, arguments[0], node)
            elif callee.name in ("append", "extend") and len(arguments) == 1:
                self._extend(callee.base, arguments[0], node)
            elif callee.name == "concat" and type(callee.base) is syntax.Items and not arguments:
                return (
                    self.concatenation(callee.base.items)
                    if syntax.Text in map(type, callee.base.items)
                    else callee.base
                )
            elif name is function and self.text(function) in _EMPTY_LISTS:
                return syntax.Items(())
        result = self.call(node, callee, arguments, name=name, type_arguments=type_arguments)
        self.calls[-1].name = self.calls[-1].name.rpartition("::")[2].lstrip(names.FIELD)
        return result

    def _extend(self, listed: Expression, more: Expression | None, at: Node) -> None:
        """Record that a variable's list takes in another, or the list that a macro such as `routes!` makes."""
        if type(listed) is syntax.Name and more is not None and self.scopes.local(listed.name):
            held = self.value_of(listed.name)
            is_macro = type(held) is syntax.Result and self.calls[held.call].name.endswith("!")
            if is_macro or type(held) in (syntax.Items, syntax.Either):
                self.assign(listed.name, syntax.Either((listed, more)), at)

    def on_struct_expression(self, node: Node) -> Expression:
        kind = self.field(node, "name")
        fields: dict[str, Expression | None] = {}
        cls = self.own_type(kind)
        for each in parts(node.child_by_field_name("body")):
            label = each.child_by_field_name("field") or each.named_children[-1] if each.named_children else each
            value = self.visit_children(each)
            if each.type.endswith("field_initializer") and not each.type.startswith("base"):
                fields[name := self.text(label).removeprefix("r#")] = value
                self.give_field(cls, names.FIELD + name, value, node)
        made = self.construct(node, kind, (), fields)
        self.calls[-1].name = self.calls[-1].name.rpartition("::")[2]
        return made

    def on_closure_expression(self, node: Node, name: str | None = None) -> Expression:
        index = self.define_function(node, name)
        self.enter(index)
        listed = node.child_by_field_name("parameters")
        for each in listed.children[1:-1] if listed else ():
            if each.type != "," and not each.is_extra:
                self.declare_parameter(each)
        self.definitions[index].declared = self.field(node, "return_type")
        self.add_return(self.field(node, "body"))
        self.leave()
        return syntax.Defined(index)

    def declare_parameter(self, node: Node) -> None:
        pattern = node.child_by_field_name("pattern") if node.type == "parameter" else node
        declared = self.field(node, "type") if node.type == "parameter" else None
        name = self.text(pattern).removeprefix("r#") if pattern and pattern.type == "identifier" else ""
        argument = self.add_parameter(Parameter(name, declared), node)
        if not name:
            self.bind(pattern, argument)
