"""Records C#'s variables, patterns and queries as facts."""

from collections.abc import Iterator

from tree_sitter import Node

from graphlin.core.extract.walker import parts
from graphlin.core.facts import expressions as syntax
from graphlin.core.facts.expressions import MODULE, Expression, either, element, item_at, typed
from graphlin.core.facts.file import CallKind
from graphlin.core.languages.csharp.expressions import CSharpExpressionWalker, initial_value, operands
from graphlin.core.languages.nominal.conventions import value_of_type
from graphlin.core.languages.nominal.functional import applied
from graphlin.core.languages.nominal.walker import Declarator, child_of_type

_GROUPS = frozenset({"parenthesized_variable_designation", "tuple_pattern", "tuple_expression"})
_OUT_ITEMS = frozenset({"TryGetValue", "TryRemove", "TryDequeue", "TryPeek", "TryPop", "TryTake"})
_TASKS = ("Task", "ValueTask")


class CSharpStatementWalker(CSharpExpressionWalker):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._subject: Expression | None = None
        """The value that the pattern being visited is matched against."""

    def declarators(self, node: Node | None) -> Iterator[Declarator]:
        """Visit the variables or fields that a declaration makes, one at a time."""
        declared = node and self.declared_type(node)
        for child in parts(node):
            if child.type == "variable_declarator":
                name = self.field_text(child, "name")
                yield name, self.value_for(initial_value(child), declared, name), child, declared

    def on_variable_declaration(self, node: Node) -> None:
        for name, value, at, declared in self.declarators(node):
            if name:
                self.declare_variable(name, value, at, declared)
            else:
                self._bind(at.child(0), value)

    def on_declaration_expression(self, node: Node) -> Expression | None:
        """Declare a variable that is written within an expression, as in `out Order order`."""
        declared = self.declared_type(node)
        self._bind(node.children[-1], None, declared)
        return typed(declared)

    def on_invocation_expression(self, node: Node) -> Expression | None:
        """Record a call. One like `map.TryGetValue(key, out var value)` also gives its variable an item of the map."""
        result = super().on_invocation_expression(node)
        call = self.calls[result.call] if type(result) is syntax.Result else None
        if call is not None and call.name in _OUT_ITEMS and type(call.callee) is syntax.Attribute:
            last = parts(node.child_by_field_name("arguments"))[-1:]
            declaration = child_of_type(last[0], "declaration_expression") if last else None
            if declaration is not None:
                self._bind(declaration, syntax.Index(call.callee.base, (None,)))
        return result

    def _bind(self, target: Node | None, value: Expression | None, declared: Expression | None = None) -> None:
        if target is None:
            return
        if target.type == "identifier":
            self.declare(self.text(target), value, target, declared)
        elif target.type == "declaration_expression":
            self._bind(target.children[-1], value, self.declared_type(target))
        elif target.type in _GROUPS:
            for position, child in enumerate(parts(target)):
                self._give(child, item_at(value, position))

    def _give(self, target: Node, value: Expression | None) -> None:
        if target.type == "argument" and target.children[-1].type != "declaration_expression":
            self.assign_to(self.visit(target), value, target)
        else:
            self._bind(target.children[-1] if target.type == "argument" else target, value)

    def on_assignment_expression(self, node: Node) -> Expression | None:
        left, right = node.children[0], node.child_by_field_name("right")
        if left.type in ("declaration_expression", "tuple_expression"):
            self._bind(left, self.visit(right))
            return None
        target = self.visit(left)
        value = self.value_for(right, self._type_given_to(target))
        operator = self.field_text(node, "operator")
        if operator in ("=", "??="):
            self.assign_to(target, value, node)
        elif operator == "+=" and type(target) is syntax.Name and target.bindings:
            self.assign_to(target, self.concatenation([target, value]), node)
        elif operator == "+=" and isinstance(value, syntax.Name | syntax.Attribute | syntax.Defined):
            self.call(node, None, [target, value], kind=CallKind.IMPLICIT)
            self.calls[-1].name = syntax.SUBSCRIPTION
        return target

    def _type_given_to(self, target: Expression | None) -> Expression | None:
        if type(target) is not syntax.Name:
            return None
        if (variable := self.scopes.visible(target.name)) is not None:
            return variable.declared
        members = None if self.enclosing == MODULE else self.definitions[self.enclosing].members
        return self.bindings[members[target.name][0]].declared if members and target.name in members else None

    def on_foreach_statement(self, node: Node) -> None:
        item = element(self.field(node, "right"))
        self.scopes.open()
        self._bind(node.child_by_field_name("left"), item, self.declared_type(node))
        self.branch([node.child_by_field_name("body")])
        self.scopes.close()

    def on_catch_declaration(self, node: Node) -> None:
        self._bind(node.child_by_field_name("name"), None, self.declared_type(node))

    on_using_statement = CSharpExpressionWalker.on_block

    def on_return_statement(self, node: Node) -> None:
        expected = None if self.owner == MODULE else self.definitions[self.owner].declared
        name, arguments = applied(expected)
        for child in operands(node):
            self.add_return(self.value_for(child, arguments[0] if name in _TASKS else expected))

    on_arrow_expression_clause = on_return_statement

    # Patterns

    def on_is_pattern_expression(self, node: Node) -> Expression:
        self._subject = self.field(node, "expression")
        self.field(node, "pattern")
        return value_of_type("boolean")

    def on_is_expression(self, node: Node) -> Expression:
        self.on_as_expression(node)
        return value_of_type("boolean")

    def on_declaration_pattern(self, node: Node) -> None:
        subject, declared = self._subject, self.declared_type(node)
        for child in parts(node):
            for part in parts(child) if child.type.endswith("_clause") else ():
                *named, pattern = parts(part) or [part]
                self._subject = self.property_of(typed(declared) or subject, named[0]) if named else None
                self.visit(pattern)
        self._subject = subject
        self._bind(node.child_by_field_name("name"), None if declared else subject, declared)

    on_recursive_pattern = on_type_pattern = on_declaration_pattern

    def on_list_pattern(self, node: Node) -> None:
        self._subject = element(self._subject)
        self.visit_children(node)

    def on_constant_pattern(self, node: Node) -> None:
        """Visit a constant in a pattern as a possible type, since the grammar cannot tell the two apart."""
        self.receiver(node.child(0))

    def on_switch_expression(self, node: Node) -> Expression | None:
        subject, values = self.visit(node.child(0)), []
        for arm in operands(node)[1:]:
            self._subject = subject
            values.append(self.visit_block(arm))
        return either(*values)

    def on_switch_statement(self, node: Node) -> None:
        subject = self.field(node, "value")

        def section(arm: Node) -> None:
            self._subject = subject
            self.visit(arm)

        self.scopes.open()
        self.scopes.branch(parts(node.child_by_field_name("body")), section)
        self.scopes.close()

    # Queries

    def on_query_expression(self, node: Node) -> Expression:
        self.scopes.open()
        selected = None
        for clause in parts(node):
            name = clause.child_by_field_name("name")
            if clause.type == "identifier":  # `into name`
                self._bind(clause, selected)
            elif name is not None:
                source, *others = [each for each in parts(clause) if each.start_byte > name.start_byte] or [name]
                value = self.visit(source)
                self._bind(name, value if clause.type == "let_clause" else element(value), self.declared_type(clause))
                for other in others:
                    self.visit(other)
            else:
                first = tuple(map(self.visit, parts(clause)))[:1]
                selected = syntax.Items(first, False) if clause.type == "group_clause" else next(iter(first), None)
        self.scopes.close()
        return syntax.Items((selected,), ordered=False)
